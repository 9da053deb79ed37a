"""Every address of the server. No route takes a file's path from a request."""

import sys
import traceback

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from referee._errors import RefereeError
from referee._serve.limits import Refusal, too_large
from referee._serve.routes import organiser, room, team
from referee._serve.venue import Venue, send_json
from referee._text import printable

_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",  # a link is a password
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


def make_app(venue: Venue) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_FORM_PARTS"] = 10
    for audience in (room, team, organiser):
        app.register_blueprint(audience.routes(venue))
    app.register_error_handler(Exception, _refuse)

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return app


def _refuse(error: Exception) -> Response:
    """Any error as a refusal: in words for a browser's address bar, or else as a verdict."""
    refusal = error if isinstance(error, Refusal) else _as_refusal(error)
    if request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
        response = Response(f"{refusal}\n", refusal.status, mimetype="text/plain")
        if refusal.wait:
            response.headers["Refresh"] = str(refusal.wait)
    else:
        response = send_json(refusal.verdict, refusal.status)
    if refusal.wait:
        response.headers["Retry-After"] = str(refusal.wait)
    return response


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, HTTPException):
        if error.code == 413:
            return too_large()
        return Refusal(error.code or 400, error.name.lower(), "check the address and the request")
    # Flask would log the address, which may be a link.
    if isinstance(error, RefereeError | OSError):
        print(f"warning: a request failed: {printable(str(error))}", file=sys.stderr)
        reason = "the server could not store that, and its disk may be full"
        return Refusal(507, reason, "tell the organiser, and try again")
    traceback.print_exception(error)
    return Refusal(500, "the server has failed", "tell the organiser")
