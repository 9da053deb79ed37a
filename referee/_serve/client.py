"""`submit`: sending a bot to a team's link, and waiting for its verdict."""

import json
import os
import re
import secrets
import time
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

import msgspec

from referee._bots.fault import Fault
from referee._bots.files import list_files, with_imports
from referee._bots.locate import MANIFEST, folder_bot
from referee._errors import RefereeError
from referee._jobs.kit.wheel import zipped
from referee._serve.limits import MAX_UPLOAD, too_large
from referee._text import excerpt, printable

_TIMEOUT = 60.0  # seconds for the server to answer, or to come back


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        """A redirect would drop the upload, and could take the link elsewhere."""


def submit(bot: Path, link: str) -> dict[str, Any]:
    """The verdict, as the server's JSON. Raises `RefereeError` if the bot was not delivered."""
    link = link.strip().partition("#")[0].rstrip("/")
    if not re.fullmatch(r"https?://[!-~]+/team/\w+", link, re.ASCII):
        raise RefereeError("--to needs your team's whole link, as in http://HOST:PORT/team/…")
    name, content = packed(bot)
    if len(content) > MAX_UPLOAD:
        return dict(msgspec.to_builtins(too_large().verdict))
    boundary, name = secrets.token_hex(16), re.sub(r'["\\]', "_", printable(name))
    head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
    headers = {
        "Content-Type": f"multipart/form-data; boundary={boundary}",
        "Prefer": "respond-async",
    }
    body = head.encode() + content + f"\r\n--{boundary}--\r\n".encode()
    try:
        verdict = _ask(Request(link, body, headers))
    except RefereeError as error:
        raise RefereeError(f"the bot was not delivered: {error}") from None
    heard = time.monotonic()
    while verdict["accepted"] is None:
        try:
            verdict = _ask(Request(f"{link}/uploads/{verdict['upload']}"))
            heard = time.monotonic()
        except RefereeError as error:
            if time.monotonic() > heard + _TIMEOUT:
                raise RefereeError(
                    f"the bot is stored, but its verdict did not come: {error}\n"
                    "Open your link to see it, once the server is back."
                ) from None
        time.sleep(0 if verdict["accepted"] is not None else 0.5)
    return verdict


def packed(bot: Path) -> tuple[str, bytes]:
    """A file's name and contents: the bot's own file, or else a zip of all that the bot is."""
    bot = Path(os.path.abspath(bot))
    try:
        if bot.name == MANIFEST or bot.is_dir():
            home = bot if bot.is_dir() else bot.parent
            home = Path(folder_bot(home).cwd)
            roots = [home]
        else:
            home = bot.parent
            roots = with_imports([bot], home, follow=True) if bot.suffix == ".py" else [bot]
        if roots == [bot] and not bot.is_dir():
            with bot.open("rb") as file:
                return bot.name, file.read(MAX_UPLOAD + 1)
        files = {path.relative_to(home).as_posix(): path for path in list_files(roots, ()).files}
        return f"{bot.stem}.zip", zipped({name: path.read_bytes() for name, path in files.items()})
    except OSError as error:
        raise RefereeError(f"cannot read {printable(str(bot))}: {error.strerror}") from None
    except (Fault, RefereeError) as error:
        why = error.message if isinstance(error, Fault) else error
        raise RefereeError(f"{printable(str(bot))}: {why}") from None


def _ask(request: Request) -> dict[str, Any]:
    """The server's answer. No error quotes the link, and no proxy sees it in the clear."""
    proxies = ProxyHandler(None if request.type == "https" else {})
    host = excerpt(urlsplit(request.full_url).netloc)
    try:
        try:
            response = build_opener(proxies, _NoRedirects).open(request, timeout=_TIMEOUT)
        except HTTPError as refusal:
            response = refusal
        with response:
            status, text = response.status, response.read(2**22)
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error)
        why = getattr(reason, "strerror", None) or type(reason).__name__
        raise RefereeError(f"cannot reach {host}: {why}") from None
    try:
        verdict = json.loads(text)
        message, _, _ = verdict["message"], verdict["accepted"], verdict["checks"]
    except (ValueError, LookupError, TypeError):
        raise RefereeError(
            f"{host} answered with status {status}, and not as a contest does; check the link"
        ) from None
    if status == 404 or status >= 500:
        raise RefereeError(excerpt(str(message), 300))
    return dict(verdict)
