"""Reading a `league.json` of format 1, which knew a member by untyped `keys` and `authors`."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from referee._league.intake.entry import named_sender
from referee._league.intake.matcher import Account
from referee._league.intake.sender import Author, Id, Sender
from referee._league.intake.websites import WEBSITES


class _Author(Struct, frozen=True):
    name: str
    ids: tuple[str, ...] = ()


def from_format_1(saved: dict[str, Any], folder: Path) -> dict[str, Any]:
    shown: dict[str, list[str]] = {}
    with suppress(OSError, ValueError, LookupError):
        rows = json.loads((folder / "ratings.json").read_bytes())["ratings"]
        shown = {row["name"]: [row["id"]] for row in rows if row["id"]}
    accounts: dict[Author, Account] = {}
    for name, member in saved["members"].items():
        authors = msgspec.convert(member["authors"], list[_Author])
        submitted = member.get("submitted", False)
        senders = [s for key in member["keys"] for s in _senders(key, authors, submitted)]
        senders = list(dict.fromkeys(senders)) or [named_sender(name)]
        member["senders"] = msgspec.to_builtins(senders)
        member["real_name"] = member.get("real_name") or (
            submitted and any(site.name.fullmatch(name) for site in WEBSITES.values())
        )
        for sender in senders:
            for author in sender.authors:
                # Moodle's number may have been a group's, unless the name bore it out.
                sure = author.ids[:1] and author.ids[0].kind != "moodle"
                alike = not author.name or sum(a.name == author.name for a in authors) > 1
                ids = shown.get(name, []) if len(sender.authors) == 1 and (sure or alike) else []
                row = tuple(Id.of("any", id) for id in ids)
                accounts.setdefault(author, Account(author, row, shared=False))
    return saved | {"format": 2, "accounts": msgspec.to_builtins(list(accounts.values()))}


def _senders(key: str, authors: list[_Author], submitted: bool) -> Iterator[Sender]:
    kind, _, who = key.removeprefix("submitted ").partition(":")
    if kind == "gradescope":
        tokens = {(a.ids[-1:] or [a.name])[0]: a for a in authors}
        team = [author for token, author in tokens.items() if f"+{token}+" in f"+{who}+"]
        yield Sender(tuple(map(_gradescope_author, team)))
    for author in authors:
        name, first = author.name, next(iter(author.ids), "")
        if kind == "name" and author.ids == (name,) and name.casefold() == who:
            yield named_sender(name, "any" if submitted else "config")
        elif kind == "canvas" and author.ids == (who,):
            yield Sender((Author(name, (Id.of("canvas", who),), who),), name)
        elif kind == "moodle" and first.startswith("Participant ") and len(author.ids) == 1:
            name = "" if name == "Participant" else name
            yield Sender((Author(name, (Id.of("moodle", first.split()[-1]),)),), name)
        elif kind == "roster" and who in (name, *author.ids) and author.ids != (name,):
            yield Sender((Author(name, (Id.of("row", first),)),))


def _gradescope_author(author: _Author) -> Author:
    ids = (Id.of("email" if "@" in id else "student", id) for id in reversed(author.ids))
    return Author(author.name, tuple(ids), next(iter(author.ids), ""))
