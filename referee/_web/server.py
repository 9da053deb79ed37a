"""The play page and its routes, served to this machine alone."""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import msgspec
from flask import Flask, Response, abort, request
from werkzeug.serving import make_server

from referee._errors import RefereeError
from referee._game.records import NOTE_LENGTH
from referee._human_session import PERSON, HumanSession
from referee._match.seeds import derive
from referee._migrate.play_cookie import cookie_name, wins_and_losses
from referee._web.browser_seat import BrowserSeat, PostedMove
from referee._web.pages import render
from referee._web.parts import SEATS
from referee._web.viewer import game_page, page_game, with_private_text

_LOOPBACK = "127.0.0.1"
_PARTS = (
    *SEATS,
    "play.css",
    "cookies.js",
    "record.js",
    "help.js",
    "bidding.js",
    "controls.js",
    "talk.js",
    "play.js",
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


@contextmanager
def serving(session: HumanSession, person: BrowserSeat, port: int) -> Iterator[str]:
    """Serve in the background, and give the address. Port 0 is any free one."""
    try:  # bound here, because werkzeug meets a port in use by exiting
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise RefereeError(f"cannot listen on port {port}: {reason}; try without --port") from None
    logging.getLogger("werkzeug").setLevel(logging.CRITICAL)
    with listener:
        port = listener.getsockname()[1]
        app = _app(session, person, port)
        server = make_server(_LOOPBACK, port, app, threaded=True, fd=listener.fileno())
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://{_LOOPBACK}:{port}/"
        finally:
            server.shutdown()


def _play_page(session: HumanSession, person: BrowserSeat) -> str:
    """`rules_key` names these rules in the cookie that says which have been read."""
    return render(
        "play.html",
        _PARTS,
        session.rules,
        session.names,
        "'self'",
        session=session,
        note_length=NOTE_LENGTH,
        server_id=person.server_id,
        is_named=session.players[0] != PERSON,
        rules_key=derive(repr(session.rules)).hex()[:8],
    )


def _app(session: HumanSession, person: BrowserSeat, port: int) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 1500  # a note may take six bytes a character
    hosts = [name if port == 80 else f"{name}:{port}" for name in (_LOOPBACK, "localhost")]
    page = _play_page(session, person)

    @app.before_request
    def refuse_strangers() -> None:
        # Host stops a site that points its own name at us; Origin stops one that posts to us.
        host = request.headers.get("Host")
        if host not in hosts or request.origin not in (None, f"http://{host}"):
            abort(403)

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.get("/")
    def table() -> Response:
        response, name = Response(page), session.players[0]
        cookie = cookie_name("" if name == PERSON else derive(name).hex()[:8])
        if cookie in request.cookies:
            person.record.add(*wins_and_losses(request.cookies[cookie]))
            response.delete_cookie(cookie)
        return response

    @app.get("/position")
    def position() -> Response:
        return _position_of(person, 200)

    @app.post("/answer")
    def answer() -> Response:
        try:
            given = msgspec.json.decode(request.get_data(), type=PostedMove)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            abort(400, str(error))
        return _position_of(person, 200 if person.answer(given) else 409)

    @app.post("/reset")
    def reset_record() -> Response:
        person.record.reset()
        return _position_of(person, 200)

    @app.get("/games/<int:number>")
    def finished_game(number: int) -> str:
        if not 1 <= number <= len(session.games):
            abort(404)
        game = session.games[number - 1]
        drawn = page_game(number, game, review=game.players[:1])
        return game_page(game, with_private_text(drawn, game, session.diagnostics.messages(number)))

    return app


def _position_of(person: BrowserSeat, status: int) -> Response:
    return Response(msgspec.json.encode(person.position()), status, mimetype="application/json")
