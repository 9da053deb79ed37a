"""A bot that is fetched from a git repository."""

import subprocess
from pathlib import Path

from referee._league.intake.remote import fetched
from tests.machine import need
from tests.playing import bot


def test_the_commits_files_arrive_whatever_it_says_of_exports(write, here):
    files = {
        "bot.py": bot(),
        "data/table.json": "{}",
        "parts/.gitattributes": "* export-ignore",
        "parts/helper.py": "",
        "version.txt": "$Format:%H$",
        ".gitattributes": "[attr]own export-ignore\n/data export-ignore\n*.py own\n* export-subst",
    }
    for name, text in files.items():
        write(f"mine/{name}", text)
    git = need("git"), "-C", "mine", "-c", "user.name=a", "-c", "user.email=a@example.org"
    for words in ["init"], ["add", "."], ["commit", "-m", "first"]:
        subprocess.run([*git, *words], check=True, capture_output=True)
    folder = Path(fetched((here / "mine").as_uri(), "mine")[0].bot.cwd)
    assert {name: (folder / name).read_text() for name in files} == files
