"""This referee as a wheel, made from what is installed, so that a kit needs no index."""

import csv
import hashlib
import io
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from referee._bots.registry import DISTRIBUTION

_WHEEL = "Wheel-Version: 1.0\nGenerator: referee\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel_name() -> str:
    return f"{_stem()}-py3-none-any.whl"


def own_wheel() -> tuple[str, bytes]:
    """The wheel's file name and its bytes."""
    installed, stem = distribution(DISTRIBUTION), _stem()
    contents = {}
    for folder in (Path(str(files(package))) for package in ("referee", "referee_bots")):
        for path in sorted(folder.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                contents[path.relative_to(folder.parent).as_posix()] = path.read_bytes()
    for name in ("METADATA", "entry_points.txt"):
        contents[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    contents[f"{stem}.dist-info/WHEEL"] = _WHEEL.encode()
    rows = [(name, _hash(data), len(data)) for name, data in contents.items()]
    record = f"{stem}.dist-info/RECORD"
    csv.writer(text := io.StringIO()).writerows([*rows, (record, "", "")])
    return wheel_name(), zipped(contents | {record: text.getvalue().encode()})


def zipped(contents: Mapping[str, bytes]) -> bytes:
    """A zip that is the same each time. A script in it can be run."""
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the mode is ignored
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def _stem() -> str:
    return f"{DISTRIBUTION.replace('-', '_')}-{distribution(DISTRIBUTION).version}"


def _hash(data: bytes) -> str:
    return "sha256=" + urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
