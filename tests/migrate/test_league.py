import json
import shutil

from referee import update_league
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
