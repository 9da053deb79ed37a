"""Writing the small files of a run folder."""

import io
import json
import os
from pathlib import Path

import msgspec

from referee._errors import RefereeError
from referee._text import printable


def write_whole(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Replace the file in one step, so that no crash leaves half of it."""
    draft = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(text.encode(encoding, errors="backslashreplace"))
        os.replace(draft, path)
    except OSError as error:
        raise cannot_write(path, error) from None


def json_text(value: object) -> str:
    text = io.StringIO()  # `dumps` would first gather millions of small strings for a large field
    json.dump(msgspec.to_builtins(value), text, indent=2, ensure_ascii=False)
    return text.getvalue() + "\n"


def cannot_write(path: Path, error: OSError) -> RefereeError:
    return RefereeError(f"cannot write {printable(str(path))}: {error.strerror}")
