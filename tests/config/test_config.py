import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee import RefereeError, Rules
from referee._bots.limits import Limits
from referee._bots.registry import installed
from referee._config.read import KEYS, gather_entrants, read_config
from referee._config.terms import read_terms
from tests.playing import bot, tournament

BOTS = "bots: [odds, random]\n"


@pytest.fixture
def read(here):
    def read(text):
        (here / "t.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return gather_entrants(read_config("t.yaml", installed()), installed()).settings

    return read


def test_only_bots_is_required(read):
    s = read(BOTS)
    assert (s.rules, s.seed, s.seats, s.games, s.games_per_match) == (Rules(), None, 2, 200, 10)
    assert (s.format, s.duplicate, s.isolation) == ("round_robin", True, None)
    assert (s.limits.move, s.limits.startup, s.limits.memory) == (1, 10, 512 * 2**20)


@pytest.mark.parametrize(
    ("line", "key", "value"),
    [
        ("seed: 010", "seed", 10),
        ("seed: '42'", "seed", 42),
        ("games: 1_000", "games", 1000),
        ("games: 1e4", "games", 10_000),
        ("duplicate: No", "duplicate", False),
        ("format: Round Robin", "format", "round_robin"),
        ("rules: Perudo", "rules", Rules(palifico=True, calza="any")),
        ("rules: {preset: perudo, calza: no}", "rules", Rules(palifico=True)),
        ("rules: {preset: points, points: null}", "rules", Rules()),
        ("limits: {move: 1e-3}", "limits", Limits(move=0.001)),
        ("limits: {move: 500ms, bank: 2 s}", "limits", Limits(move=0.5, bank=2)),
        ("limits: {memory: 1.5GB, line: 2048}", "limits", Limits(memory=3 << 29, line=2048)),
    ],
)
def test_values_are_read_as_the_person_meant(read, line, key, value):
    assert getattr(read(BOTS + line), key) == value


def test_names_stay_text_and_options_get_ordinary_types(read):
    options = "{a: 1e-3, b: no, c: '007', d: [1_000, x], e: 12:30, f: ~, g: 2026-01-02}"
    s = read(f"bots:\n- {{name: no, bot: odds}}\n- {{name: 007, bot: odds, options: {options}}}")
    assert s.names == ["no", "007"]
    assert list(s.entrants[1].options.values()) == [
        0.001,
        False,
        "007",
        [1000, "x"],
        "12:30",
        None,
        "2026-01-02",
    ]


@pytest.mark.parametrize(
    ("value", "said"),
    [(float("-inf"), "finite"), (float("nan"), "finite"), ({1: 2}, "a key of x must be in quotes")],
)
def test_an_option_that_json_would_change_is_refused(here, value, said):
    with pytest.raises(RefereeError, match=said):
        tournament({"bot": "odds", "options": {"x": value}}, "random")


def test_a_manifest_stands_for_its_folder(read, write):
    write("mine/bot.yaml", "command: python3")
    by_file, by_folder = (read(f"bots: [{path}, odds]") for path in ("mine/bot.yaml", "mine"))
    assert by_file.entrants == by_folder.entrants and by_file.entrants[0].bot.command


def test_anchors_and_merges_work(read):
    s = read("bots:\n- &a {name: a, bot: odds, options: {threshold: 0.2}}\n- {<<: *a, name: b}")
    assert s.entrants[1].name == "b" and s.entrants[1].options == {"threshold": 0.2}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("game: 5", 'unknown key "game"; did you mean "games"?'),
        ("bots: []", '"bots" is given twice'),
        ("\tgames: 5", "tab"),
        ("games: 1,000", 'games must be a whole number in plain digits, but is "1,000"'),
        ("games: 1.000", "whole number"),
        ("games: 0", "from 1 to"),
        ("games:", "is empty"),
        ("seed: -1", "at least 0"),
        ("seats: 3", "3 seats need as many entrants"),
        ("limits: {memory: 512}", "unit"),
        ("limits: {move:2}", "space after the colon"),
        ("limits: {move: .nan}", "a time such as"),
        ("rules: perduo", 'did you mean "perudo"?'),
        ("rules: {calza: yes}", "choose from none, turn, any"),
        ("rules: {raises: one_step}", "no meaning"),
        ("swiss_rounds: 3", "no meaning in the round_robin format"),
        ("anchor: odd", 'did you mean "odds"?'),
        ("seed: !!python/object/apply:os.getpid []", "tags"),
    ],
)
def test_an_error_gives_the_file_the_line_and_the_cause(read, line, said):
    with pytest.raises(RefereeError, match=r"^t\.yaml:2: ") as refusal:
        read(BOTS + line)
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "empty"),
        ("games: 5", '"bots" is missing'),
        ("bots: [odds, odds]", 'two entrants are named "odds"'),
        ("bots: [{bot: odds, options: {pin: 007}}, random]", "leading zeros"),
        ("bots: [{command: make && ./bot}, random]", "no shell"),
        ("bots: &a [*a]", "aliases"),
        ("bots: [" * 5000, "nested too deeply"),
        ("#" * 300_000, "larger than the limit"),
        (b"PK\3\4\0\0\xeb", "control character"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(28)),
            "aliases",
        ),
        ("bots:\n" + "".join(f"- {{name: n{n}, bot: odds}}\n" for n in range(501)), "limit of 500"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_file_that_is_no_config_is_refused(read, text, said):
    with pytest.raises(RefereeError, match=r"^t\.yaml") as refusal:
        read(text)
    assert said in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_as_the_clean_one(read, write, encoding):
    write("my bots/zoë.py", bot())
    text = "games: 6\nbots:\n  - odds\n  - my bots/zoë.py\n"
    assert read(text.replace("\n", "\r\n").replace("/", "\\").encode(encoding)) == read(text)


def test_every_entrant_that_cannot_start_is_listed_with_the_near_name(write, cli, here):
    write("mine.py", bot())
    write("t.yaml", "bots:\n- odsd\n- mien.py\n- {name: p, command: pythn mine.py}\n- mine\n- odds")
    said = cli("tournament", "t.yaml", status=2).stderr.splitlines()
    assert said[0] == "error: 4 entrants cannot start:"
    for line, (start, near) in enumerate(
        [("odsd", "odds"), ("mien", "mine.py"), ("p", "python"), ("mine", "mine.py")], 1
    ):
        assert (
            said[line].startswith(f"  t.yaml:{line + 1}: {start}: ") and f'"{near}"?' in said[line]
        )
    assert not (here / "runs").exists()


def test_a_folder_enters_each_submission_and_passes_over_clutter(write):
    for name in ("b.py", "a/bot.py", "Zoe\u0308.py", "__MACOSX/._b.py", ".hidden.py", "_shared.py"):
        write(f"class/{name}", bot())
    for name in ("nested/nested/bot.py", "misnamed/main.py", "odds.py", "two/a.py", "two/b.py"):
        write(f"class/{name}", bot())
    for name in ("late.zip", "README.md", "test_b.py"):
        write(f"class/{name}", "")
    with pytest.warns(UserWarning, match="not entered: README.md, _shared.py, test_b.py"):
        run = tournament({"folder": "class"}, "odds", skip_broken=True, games=2)
    entered = ["Zoë", "a", "b", "class/odds.py", "misnamed", "nested", "odds"]
    assert sorted(rating.name for rating in run.ratings) == entered
    with (run.folder / "ratings.csv").open(encoding="utf-8-sig") as sheet:
        late, two = list(csv.DictReader(sheet))[-2:]
    assert (late["name"], late["status"][:9]) == ("late.zip", "left out:")
    assert "a.py, b.py" in (run.folder / "diagnostics/entrants" / two["page"]).read_text()


WORDS = [*KEYS, "odds", "name", "bot", "command", "folder", "options", "move", "dice", "preset"]
TOKENS = [
    *WORDS,
    *"[]{},:-&*!|>'\"#\\~./ \t\n\x00é",
    ": ",
    "\n- ",
    "\n  ",
    "<<",
    "1",
    "1e999",
    ".py",
]
VALUES = st.recursive(
    st.sampled_from([*WORDS, None, True, -1, 2, 1e300]) | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(TOKENS), max_size=14).map("".join) | st.binary(max_size=20))
def test_any_text_is_read_or_refused_by_name(read, text):
    try:
        assert read(text if isinstance(text, bytes) else BOTS + text).entrants
    except RefereeError as error:
        assert str(error).startswith("t.yaml") and str(error).isprintable()


@pytest.mark.filterwarnings("ignore:.*not entered")
@settings(max_examples=300)
@given(st.sampled_from(KEYS), VALUES)
def test_any_value_is_read_or_refused(here, key, value):
    try:
        assert gather_entrants(
            read_config({"bots": ["odds", "random"], key: value}, installed()), installed()
        ).settings.entrants
    except RefereeError as error:
        assert str(error).startswith("config: ")


@pytest.mark.parametrize(("reference", "isolation"), [("false", "sandbox"), ("true", None)])
def test_only_a_folder_that_plays_gives_its_terms(write, reference, isolation):
    config = write("l.yaml", f"bots: [{{folder: a, reference: {reference}, isolation: sandbox}}]")
    assert read_terms(config, installed()).isolation == isolation


def test_a_folders_terms_cannot_come_from_that_folder(write):
    folder = write("class/terms.yaml", "terms: .").parent
    with pytest.raises(RefereeError, match="take their terms from each other"):
        read_terms(folder, installed())
