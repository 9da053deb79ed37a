import gzip
import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from referee import read_games
from referee._runs.results import read_results
from referee._web.bracket import meetings, revealed
from referee._web.headline import headline
from referee._web.names import short_names
from referee._web.ranking import percent_range
from referee._web.selection import spread
from tests.playing import bot, log, tournament


def report(run):
    return (run.folder / "report.html").read_text("utf-8")


def embedded(page):
    return json.loads(re.search(r'id="games">(.*?)</script>', page)[1])


def outcomes(games):
    return {frozenset(zip(*game, strict=True)) for game in games}


def field(size):
    return [
        {"name": f"student{n:02}", "bot": "odds", "options": {"threshold": 0.1 + n / 100}}
        for n in range(size)
    ]


def test_the_command_writes_the_page_that_the_tournament_did(cli):
    run = tournament("odds", "bluffer", "random", format="swiss")
    written = report(run)
    (run.folder / "report.html").unlink()
    assert "report.html" in cli("report", run.folder).stdout
    assert report(run) == written


def test_a_lone_log_gets_the_same_games_in_a_page_beside_it(cli):
    run = tournament("odds", "bluffer")
    shutil.copy(run.folder / "games.jsonl", "week1.jsonl")
    cli("report", "week1.jsonl")
    assert embedded(Path("week1-report.html").read_text("utf-8")) == embedded(report(run))


@pytest.mark.parametrize("command", [("report",), ("replay", "--game", 1, "--html")])
@pytest.mark.parametrize("name", ["run0/games.jsonl", "games.jsonl", "week.1.jsonl"])
def test_gzipping_a_log_changes_no_page_and_no_name(cli, command, name):
    plain = Path(name)
    plain.write_bytes(log(tournament("odds", "bluffer", games=2)))

    def written(path):
        for page in Path().rglob("*.html"):
            page.unlink()
        cli(*command, path)
        (page,) = Path().rglob("*.html")
        return page, embedded(page.read_text("utf-8"))

    before = written(plain)
    Path(f"{name}.gz").write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    assert written(f"{name}.gz") == before


def test_a_log_that_breaks_the_rules_is_refused_with_its_line(cli):
    first, second, *_ = log(tournament("odds", "bluffer")).splitlines(keepends=True)
    Path("edited.jsonl").write_bytes(first + second.replace(b'"count":', b'"count":9', 1))
    assert "edited.jsonl:2: round 1: the count" in cli("report", "edited.jsonl", status=2).stderr


def test_the_report_keeps_the_seed_paths_and_source_to_itself(here, write):
    write("leaky.py", bot("open(os.path.abspath('weights.bin'))  # my secret sauce"))
    write("broken.py", "import os\nopen(os.path.abspath('tables.bin'))")
    run = tournament("odds", "leaky.py", "broken.py", skip_broken=True)
    page = report(run)
    assert all(said in page for said in ("weights.bin", "Left out", "tables.bin"))
    deals = [game.deal for game in read_games(run.folder)]
    for secret in (str(2**100), str(here), "secret sauce", "Traceback", *deals):
        assert secret not in page


def test_forty_entrants_have_a_win_for_each_side_of_every_pair(here):
    run = tournament(*field(40), games=2, rules="pirates")
    held = [(game["players"], game["ranks"]) for game in embedded(report(run))]
    played = [(game.players, game.ranks) for game in read_games(run.folder)]
    assert len(outcomes(held)) > 40 * 39 // 2
    assert outcomes(held) == outcomes(played)


def test_a_long_run_is_sampled_and_its_one_late_fault_is_still_shown(cli):
    run = tournament("odds", "bluffer", games=20, rules="pirates")
    games = [json.loads(line) for line in log(run).splitlines()]
    last = games[0] | {"ranks": [2, 1], "block": 1000}
    fault = {"moves": [["fault", 0, "timeout"]], "count": None, "change": [0, 0]}
    last["rounds"] = [last["rounds"][0] | fault]
    many = [game | {"block": block} for block in range(1000) for game in games]
    Path("games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in [*many, last]))
    cli("report", ".")
    page = Path("report.html").read_text("utf-8")
    assert "a sample of 1,000 games" in page
    assert "a sample of 1,000 of" in page.partition('id="deception"')[2]
    assert embedded(page)[-1]["number"] == 20_001
    assert len(page) < 300_000


def test_games_too_big_for_the_page_are_left_out_of_it(cli):
    game = json.loads(log(tournament("odds", "bluffer", rules="pirates")).splitlines()[0])
    game["rounds"][0]["notes"] = [[0, "<" * 200_000]]
    tables = [game | {"players": ["odds", f"student{n:02}"]} for n in range(20)]
    Path("games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in tables))
    cli("report", ".")
    assert 0 < len(embedded(Path("report.html").read_text("utf-8"))) < 20
    assert Path("report.html").stat().st_size < 5_000_000


@pytest.mark.parametrize("cycle", [2, 10, 20, 40, 100, 200])
def test_the_sample_does_not_fall_in_step_with_the_schedule(cycle):
    halves = Counter(place % cycle < cycle / 2 for place in spread(200_000, 1000))
    assert 450 < halves[True] < 550


def test_ties_and_groups_that_never_met_are_told(cli):
    twins = tournament("odds", {"name": "twin", "bot": "odds"})
    assert "share the lead" in report(twins)
    Path("games.jsonl").write_bytes(log(twins) + log(tournament("bluffer", "random")))
    cli("report", ".")
    assert "Group 2 of 2" in Path("report.html").read_text("utf-8")


def test_html_needs_one_game_that_exists(cli):
    folder = tournament("odds", "bluffer").folder
    assert "--html needs --game" in cli("replay", folder, "--html", status=2).stderr
    assert "no game 9" in cli("replay", folder, "--game", 9, "--html", status=2).stderr


def test_a_crash_keeps_its_message_after_hundreds_of_illegal_bids(write):
    body = "assert view.game < 205, 'at last'\nreturn Bid(99, 2)"
    write("wild.py", bot(body))
    run = tournament("wild.py", "odds", games=412, games_per_match=206, isolation="none")
    assert "AssertionError: at last (wild.py, line 5)" in report(run)
    assert "at last" in (run.folder / "diagnostics/entrants/wild.txt").read_text("utf-8")


def test_one_upset_in_hundreds_of_games_is_not_shown_as_certainty(cli):
    games = log(tournament("odds", "bluffer", games=40, rules="pirates")).splitlines(keepends=True)
    by_winner = {g["players"][g["ranks"].index(1)]: g for g in map(json.loads, games)}
    lopsided = [by_winner["odds"] | {"block": n} for n in range(599)] + [by_winner["bluffer"]]
    Path("games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in lopsided))
    cli("report", ".")
    page = Path("report.html").read_text("utf-8")
    assert 'data-lost="600">&gt;99<' in page and ">&lt;1<" in page


@pytest.mark.parametrize(
    ("low", "high", "written"),
    [(0.996, 0.9995, "99 to 100"), (0.0002, 0.004, "0 to 1"), (0.07, 0.29, "7 to 29")],
)
def test_an_interval_in_percent_holds_its_figure(low, high, written):
    assert percent_range(low, high) == written


def test_a_game_too_long_to_review_says_how_to_have_it_reviewed(cli, write):
    write("plod.py", bot("return view.legal_bids[0] if view.legal_bids else LIAR"))
    twins = [{"name": name, "bot": "plod.py"} for name in "ab"]
    run = tournament(*twins, games=2, rules={"dice": 10}, isolation="none")
    assert "add --review" in cli("replay", run.folder, "--game", 1, "--html").stderr
    assert "<code>--review</code>" in (run.folder / "game-1.html").read_text("utf-8")


def test_a_headline_claims_no_more_than_the_games_show(here):
    def said(results):
        told = headline(results)
        return " ".join([*told.names, f"{told.words}.", told.certainty])

    twins = [{"name": f"twin{n}", "bot": "odds"} for n in range(8)]
    quick = {"games": 2, "rules": "pirates"}
    level = read_results([tournament(*twins, **quick).folder])
    assert said(level) == (
        "8 entrants share the lead, with 1500 Elo. These games cannot part them."
    )
    swiss = read_results([tournament(*twins[:2], format="swiss", **quick).folder])
    assert said(swiss) == "twin0 twin1 share the lead. They are level on every tie-break."
    gauntlet = read_results([tournament("random", *twins[:2], format="gauntlet", **quick).folder])
    assert re.match(r"random scores \d+% against the field. Allowing for luck", said(gauntlet))
    two = [{"bot": name, "challenger": True} for name in ("random", "reader")]
    run = tournament(*two, "odds", format="gauntlet", games=20, scoring=[3, 0])
    leads = r"reader leads, with \d\.\d\d points a game. That is .* ahead of random"
    assert re.match(leads, said(read_results([run.folder])))
    close = read_results([tournament("odds", "bluffer", games=2, duplicate=False).folder])
    assert "too large" not in said(close)


def test_a_bracket_gives_away_no_result_that_is_not_yet_revealed(here):
    run = tournament(*field(6), format="knockout", games=2, rules="pirates")
    rounds = read_results([run.folder]).standings.rounds
    played = meetings(rounds)
    for count in range(len(played) + 1):
        shown = [pairing for _, pairings in revealed(rounds, count) for pairing in pairings]
        assert [pairing for pairing in shown if pairing.scores] == played[:count]
        # A name appears once at the start, and once more for each win or bye that has been told.
        names = Counter(name for pairing in shown for name in pairing.names if name)
        wins = Counter(pairing.winner for pairing in shown[:-1] if pairing.winner)
        assert names == wins + Counter(rating.name for rating in run.ratings)


def test_under_scoring_the_board_goes_by_the_mean_score_with_elo_beside_it(here):
    run = tournament("odds", "random", games=40, scoring=[0.5, -0.5], rules={"dice": 3})
    first, _ = run.ratings
    assert f"leads, with {first.score:.2f} points a game" in report(run)
    row = re.sub(r"(<.*?>|\s)+", " ", report(run).partition("<tbody>")[2].partition("</tr>")[0])
    interval = f"{first.score_low:.2f} to {first.score_high:.2f}"
    assert row.startswith(f" 1 odds {first.score:.2f} {interval} {first.elo:.0f} ")


def test_an_entrant_on_other_limits_is_named_beside_the_ratings(here):
    page = report(tournament({"name": "slow", "bot": "odds", "limits": {"move": "9s"}}, "bluffer"))
    assert "<bdi>slow</bdi>: move 9s" in page


@pytest.mark.parametrize(
    "labels",
    [
        {"liars_dice_homework3_alice": "…alice", "liars_dice_homework3_alicia": "…alicia"},
        {"alice_liars_dice_final": "alice…", "bob_liars_dice_final": "bob…", "odds": "odds"},
        {"a_long_name_like_no_other": "a_long_name_like_no_other"},
        {
            "homework_number3_ann": "homework_number3_ann",
            "homework_number3_bob": "…bob",
            "assignment_no_4_ann": "assignment_no_4_ann",
            "assignment_no_4_cy": "…cy",
        },
    ],
)
def test_long_names_lose_only_what_they_share_and_stay_distinct(labels):
    assert short_names(labels) == labels


def test_deception_is_shown_with_intervals(write):
    write("honest.py", bot("if not view.bid: return Bid(1, max(2, *view.dice))"))
    table = report(tournament("honest.py", "odds", rules="pirates")).partition('id="deception"')[2]
    assert re.search(r">honest</bdi></th>\s*<td>0%<small>0 to \d+</small>", table)


def test_a_crash_between_rounds_names_its_method(write):
    write("learner.py", bot(top="def on_round_end(round): raise KeyError(7)"))
    [game, *_] = embedded(report(tournament("learner.py", "odds", games=2)))
    assert "in on_round_end" in game["rounds"][-1]["moves"][-1]["note"]
