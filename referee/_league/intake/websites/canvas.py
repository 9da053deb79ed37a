"""Canvas: files named `lastfirst_[LATE_]USER_FILE_bot.py`, as its `ContentZipper` writes them.

FILE rises with each file uploaded. A group has its own name beside the id of any one member. Graded
anonymously, the name is left out and USER is `anon_` and five characters. A quiz's uploads are
`lastfirstUSER_question_QUESTION_FILE_bot.py`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from referee._bots.files import digest_of
from referee._league.intake.export import TYPED_IN, Export, Upload
from referee._league.intake.sender import Author, Id, Sender, tidy

_TAIL = r"_(?:(?P<serial>\d+)_(?P<file>.+)|(?:text|link)\.html)"
NAME = re.compile(r"(?:.*?_\d+|(?:LATE_)?anon_\w{5})" + _TAIL)
_FORMS = (
    re.compile(r"(?P<name>)(?P<late>LATE_)?anon_(?P<anon>[^\W_]{5})" + _TAIL),
    re.compile(r"(?P<name>(?:(?!_\d+_).)*?)(?P<late>)(?P<id>\d+)_question_\d+" + _TAIL),
    re.compile(r"(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<id>\d+)" + _TAIL),
)
_NUMBERED_GROUP = re.compile(r"(?P<name>.*?_\d+)_(?P<late>LATE_|late_)?(?P<id>\d+)" + _TAIL)
_DATE = re.compile(r"\D*\d*_(19|20)\d\d_[01]\d_[0-3]\d(?!\d)")
# To a name that it knows Canvas adds -1, and from the ninth time a UUID. A browser adds (1).
_UUID = r"-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ADDED = re.compile(rf"(?<=.)(?:{_UUID}|-\d+| ?\(\d+\))+(?=(?:\.[A-Za-z]\w*)*\.\w+$|$)")
_CODE = re.compile(r"\.(py|c|cpp|java|go|rs|zip|gz|tgz|ipynb|py\.\w+)$|^bot\.", re.IGNORECASE)


class _File(NamedTuple):
    serial: int  # 0 for what was typed in
    name: str
    path: Path
    author: Author
    late: bool


def read(paths: list[Path], sure: bool) -> Export:
    fitting = [p for p in paths if p.is_file() and (sure or not _DATE.match(p.name))]
    by_author: defaultdict[tuple[Author, bool], list[_File]] = defaultdict(list)
    for file in sorted(_parsed(fitting)):
        by_author[file.author, file.late].append(file)
    # Where a group is graded individually, each member is listed with the very same files.
    by_files: defaultdict[object, list[list[_File]]] = defaultdict(list)
    for key, files in by_author.items():
        shared = tuple((f.serial, f.name, digest_of(f.path)) for f in files if f.serial)
        by_files[shared or key].append(files)
    return Export(uploads=[*map(_upload, by_files.values())])


def _parsed(paths: list[Path]) -> Iterable[_File]:
    found = {
        path: next(filter(None, (f.fullmatch(path.name) for f in _FORMS)), None) for path in paths
    }
    by_name: defaultdict[str, dict[Path, re.Match[str]]] = defaultdict(dict)
    for path, parts in found.items():
        if parts:
            by_name[parts["name"]][path] = parts
    for name, files in by_name.items():
        # Groups called Team_1 and Team_2 would pass for namesakes with the ids 1 and 2.
        again = {path: m for path in files if (m := _NUMBERED_GROUP.fullmatch(path.name))}
        numbered = (
            name and len(again) == len(files) and len({m["name"] for m in again.values()}) > 1
        )
        for path, parts in (again if numbered else files).items():
            anon = parts.groupdict().get("anon")
            id = Id.of("anonymous", anon) if anon else Id.of("canvas", parts["id"])
            author = Author(tidy(parts["name"]), (id,), anon or parts["id"])
            yield _File(int(parts["serial"] or 0), parts["file"], path, author, bool(parts["late"]))


def _upload(group: list[list[_File]]) -> Upload:
    authors = tuple({files[-1].author.ids: files[-1].author for files in group}.values())
    latest, uploaded = group[0][-1], [file for file in group[0] if file.serial]
    return Upload(
        sender=Sender(authors, team=latest.author.name if len(authors) == 1 else ""),
        paths=tuple(file.path for files in group for file in files),
        files=_restored(uploaded),
        copies=tuple(file.path for files in group[1:] for file in files),
        piled=True,
        serial=latest.serial,
        late=latest.late,
        problem="" if uploaded else TYPED_IN,
    )


def _restored(files: list[_File]) -> dict[str, Path]:
    """The newest file of each name, without what Canvas has added to it.

    A data file may really be called table-2.json, so it is there under both names.
    """
    restored: dict[str, Path] = {}
    for file in files:
        plain = _ADDED.sub("", file.name)
        for name in [plain] if _CODE.search(plain) else [file.name, plain]:
            restored.pop(name, None)
            restored[name] = file.path
    return restored
