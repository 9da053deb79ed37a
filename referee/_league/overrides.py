"""The organiser's rulings: the config's `overrides`."""

import json
import re
from typing import Any

from msgspec import Struct

from referee._league.intake.entry import Entry
from referee._league.intake.sender import tidy
from referee._yaml import Node

_EXAMPLE = "as in s3: {version: 1}, s7: {grade: 85} or s9: {upload: bot.py}"


class Ruling(Struct, frozen=True):
    """One item of `overrides`. `who` is its key, and `node` its place for an error to name."""

    who: str
    node: Node
    version: int = 0
    grade: float | None = None
    uploads: tuple[str, ...] = ()


def read_overrides(node: Node) -> list[Ruling]:
    """Read the rulings. Whom and what they mean is settled once the uploads are known."""
    return [_ruling(who, item) for who, item in node.mapping().items()]


def ruling_line(who: str, key: str, value: str | int) -> str:
    """A line that can be pasted under `overrides`."""
    name = who if re.fullmatch(r"\w+(?:[ .-]\w+)*", who) else json.dumps(who, ensure_ascii=False)
    return f"{name}: {{{key}: {json.dumps(value, ensure_ascii=False)}}}"


def is_named(entry: Entry, text: str) -> bool:
    """Whether `upload: TEXT` means this entry: by its own name or a file's, with any folders."""
    return any(
        ends_in(entry.folder, entry.export, file, text) for file in {entry.source, *entry.files}
    )


def ends_in(folder: str, export: str, file: str, text: str) -> bool:
    """Whether the text names the file or its top folder, perhaps after its export and folder."""
    starts = "", f"{export}/" * bool(export), "/".join([*filter(None, (folder, export)), ""])
    wanted = tidy(text.replace("\\", "/").rstrip("/"))
    return any(
        wanted == tidy(start + name) for start in starts for name in (file, file.split("/")[0])
    )


def _ruling(who: str, node: Node) -> Ruling:
    keys = node.mapping(("version", "grade", "upload")) if node.is_mapping else {}
    if not keys:
        raise node.error(f'a ruling needs a "version", a "grade" or an "upload", {_EXAMPLE}')
    grade: Any = keys["grade"].value() if "grade" in keys else None
    if "grade" in keys and (type(grade) not in (int, float) or not 0 <= grade <= 10**6):
        raise keys["grade"].error("a grade must be a number from 0 to 1,000,000, such as 85 or 8.5")
    uploads = [keys["upload"]] if "upload" in keys else []
    uploads = uploads[0].items() if uploads and uploads[0].is_list else uploads
    version = keys["version"].whole(1, 10**6) if "version" in keys else 0
    return Ruling(who, node, version, grade, tuple(upload.text() for upload in uploads))
