import os
import subprocess

import pytest

from referee import RefereeError, play
from tests.machine import need
from tests.playing import bot, tournament

SOURCE = bot("return view.legal_actions[0], word.WORD + open('data').read()", top="import word")


@pytest.fixture
def repository(write):
    """Two bots that said "v1" when they were committed, and say "v2" now."""
    need("git")
    for version in "12":
        for folder in (".", "sub"):
            write(f"{folder}/bot.py", SOURCE)
            write(f"{folder}/word.py", f"WORD = 'v{version}'")
            write(f"{folder}/data", version)
        if version == "1":
            commit()


def commit():
    who = ["-c", "user.name=student01", "-c", "user.email=student01@example.invalid"]
    for words in (["init"], ["add", "."], [*who, "commit", "-m", "One"]):
        subprocess.run(["git", *words], check=True, capture_output=True)


def said(reference, files="data"):
    game = play([{"bot": reference, "files": files}, "odds"], seed=1)
    return {note for round in game.rounds for _, note in round.notes}


@pytest.mark.parametrize("path", ["bot.py", "bot.py:act", "sub", "sub/bot.py", "."])
def test_a_bot_at_a_revision_has_that_revisions_neighbours_and_data(repository, path):
    assert said(f"git:HEAD:{path}") == {"v11"} and said(path) == {"v22"}


def test_a_path_starts_from_here_or_else_from_the_top(repository, monkeypatch):
    monkeypatch.chdir("sub")
    assert said("git:HEAD:bot.py") == said("git:HEAD:sub/bot.py") == {"v11"}


def test_a_run_with_a_revision_resumes(repository):
    for games in (2, 4):
        bots = ({"bot": name, "files": "data"} for name in ("bot.py:act", "git:HEAD:bot.py:act"))
        run = tournament(*bots, games=games, out="out", resume=True, isolation="none")
    assert {(r.name, r.games) for r in run.ratings} == {("act", 4), ("act@HEAD", 4)}


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("git:v9:bot.py", 'no revision "v9"'),
        ("git:--help:bot.py", 'no revision "--help"'),
        ("git:HEAD:gone.py", 'has no "gone.py"'),
    ],
)
def test_what_git_does_not_have_is_named(repository, reference, message):
    with pytest.raises(RefereeError, match=message):
        said(reference)


@pytest.mark.parametrize(("start", "path"), [(".", "bots/far"), ("bots/far", "bot.py")])
def test_a_revision_has_its_links_and_all_its_tracked_data(write, here, monkeypatch, start, path):
    need("git")
    read = "(Path(__file__).parent.parent.parent / 'data/t').read_text()"
    top = "import word\nfrom pathlib import Path"
    write("bots/far/bot.py", bot(f"return view.legal_actions[0], word.WORD + {read}", top=top))
    write("shared.py", "WORD = 'v'")
    (here / "bots/far/word.py").symlink_to("../../shared.py")
    write(".gitattributes", "data/t export-ignore")
    write("data/t", "1")
    commit()
    write("data/t", "2")
    monkeypatch.chdir(start)
    assert said(f"git:HEAD:{path}", os.path.relpath(here / "data")) == {"v1"}
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b" M data/t\n"


def test_an_absolute_link_leads_to_the_revisions_file(repository, here):
    (here / "sub/word.py").unlink()
    (here / "sub/word.py").symlink_to(here / "word.py")
    commit()
    (here / "word.py").write_text("WORD = 'edited'")
    assert said("git:HEAD:sub") == {"v22"}


def test_a_file_that_git_cannot_fetch_stops_only_a_bot_that_holds_it(repository, write):
    write("large/bot.py", SOURCE)
    write("large/weights.bin", "a pointer")
    write(".gitattributes", "*.bin filter=large")
    commit()
    for key, value in ("smudge", "false"), ("clean", "cat"), ("required", "true"):
        subprocess.run(["git", "config", f"filter.large.{key}", value], check=True)
    assert said("git:HEAD:sub") == {"v22"}
    with pytest.raises(RefereeError, match="git cannot export"):
        said("git:HEAD:large")
