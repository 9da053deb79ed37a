import hashlib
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


def test_a_seeded_league_of_canvas_uploads_plays_the_games_that_the_second_release_did(write, here):
    for name in ("zed_1_5001_bot.py", "abe_2_5003_bot.py", "mia_3_5002_bot.py"):
        source = f"def act(view):\n    return view.legal_actions[0]  # {name}\n"
        write(f"in/{name}", "").write_bytes(source.encode())
    terms = "games: 2, seed: 7, isolation: none, rules: {dice: 1}"
    update_league(write("league.yaml", f"{{bots: [{{folder: in}}, odds], {terms}}}"), out="season")
    log = (here / "season/runs/0001/games.jsonl").read_bytes()
    assert hashlib.sha256(log).hexdigest().startswith("97acaef297b89e71")
