"""What a team can start from, and how one file that it hands in becomes a bot's folder."""

import shutil
from functools import cache
from pathlib import PurePosixPath

from referee._bots.locate import MANIFEST
from referee._jobs.kit.wheel import own_wheel, zipped
from referee._jobs.new import LANGUAGES, PROTOCOL, protocol_text, starter_files
from referee._serve.limits import Refusal
from referee._text import excerpt

TITLES = {"javascript": "JavaScript"}
_ARCHIVES = {b"PK\x03\x04": "bot.zip", b"PK\x05\x06": "bot.zip", b"\x1f\x8b": "bot.tar.gz"}
_NAMED_ARCHIVES = {".zip": "bot.zip", ".gz": "bot.tar.gz", ".tgz": "bot.tar.gz"}


@cache
def languages() -> list[str]:
    """The starters' languages that this machine can build and run."""

    def programs(lang: str) -> list[str]:
        lines = starter_files(lang).get(MANIFEST, b"").decode().splitlines()
        words = (line.split()[1] for line in lines if line.startswith(("build:", "command:")))
        return [word for word in words if not word.startswith("./")]

    return [lang for lang in LANGUAGES if all(map(shutil.which, programs(lang)))]


@cache
def downloads() -> dict[str, bytes]:
    """The files that anyone may fetch, by name."""
    protocol = {PROTOCOL: protocol_text().encode()}
    return {f"{lang}.zip": zipped(starter_files(lang)) for lang in languages()} | protocol


wheel = cache(own_wheel)


def as_folder(name: str, content: bytes) -> dict[str, bytes]:
    """The files to store for an upload. Nothing of the name that it came under is used.

    A lone source file takes the place of the main file in its language's starter.
    """
    if not content.strip():
        raise Refusal(400, "the file is empty", "save it, and hand it in again")
    ending = PurePosixPath(name).suffix.lower()
    packed = (stored for start, stored in _ARCHIVES.items() if content.startswith(start))
    if archive := next(packed, _NAMED_ARCHIVES.get(ending)):
        return {archive: content}
    endings = []
    for lang in languages():
        files = starter_files(lang)
        main = next(n for n in files if n != MANIFEST and PurePosixPath(n).stem.lower() == "bot")
        if PurePosixPath(main).suffix == ending:
            return files | {main: content}
        endings.append(PurePosixPath(main).suffix)
    raise Refusal(
        415,
        f'"{excerpt(name)}" is no kind of bot that this server can run',
        f"hand in a .zip of the bot's folder, or one file that ends in {', '.join(endings)}",
    )
