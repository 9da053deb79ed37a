"""Characters that a word processor or a web page leaves in a config."""

import pytest
from wcwidth import wcswidth

from referee import RefereeError
from referee._bots.registry import installed
from referee._config.read import gather_entrants, read_config
from referee._text import aligned, table

CONFIG = f"# {'é' * 40}\nseed: 1\nlimits:\n  move: 1s\nbots: [odds, random]\n"


def read(here, text, encoding="utf-8"):
    (here / "t.yaml").write_bytes(text.encode(encoding))
    return gather_entrants(read_config("t.yaml", installed()), installed())


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [("seed: ", "seed:\xa0", 2), ("  move", "\xa0\xa0move", 4), ("bots: ", "bots:\xa0", 5)],
)
def test_a_non_breaking_space_is_named_with_its_line(here, old, new, line):
    with pytest.raises(RefereeError, match=rf"t\.yaml:{line}: .*U\+00A0, the non-breaking space"):
        read(here, CONFIG.replace(old, new))


def test_a_non_breaking_space_in_a_comment_or_a_name_is_no_error(here):
    config = read(here, "# a\xa0b\nbots: [{name: a\xa0b, bot: odds}, random]")
    assert config.settings.names == ["a b", "random"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_control_character_is_named_with_its_line(here, encoding):
    with pytest.raises(RefereeError, match=r"t\.yaml:4: .*control character U\+001B"):
        read(here, CONFIG.replace("1s", "1s\x1b"), encoding)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_a_config_reads_the_same_in_each_encoding_that_editors_save(here, encoding):
    config = read(here, "bots: [{name: José Núñez, bot: odds}, random]  # café", encoding)
    assert config.settings.names == ["José Núñez", "random"]


@pytest.mark.parametrize("options", ["{depth:3}", "{depth=3}", "{a: 1, fast}", "{a: {b:2}}"])
def test_an_option_without_its_value_is_refused_with_its_line(here, options):
    with pytest.raises(RefereeError, match=r"t\.yaml:3: .* has no value; .*space after the colon"):
        read(here, f"bots:\n- random\n- {{bot: odds, options: {options}}}")


def test_wide_names_stay_in_line_in_a_table():
    lines = table(["name", "elo"], [["张伟", 1], ["Zoë", 22], ["e\u0301", 3]], [0]).splitlines()
    assert len({wcswidth(line) for line in lines}) == 1
    assert aligned(["张伟", "abc"]) == ["张伟", "abc "]
