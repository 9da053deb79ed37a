"""The manual's examples run as printed, and so do the example configs."""

import json
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from referee import run_tournament
from tests.machine import ROOT, need, need_sandbox

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


@pytest.fixture
def checkout(here):
    for folder in ("tournaments", "bots/examples"):
        shutil.copytree(ROOT / folder, folder)


def run(command, status=0, **how):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, **how)
    assert done.returncode == status, f"{command}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", [p for p in PAGES if "```" in p.read_text()], ids=lambda p: p.name)
def test_the_examples_run_as_printed(page, checkout, write, here):
    if page.name == "classroom.md":
        need_sandbox()
        for config in ("classroom.yaml", "league/league.yaml"):
            path = here / "tournaments" / config
            path.write_text(re.sub(r"(?m)^games: \d+", "games: 4", path.read_text()))
    for language, title, text in BLOCK.findall(page.read_text()):
        if title:
            write(title, text)
        elif language == "python":
            run([sys.executable, "-c", text])
        elif language == "yaml":
            assert isinstance(yaml.safe_load(text), dict)
        elif language == "json":
            write("game.jsonl", json.dumps(json.loads(text)))
            run(["referee", "replay", "game.jsonl", "--verify"])
        elif language == "console":
            folder = "."
            for line in re.findall(r"^\$ (.*)", text, re.MULTILINE):
                run(line, status=int("exit status 1" in line), shell=True, cwd=folder)
                folder = line[3:] if line.startswith("cd ") else folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


@pytest.mark.parametrize(
    "config",
    sorted(p.name for p in ROOT.glob("tournaments/*.yaml") if b"bot: llm" not in p.read_bytes()),
)  # tests/llm has a server for those with a model
def test_each_example_config_plays(config, checkout, here):
    path = here / "tournaments" / config
    settings = yaml.safe_load(path.read_text())
    if settings.get("isolation") == "sandbox":
        need_sandbox()
    for tool in ("node", "cc") if config == "languages.yaml" else ():
        need(tool)
    path.write_text(yaml.safe_dump(settings | {"games": 2}))
    finished = run_tournament(path, workers=1)
    assert {rating.name for rating in finished.ratings if rating.faults} <= {"student02"}
    assert len(finished.ratings) >= len(settings["bots"])
    assert (finished.folder / "report.html").stat().st_size
