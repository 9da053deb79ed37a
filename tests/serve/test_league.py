"""`serve` and `league` on one folder."""

import csv
import random
import socket

import pytest

from benchmarks import contest_crashes
from benchmarks.served import quick_bot, slow_bot, until
from referee import RefereeError, update_league
from tests.machine import need_sandbox

CLASS = """
    seats: 3
    games: 3
    rules: {talk: true}
    roster: roster.csv
    grades: {games: 30, scale: {random: 0, odds: 100}}
    bots: [{folder: subs}, odds, random]
    """
ROSTER = "id,name,team\ns1,Student One,\ns2,Student Two,Red\ns3,Student Three,Red\n"
TALKER = "def act(view):\n    return view.legal_actions[-1], 'my own words'\n"


def test_each_command_carries_on_a_class_that_the_other_began(serve, write, here):
    write("roster.csv", ROSTER)
    write("subs/s1.py", quick_bot(0.3))
    write("contest.yaml", CLASS)
    need_sandbox()
    first = update_league("contest.yaml", out="out", workers=1)
    served = serve(CLASS)
    rows = list(csv.DictReader((here / "out/links.csv").open(encoding="utf-8-sig")))
    assert [(row["name"], row["id"]) for row in rows] == [("Red", "s2 s3"), ("Student One", "s1")]
    red, one = (row["link"].removeprefix(served.url) for row in rows)
    assert served.post("/join", name="team-a", code="").status == 403
    (page,) = (here / "out/feedback").glob("[sS]*.html")
    until(lambda: served.get(f"{one}/feedback").body == page.read_bytes())
    assert served.get(f"{red}/feedback").status == 404

    assert served.hand_in(red, TALKER).json["version"] == 1
    served.settle()
    until(lambda: b"grading games" in served.get(f"{red}/feedback").body)
    room = served.get("/screen.json").json
    for path in (
        "/",
        "/ratings.json",
        "/screen.json",
        *(f"/games/{id}.json" for id in room["recent"]),
    ):
        body = served.get(path).body.decode()
        assert not any(private in body for private in ("Student", '"Red"', ">Red<", "my own words"))

    write("contest.yaml", CLASS + "closes: 2020-01-01T00:00Z\n    overrides: {s3: {grade: 7}}\n")
    served.post(f"{served.organiser}/reread")
    until(lambda: not served.state(one)["open"])
    assert "closed" in served.hand_in(one, quick_bot(0.5)).json["message"]
    until(lambda: not served.state(served.organiser)["rereading"])
    until(lambda: "(s3) has a grade of" in str(served.state(served.organiser)["notices"]))
    assert served.stop() == 130
    assert "Your grade: 7<" in (here / "out/feedback/Student Three.html").read_text("utf-8")

    last = update_league("contest.yaml", out="out", workers=1)
    assert (last.games, last.grading_games, last.entered) == (0, 0, {})
    assert last.grades.items() > first.grades.items() and "Red" in last.grades
    assert "1/1/bot.py" in (here / "out/intake.csv").read_text("utf-8-sig")


def test_a_slow_bot_holds_up_nobody_and_league_takes_what_a_killed_server_left(serve):
    served = serve("bots: [odds]\ngames: 2\nformat: gauntlet\n")
    slow, quick, gone = map(served.join, ("slow", "quick", "gone"))
    served.hand_in(slow, slow_bot(0.8).replace("pass", "time.sleep(0.05)"), wait=False)
    served.hand_in(quick, quick_bot(0.4))
    until(lambda: served.state(quick)["place"])
    assert served.state(slow)["place"] is None
    served.post(f"{served.organiser}/teams/1/withdraw")
    assert served.hand_in(slow, quick_bot(0.4)).status == 403
    served.hand_in(gone, quick_bot(0.5), wait=False)
    served.process.kill()
    served.process.wait()
    league = update_league("contest.yaml", out="out", workers=1)
    assert {rating.name for rating in league.ratings} == {"odds", "quick", "gone"}
    assert league.gauntlet.keys() == {"quick", "gone"}


def test_no_acknowledged_upload_is_lost_to_a_kill(here):
    need_sandbox()
    assert "each one version" in contest_crashes.kill(here, 2, random.Random(4), teams=1, longest=2)


def test_no_acknowledged_upload_is_lost_to_a_full_disk(here):
    need_sandbox()
    assert "each one version" in contest_crashes.on_small_disk(here, fills=1, seed=2, teams=1)


@pytest.mark.parametrize("closes", ["2027-03-01T17:00", "2027-03-01", "17:00", "soon"])
def test_a_closing_time_needs_its_offset(write, closes):
    write("contest.yaml", f"bots: [odds]\ncloses: {closes}\n")
    with pytest.raises(RefereeError, match=r"contest.yaml:2: .* offset from UTC, as in 2027-"):
        update_league("contest.yaml")


def test_a_server_does_not_start_on_a_guessable_seed_or_a_port_in_use(write, cli):
    need_sandbox()
    write("contest.yaml", "bots: [odds]\nseed: 42\n")
    assert "can guess the seed" in cli("serve", "contest.yaml", "--port", 0, status=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = cli("serve", "contest.yaml", "--port", taken.getsockname()[1], status=2).stderr
    assert "choose another --port" in said


def test_the_organiser_is_told_of_a_likely_copy(serve, write):
    for name in "ab":
        write(f"subs/{name}.py", "import math\nLIMIT = math.tau / 16\n" + quick_bot(0.3))
    served = serve("games: 2\nbots: [{folder: subs}]\n")
    until(lambda: "Possibly copied" in " ".join(served.state(served.organiser)["notices"]))
