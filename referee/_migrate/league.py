"""`league.json`, from formats 1 and 2."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

FORMAT = 3

Json = dict[str, Any]

# Format 1 took the files of these websites for plain submissions, and named members after them.
_WEBSITE_FILE = re.compile(r"\d+-\d+ - .+- .*\b20\d\d\b|.+_\d{4}(-\d\d){5}|.+_assignsubmission_")
_WHOSE_FILE = {
    "brightspace": re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "),
    "login": re.compile(r".+?_(?P<name>)(?P<id>[^_]+)_[^\W\d_]+_\d{4}(-\d\d){5}"),
}


def migrate_league(saved: Json, folder: Path) -> Json:
    """The league in the current format. `folder` is the one that holds it.

    Raises `ValueError` for a format that no release so far has written.
    """
    format = saved.get("format", 1)
    if format not in range(1, FORMAT + 1):
        raise ValueError(f"format {format} is unknown; a later release may have written it")
    if format < 2:
        _from_format_1(saved, folder)
    if format < 3:
        _from_format_2(saved, folder)
    return saved | {"format": FORMAT}


def _from_format_2(league: Json, folder: Path) -> None:
    """Format 3 keeps a record of every file, and knows a team only where something states it."""
    league["files"] = _files(folder)
    ids = _ids_shown(folder)
    for name, member in league["members"].items():
        member["ids"] = ids.get(name, "").split()
        for sender in member["senders"]:
            if _was_taken_for_team(sender, member["senders"]):
                sender["is_team"] = True
        if _WEBSITE_FILE.match(name):  # where format 2 recognised the file, it is no longer plain
            first, *others = member["senders"]
            member["senders"] = [first, *(s for s in others if s.get("team") != name)]
    if (project := _project_of_bot(league, folder)) and project not in league["members"]:
        league["members"]["bot"]["senders"].insert(0, _sender(project, "config", project))
    if league["terms"].get("isolation") == "process":  # the default then, which trusted everyone
        league["terms"]["isolation"] = None
    league["pending"] = [*filter(None, [league.get("pending"), *league.pop("parked", [])])]


def _project_of_bot(league: Json, folder: Path) -> str:
    """Format 2 called the folder `project/bot` "bot". A config now knows it as "project"."""
    with suppress(OSError, ValueError, LookupError):
        if not (member := league["members"]["bot"]).get("submitted"):
            stored = json.loads((folder / member["versions"][-1]["bot"]).read_bytes())["bot"]
            parts = PureWindowsPath(stored["home"]).parts  # it takes either kind of slash
            if parts[-1] == "bot":
                return [part for part in parts if part != "bot"][-1]
    return ""


def _ids_shown(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, LookupError):
        rows = json.loads((folder / "ratings.json").read_bytes())["ratings"]
        return {row["name"]: row["id"] for row in rows if row["id"]}
    return {}


def _files(folder: Path) -> list[Json]:
    """The rows of `intake.csv`, which had no hashes and was the only record of them."""
    columns = ("folder", "export", "file", "source", "entrant", "id", "known_by", "outcome")
    with suppress(OSError, ValueError, csv.Error):
        rows = csv.DictReader((folder / "intake.csv").read_text("utf-8-sig").splitlines())
        return [{key: row.get(key) or "" for key in columns} for row in rows]
    return []


def _was_taken_for_team(sender: Json, senders: list[Json]) -> bool:
    """Format 2 inferred a team from Moodle's `Group-First Last`, or one name with several ids."""
    team, authors = sender.get("team"), sender["authors"]
    kinds = {id[0] for author in authors for id in author.get("ids", ())}
    if kinds == {"moodle"}:
        return bool(team) and authors[0].get("name", "") != team
    alike = [other for other in senders if other.get("team") == team and other["authors"]]
    ids = {other["authors"][0].get("id") for other in alike if other["authors"][0].get("id")}
    return bool(team) and kinds == {"canvas"} and len(ids) > 1


def _from_format_1(league: Json, folder: Path) -> None:
    """Format 1 knew a member by untyped `keys` and `authors`, and kept no accounts."""
    shown = {name: [id] for name, id in _ids_shown(folder).items()}
    accounts: dict[str, Json] = {}
    for name, member in league["members"].items():
        authors, submitted = member.pop("authors"), member.get("submitted", False)
        senders = [s for key in member.pop("keys") for s in _senders(key, authors, submitted)]
        senders = [sender for n, sender in enumerate(senders) if sender not in senders[:n]]
        member["senders"] = senders or [_sender(name, "any", name)]
        if submitted and _WEBSITE_FILE.match(name):
            member["real_name"] = True
            member["senders"] = [_sender_in_file_name(name)]
        for sender in member["senders"]:
            for author in sender["authors"]:
                # Moodle's number may have been a group's, unless the name bore it out.
                sure = author["ids"] and author["ids"][0][0] != "moodle"
                alike = not author["name"] or sum(a["name"] == author["name"] for a in authors) > 1
                ids = shown.get(name, []) if len(sender["authors"]) == 1 and (sure or alike) else []
                account = {"author": author, "row": [_id("any", id) for id in ids]}
                accounts.setdefault(json.dumps(author), account)
    league["accounts"] = list(accounts.values())


def _senders(key: str, authors: list[Json], submitted: bool) -> Iterator[Json]:
    kind, _, who = key.removeprefix("submitted ").partition(":")
    if kind == "gradescope":
        tokens = {(a.get("ids") or [a["name"]])[-1]: a for a in authors}
        team = [author for token, author in tokens.items() if f"+{token}+" in f"+{who}+"]
        yield {"authors": [*map(_gradescope_author, team)]}
    for author in authors:
        name, ids = author["name"], author.get("ids", [])
        first = next(iter(ids), "")
        if kind == "name" and ids == [name] and name.casefold() == who:
            yield _sender(name, "any" if submitted else "config", name)
        elif kind == "canvas" and ids == [who]:
            yield _sender(name, "canvas", who, id=who)
        elif kind == "moodle" and first.startswith("Participant ") and len(ids) == 1:
            yield _sender("" if name == "Participant" else name, "moodle", first.split()[-1])
        elif kind == "roster" and who in (name, *ids) and ids != [name]:
            yield _sender(name, "row", first) | {"team": ""}


def _sender(name: str, kind: str, value: str, id: str = "") -> Json:
    return {"authors": [{"name": name, "ids": [_id(kind, value)], "id": id}], "team": name}


def _sender_in_file_name(name: str) -> Json:
    """A plain sender, with the name and id that a website has put in its file's name."""
    for kind, pattern in _WHOSE_FILE.items():
        if parts := pattern.match(name):
            sender = _sender(parts["name"], "any", name)
            sender["authors"][0]["ids"].append(_id(kind, parts["id"]))
            return sender
    return _sender(name, "any", name)


def _gradescope_author(author: Json) -> Json:
    ids = author.get("ids", [])
    typed = [_id("email" if "@" in id else "student", id) for id in reversed(ids)]
    return {"name": author["name"], "ids": typed, "id": next(iter(ids), "")}


def _id(kind: str, text: str) -> list[str]:
    return [kind, (text.lstrip("0") or "0") if text.isdigit() else text.casefold()]
