"""What the routes share: the running contest, and the ways in which they answer."""

import threading
from collections.abc import Callable
from pathlib import Path

import msgspec
from flask import Response, request
from msgspec.structs import replace

from referee._bots.terms import Terms
from referee._config.terms import for_submissions
from referee._serve.board import Document
from referee._serve.door import Door
from referee._serve.keeper import Keeper, Status
from referee._serve.limits import Refusal
from referee._web.pages import render
from referee._web.parts import BASE

_HERE = Path(__file__).absolute().parent


class Venue:
    """A contest as requests see it. `keeper` is replaced when the config is read again.

    `url` is the address that others use, and `is_proxied` says that the organiser gave it.
    """

    def __init__(self, door: Door, keeper: Keeper, url: str, is_proxied: bool) -> None:
        self.door, self.keeper, self.url, self.is_proxied = door, keeper, url, is_proxied
        self.reread = threading.Event()  # set to ask for the config to be read again
        self.reread_error = ""
        self._made: dict[str, tuple[tuple[object, ...], Document]] = {}

    @property
    def status(self) -> Status:
        return self.keeper.status

    @property
    def folder(self) -> Path:
        return self.keeper.season.folder

    @property
    def terms(self) -> Terms:
        """Those that an upload plays on."""
        config = self.keeper.season.config
        terms = for_submissions(config.settings.terms, config.keys["bots"])
        return replace(terms, isolation="sandbox")

    def kept(self, name: str, make: Callable[[], Document], *sources: object) -> Document:
        """A document that is made again only when one of its sources is another object."""
        was, document = self._made.get(name, ((), None))
        if not document or any(a is not b for a, b in zip(was, sources, strict=True)):
            self._made[name] = sources, (document := make())
        return document

    def page(self, name: str, parts: tuple[str, ...] = BASE, **values: object) -> Document:
        """One of the server's own pages. It holds nothing of a team: its script asks for that."""

        def make() -> Document:
            own = ("contest.css", f"{name}.css", "contest.js", f"{name}.js")
            files = [path for file in own if (path := _HERE / "static" / file).exists()]
            template, terms = _HERE / "templates" / f"{name}.html", self.terms
            text = render(
                template, (*parts, *files), terms.rules, (), "'self'", terms=terms, **values
            )
            return Document.of(text, "text/html")

        return self.kept(name, make, self.keeper)


def send(document: Document) -> Response:
    """The document, or only word that the browser has it already."""
    if request.if_none_match.contains_weak(document.tag):
        response = Response(status=304)
    elif request.accept_encodings["gzip"]:
        response = Response(document.zipped, mimetype=document.kind)
        response.content_encoding = "gzip"
    else:
        response = Response(document.body, mimetype=document.kind)
    response.set_etag(document.tag, weak=True)
    response.headers.update({"Cache-Control": "private, no-cache", "Vary": "Accept-Encoding"})
    return response


def send_json(value: object, status: int = 200) -> Response:
    text = msgspec.json.format(msgspec.json.encode(value)) + b"\n"
    return Response(text, status, mimetype="application/json")


def send_page(path: Path, missing: str) -> Response:
    """A page that the league has written, or a note that tries again until it has."""
    try:
        return Response(path.read_bytes(), mimetype="text/html")
    except OSError:
        raise not_yet(missing) from None


def not_yet(what: str) -> Refusal:
    return Refusal(503, f"{what} is not ready yet", "this page will try again", wait=2)


def no_such_link() -> Refusal:
    remedy = "check that it was copied whole, or ask the organiser for a new one"
    return Refusal(404, "this link opens nothing here", remedy)
