"""Gradescope: folders named `submission_N`, and a YAML file that says whose each is."""

import re
from pathlib import Path

import msgspec
import yaml
from msgspec import Struct, field

from referee._errors import RefereeError
from referee._league.intake.export import InRoster, Upload
from referee._league.intake.sender import Author, Id, Sender, tidy
from referee._text import excerpt

METADATA = "submission_metadata.yml"
NAME = re.compile(r"submission_(?:\d+|metadata\.yml)")
# Ruby ends a "document" after a text that keeps its blank lines, and goes on with the next key.
_MARKER = re.compile(rb"^(?:\.\.\.|---)[ \t\r]*$", re.MULTILINE)


class _Submitter(Struct):
    name: str = field(name=":name", default="")
    sid: str = field(name=":sid", default="")
    email: str = field(name=":email", default="")


class _Submission(Struct):
    submitters: list[_Submitter] = field(name=":submitters", default_factory=list)


def read(paths: list[Path], in_roster: InRoster) -> list[Upload]:
    present = {path.name: path for path in paths}
    if METADATA not in present:
        return []
    metadata = present.pop(METADATA)
    uploads, listed = [], _submissions(metadata)
    for name in sorted(listed):
        path = present.get(name)
        if authors := tuple(map(_author, listed[name].submitters)):
            upload = Upload(
                sender=Sender(authors),
                paths=(path or metadata.parent / Path(name).name,),
                folder=path if path and path.is_dir() else None,
                files={name: path} if path and path.is_file() else {},
                serial=int(re.sub(r"[^0-9]", "", name)[:18] or 0),
                problem="" if path else f"it is in {METADATA}, but the export has no such folder",
            )
            uploads.append(upload)
    return uploads


def _submissions(path: Path) -> dict[str, _Submission]:
    try:
        # The base loader reads Ruby's tags and ids with leading zeros as plain text.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        found = yaml.load(_MARKER.sub(b"", path.read_bytes()), loader)
        return msgspec.convert(found or {}, dict[str, _Submission])
    except (OSError, yaml.YAMLError, msgspec.ValidationError, RecursionError) as error:
        raise RefereeError(
            f"{METADATA} cannot be read ({excerpt(str(error), 200)}); export it again"
        ) from None


def _author(submitter: _Submitter) -> Author:
    ids = Id.of("email", tidy(submitter.email)), Id.of("student", tidy(submitter.sid))
    shown = tidy(submitter.sid or submitter.email)
    return Author(tidy(submitter.name), tuple(id for id in ids if id.value), shown)
