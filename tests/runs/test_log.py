import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee import RefereeError, rate, read_games, run_tournament
from referee._game.story import tell
from referee._match.verify import verify
from tests.playing import log, tournament

MINIMAL = {
    "format": 1,
    "block": 0,
    "players": ["a", "b"],
    "rules": {"dice": 1, "sides": 6, "ones": "plain"},
    "rounds": [
        {
            "dice": [[4], [3]],
            "moves": [["bid", 0, 1, 4], ["bid", 1, 2, 3], ["liar", 0]],
            "count": 1,
            "change": [0, -1],
        }
    ],
    "ranks": [1, 2],
}


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    rules = {"preset": "perudo", "show": True, "dice": 2}
    config = {"bots": ["odds", "bluffer", "random"], "seats": 3, "games": 6, "rules": rules}
    run = run_tournament(config, seed=1, out=tmp_path_factory.mktemp("run"), workers=1)
    return log(run).decode().splitlines()


def test_a_log_from_elsewhere_needs_only_the_facts_and_may_add_keys(write, cli):
    write("g.jsonl", json.dumps(MINIMAL | {"venue": "pub"}))
    assert "a wins." in cli("replay", "g.jsonl", "--game", 1).stdout
    assert "1 game verified" in cli("replay", "g.jsonl", "--verify").stdout


def test_a_log_saved_on_windows_reads_as_the_clean_one(here, lines):
    (here / "clean").write_text("\n".join(lines) + "\n")
    (here / "saved").write_bytes(("\r\n".join(lines) + "\r\n\r\n").encode("utf-8-sig"))
    assert list(read_games("saved")) == list(read_games("clean"))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"format": 1', '"format": 2', "format 2 is unknown"),
        ('"sides"', '"edges"', "unknown rule `edges`"),
        ('"plain"', '"odd"', "'odd'"),
        ('"liar"', '"fold"', "round 1, move 3: unknown move 'fold'"),
        ('["liar", 0]', '["liar", 0, 5]', "a move has too many items"),
        ("[1, 2]}", "[1, 3]}", "no finishing order"),
        ('"b"]', '"a"]', "a name of its own"),
        ('["liar", 0]', '["fault", 7, "crash"]', "not at the table"),
        ("[1, 2]}", "[1,", "cut short"),
    ],
)
def test_a_line_that_is_no_game_is_refused_with_its_number(write, old, new, said):
    good = json.dumps(MINIMAL)
    write("g.jsonl", f"{good}\n{good.replace(old, new)}")
    with pytest.raises(RefereeError, match=r"^g\.jsonl:2: ") as refusal:
        rate("g.jsonl")
    assert said in str(refusal.value)


def test_any_one_edited_die_is_found_with_its_line_and_round(write, cli, lines):
    for round, played in enumerate(json.loads(lines[2])["rounds"]):
        for seat, place in [
            (s, p) for s, cup in enumerate(played["dice"]) for p in range(len(cup))
        ]:
            game = json.loads(lines[2])
            cup = game["rounds"][round]["dice"][seat]
            cup[place] = cup[place] % 6 + 1
            write("g.jsonl", "\n".join([*lines[:2], json.dumps(game)]))
            with pytest.raises(RefereeError, match=f"^round {round + 1}: "):
                verify(list(read_games("g.jsonl"))[2])
    assert cli("replay", "g.jsonl", "--verify", status=1).stderr.startswith(
        f"g.jsonl:3: round {round + 1}: "
    )


def test_a_heads_up_game_between_odds_bots_takes_under_two_kilobytes(here):
    run = tournament("odds", {"name": "twin", "bot": "odds"}, games=200)
    assert len(log(run)) / 200 < 2000


def test_the_log_holds_no_clock_path_or_version(lines):
    game = json.loads(lines[0])
    assert list(game) == ["format", "block", "deal", "players", "rules", "rounds", "ranks"]
    assert len(game["rules"]) == 13


def places(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value)
    for key, inner in items:
        yield (*path, key)
        if isinstance(inner, dict | list):
            yield from places(inner, (*path, key))


@settings(max_examples=250)
@given(
    st.data(), st.sampled_from([None, True, -1, 0, 1, 2, 7, 2**70, 1.5, "x", "liar", [], [1], {}])
)
def test_a_changed_value_is_refused_or_is_a_game_that_could_have_been_played(
    here, lines, data, value
):
    game = inner = json.loads(lines[0])
    *path, last = data.draw(st.sampled_from(list(places(game))))
    for key in path:
        inner = inner[key]
    before, inner[last] = inner[last], value
    (here / "g").write_text(json.dumps(game))
    try:
        rate("g")
        [read] = read_games("g")
        verify(read)
    except RefereeError:
        return
    assert len(list(tell(read))) == len(read.rounds)
    free = {"block", "deal", "players", "rules", "moves"}  # a bid may be another legal bid
    assert before == value or free & {*path, last}


@settings(max_examples=200)
@given(st.integers(0, 2000), st.binary(max_size=4))
def test_damaged_bytes_are_read_or_refused_with_the_line(here, lines, place, damage):
    line = lines[0].encode()
    (here / "g").write_bytes(line[:place] + damage + line[place + 1 :])
    try:
        assert len(rate("g")) == 3
    except RefereeError as error:
        assert str(error).startswith("g:")


def test_a_gzipped_log_is_read_alone_or_in_its_run(here):
    run = tournament("odds", "random", anchor="odds")
    plain, packed = run.folder / "games.jsonl", run.folder / "games.jsonl.gz"
    packed.write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    assert rate(packed) == rate(run) == run.ratings
    packed.write_bytes(packed.read_bytes()[:-20])
    with pytest.raises(RefereeError, match="damaged or cut short"):
        rate(packed)
