"""Canvas: files named `lastfirst_[LATE_]USER_FILE_bot.py`, as its `ContentZipper` writes them.

FILE rises with each file uploaded. A group has its own name beside the id of any one member. Graded
anonymously, the name is left out and USER is `anon_` and five characters. A quiz's uploads are
`lastfirstUSER_question_QUESTION_FILE_bot.py`.
"""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from referee._bots.files import digest_of
from referee._league.intake.export import TYPED_IN, InRoster, Upload
from referee._league.intake.sender import Author, Id, Sender, tidy

_TAIL = r"_(?:(?P<serial>\d+)_(?P<file>.+)|(?:text|link)\.html)"
NAME = re.compile(r"(?:.*?_\d+|(?:LATE_)?anon_\w{5})" + _TAIL)
_FORMS = (
    re.compile(r"(?P<name>)(?P<late>LATE_)?anon_(?P<anon>[^\W_]{5})" + _TAIL),
    re.compile(r"(?P<name>(?:(?!_\d+_).)*?)(?P<late>)(?P<id>\d+)_question_\d+" + _TAIL),
    re.compile(r"(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<id>\d+)" + _TAIL),
)
# In team_1_101_5001_bot.py the name may be team_1, or else the file's own name may be 5001_bot.py.
_NUMBERED_NAME = re.compile(r"(?P<name>(?:(?!_\d+_).)*_\d+)_(?P<late>)(?P<id>\d+)" + _TAIL)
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
    doubt: str


def read(paths: list[Path], in_roster: InRoster) -> list[Upload]:
    parsed = (_parsed(path, in_roster) for path in paths if path.is_file())
    by_author: defaultdict[tuple[Author, bool], list[_File]] = defaultdict(list)
    for file in sorted(filter(None, parsed)):
        by_author[file.author, file.late].append(file)
    # Where a group is graded individually, each member is listed with the very same files.
    by_files: defaultdict[object, list[list[_File]]] = defaultdict(list)
    for key, files in by_author.items():
        shared = tuple((f.serial, f.name, digest_of(f.path)) for f in files if f.serial)
        by_files[shared or key].append(files)
    return [*map(_upload, by_files.values())]


def _parsed(path: Path, in_roster: InRoster) -> _File | None:
    """A file whose name can be read in two ways is read in the one that the roster knows."""
    if not (parts := next(filter(None, (form.fullmatch(path.name) for form in _FORMS)), None)):
        return None
    doubt = ""
    if (other := _NUMBERED_NAME.fullmatch(path.name)) and other["name"] != parts["name"]:
        known = [reading for reading in (parts, other) if in_roster(reading["name"])]
        if len(known) == 1:
            parts = known[0]
        else:
            doubt = (
                f'the roster does not say whether "{parts["name"]}" or "{other["name"]}" sent it'
            )
    anon = parts.groupdict().get("anon")
    id = Id.of("anonymous", anon) if anon else Id.of("canvas", parts["id"])
    author = Author(tidy(parts["name"]), (id,), anon or parts["id"])
    return _File(int(parts["serial"] or 0), parts["file"], path, author, bool(parts["late"]), doubt)


def _upload(group: list[list[_File]]) -> Upload:
    authors = tuple({files[-1].author.ids: files[-1].author for files in group}.values())
    latest, uploaded = group[0][-1], [file for file in group[0] if file.serial]
    return Upload(
        sender=Sender(authors, team=latest.author.name if len(authors) == 1 else ""),
        paths=tuple(file.path for files in group for file in files),
        files=_restored(uploaded),
        piled=True,
        serial=latest.serial,
        late=latest.late,
        problem="" if uploaded else TYPED_IN,
        doubt=latest.doubt if all(file.doubt for file in group[0]) else "",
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
