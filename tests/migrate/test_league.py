import json
import shutil

import pytest

from referee import RefereeError, update_league
from referee._league.state import read_league
from tests.machine import ROOT


def test_a_league_of_format_1_keeps_every_member_version_and_id(here):
    shutil.copytree(ROOT / "tests/released/second/exports", here, dirs_exist_ok=True)

    def stored():
        members = json.loads((here / "league/league.json").read_bytes())["members"]
        rows = json.loads((here / "league/ratings.json").read_bytes())["ratings"]
        versions = {name: [v["digest"] for v in m["versions"]] for name, m in members.items()}
        return versions, {row["name"]: (row["id"], row["alias"]) for row in rows if row["id"]}

    versions, ids = stored()
    for _ in range(2):
        assert not update_league("league.yaml", out="league", workers=1).games
        assert stored()[0] == versions and stored()[1].items() > ids.items()
    # Format 1 took each of Brightspace's submissions for an entrant, and published its name.
    assert [name for name, (id, _) in stored()[1].items() if id == "7"] == [
        "111-222 - Student Seven - Feb 2, 2026 304 PM - bot"
    ]
    assert not any(
        "Student" in page.read_text("utf-8") for page in here.glob("league/site/**/*.html")
    )
    newer = here / "in/111-333 - Student Seven - Mar 2, 2026 304 PM - bot.py"
    newer.write_text("def act(view):\n    return view.legal_actions[-1]  # newer\n")
    assert update_league("league.yaml", out="league", workers=1).entered == {
        "111-222 - Student Seven - Feb 2, 2026 304 PM - bot": 2
    }


def test_a_league_of_format_2_keeps_its_record_of_files_and_its_inferred_teams(here):
    shutil.copytree(ROOT / "tests/released/third/season/league", here, dirs_exist_ok=True)
    saved = json.loads((here / "league.json").read_bytes())
    authors = ({"name": "red", "ids": [["canvas", id]], "id": id} for id in ("101", "102"))
    saved["members"]["Red"]["senders"] = [{"authors": [a], "team": "red"} for a in authors]
    (here / "league.json").write_text(json.dumps(saved))
    league = read_league(here)
    assert [record.entrant for record in league.files] == ["", "Red", "Student Three"]
    assert league.members["Red"].ids == ["1001", "1002"]
    teams = [name for name, member in league.members.items() if member.senders[0].is_team]
    assert teams == ["Red"]


def test_a_league_of_a_later_release_is_refused(write, here):
    write("league.json", '{"format": 4}')
    with pytest.raises(RefereeError, match="a later release"):
        read_league(here)
