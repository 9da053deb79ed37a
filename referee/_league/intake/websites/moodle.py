"""Moodle: folders, or the starts of file names, like `First Last_NUMBER_assignsubmission_file`.

NUMBER is a participant's, and new for each assignment. A group has its own name and id there, and
the default group has no number. Older versions give each member a `Group-First Last_NUMBER_…`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from msgspec.structs import replace

from referee._bots.files import digest_of
from referee._league.intake.export import TYPED_IN, Export, Upload
from referee._league.intake.sender import Author, Id, Sender, tidy

NAME = re.compile(
    r"(?P<who>(?P<name>.+?)(?:_(?P<number>\d+))?)_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)"
)


def read(paths: list[Path], sure: bool) -> Export:
    by_sender: defaultdict[tuple[str, str], list[tuple[re.Match[str], Path]]] = defaultdict(list)
    for path in paths:
        if parts := NAME.fullmatch(path.name):
            by_sender[tidy(parts["name"]), parts["number"] or ""].append((parts, path))
    uploads = [_upload(name, number, found) for (name, number), found in by_sender.items()]
    if all("-" in upload.sender.team for upload in uploads):
        uploads = _grouped(uploads)
    return Export(uploads=uploads)


def _upload(name: str, number: str, found: list[tuple[re.Match[str], Path]]) -> Upload:
    files = {parts["file"]: path for parts, path in found if parts["kind"] == "file"}
    name = "" if name == "Participant" else name  # marked blind
    author = Author(name, (Id.of("moodle", number),))
    return Upload(
        sender=Sender((author,), name) if number else Sender((), name, is_team=True),
        paths=(*(path for _, path in found if path not in files.values()), *files.values()),
        folder=files.get(""),
        files={} if "" in files else files,
        clue=int(number or 0),
        problem="" if files else TYPED_IN,
    )


def _grouped(uploads: list[Upload]) -> list[Upload]:
    """One upload for the members whose names start alike and whose files are the same."""
    groups = [*_groups([(upload, _content(upload)) for upload in uploads], 1)]
    if len(groups) == len(uploads):
        return uploads
    merged = []
    for group in groups:
        team = "-".join(takewhile(bool, _shared_parts(upload.sender.team for upload in group)))
        members = (author for upload in group for author in upload.sender.authors)
        authors = tuple(replace(author, name=author.name[len(team) + 1 :]) for author in members)
        paths = tuple(path for upload in group for path in upload.paths)
        copies = tuple(path for upload in group[:-1] for path in upload.paths)
        merged.append(replace(group[-1], sender=Sender(authors, team), paths=paths, copies=copies))
    return merged


def _groups(uploads: list[tuple[Upload, object]], depth: int) -> Iterator[list[Upload]]:
    """By the first `depth` parts of their names, and by more where those have different files.

    The files alone would make one group of Team-A and a Team-B that copied from it.
    """
    by_start: defaultdict[object, list[tuple[Upload, object]]] = defaultdict(list)
    for upload, content in uploads:
        by_start[*upload.sender.team.split("-")[:depth]].append((upload, content))
    for alike in by_start.values():
        contents = dict.fromkeys(content for _, content in alike)
        # With no hyphen to come, the rest of a name is a person's.
        whole = {content for upload, content in alike if upload.sender.team.count("-") == depth}
        settled = [content for content in contents if content in whole or len(contents) == 1]
        for content in settled:
            yield [upload for upload, own in alike if own == content]
        yield from _groups([pair for pair in alike if pair[1] not in settled], depth + 1)


def _content(upload: Upload) -> object:
    files = sorted(upload.folder.rglob("*")) if upload.folder else upload.files.values()
    return tuple(map(digest_of, files))


def _shared_parts(names: Iterable[str]) -> list[str]:
    """Each part before a hyphen, where it is the same in all these names."""
    parts = zip(*(name.split("-")[:-1] for name in names), strict=False)
    return [first * all(part == first for part in rest) for first, *rest in parts]
