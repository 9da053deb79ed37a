from datetime import UTC, datetime

import pytest

from referee import RefereeError
from referee._league.uploads import UploadVerdict
from referee._serve import limits
from referee._serve.door import Door
from referee._serve.limits import Refusal


@pytest.fixture
def door(here):
    return Door(here, lambda: None)


def join(door, name, address="192.0.2.1"):
    return door.join(name, door.contest.code, address)


def hand_in(door, team, size=1):
    receipt = door.hand_in(team, "bot.py", {"bot.py": b"x"}, size)
    door.settle(receipt, UploadVerdict(accepted=False, message="no"))


def test_the_code_may_be_typed_in_any_case_and_guessing_it_is_slowed_for_that_address(door):
    code = door.contest.code
    assert door.join("team-a", f" {code[:3]}-{code[3:]} ".lower(), "192.0.2.1").name == "team-a"
    for _ in range(limits.GUESSES_A_MINUTE):
        with pytest.raises(Refusal, match="not the join code"):
            door.join("team-b", "000000", "192.0.2.1")
    with pytest.raises(Refusal, match=r"try again in \d+ s"):
        join(door, "team-b")
    assert join(door, "team-b", "192.0.2.2")


@pytest.mark.parametrize(
    "name", ["Team A", "TÉAM-a", "Odds", "", "---", "x" * 41, "a\u202eb", "a\0"]
)
def test_a_name_must_be_visible_and_unlike_any_other(door, name):
    door.taken = ["odds"]
    join(door, "team-a")
    with pytest.raises(Refusal, match="name"):
        join(door, name)


def test_a_full_contest_takes_no_more_teams(door, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEAMS", 1)
    join(door, "team-a")
    with pytest.raises(Refusal, match="full"):
        join(door, "team-b")


def test_a_flood_from_one_team_is_refused_and_troubles_no_other(door):
    flood, other = join(door, "team-a"), join(door, "team-b")
    for _ in range(limits.UPLOADS_A_MINUTE):
        hand_in(door, flood)
    with pytest.raises(Refusal, match="10 times a minute"):
        hand_in(door, flood)
    door.hand_in(other, "bot.py", {"bot.py": b"x"}, 1)
    with pytest.raises(Refusal, match="still being checked"):
        hand_in(door, other)


def test_a_rate_limit_forgets_after_a_minute(monkeypatch):
    limit = limits.RateLimit(1)
    for now, wait in ((0, 0), (20, 40), (60, 0)):
        monkeypatch.setattr(limits, "monotonic", lambda now=now: now)
        assert limit.wait("key") == wait
        if not wait:
            limit.count("key")


def test_nothing_is_taken_after_closing_time(door):
    team = join(door, "team-a")
    door.closes = datetime.now(UTC)
    for late in (lambda: hand_in(door, team), lambda: join(door, "team-b")):
        with pytest.raises(Refusal, match="closed"):
            late()


def test_an_upload_without_its_receipt_is_as_if_never_made(door, here):
    team = join(door, "team-a")
    (here / "uploads/1/1").mkdir(parents=True)
    (here / "uploads/1/1/bot.zip").write_text("half")
    hand_in(again := Door(here, lambda: None), team)
    assert again.team_of(team.token) == team
    assert [path.name for path in (here / "uploads/1/1").iterdir()] == ["bot.py"]


def test_a_new_contest_does_not_take_over_an_uploads_folder(write, here):
    write("out/uploads/1/1/bot.py", "# mine\n")
    with pytest.raises(RefereeError, match="move it, or choose another --out"):
        Door(here / "out", lambda: None)
