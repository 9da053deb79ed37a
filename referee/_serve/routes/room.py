"""What anyone may ask for: the site, the screen, the ratings, the starters, and joining."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from flask import Blueprint, Response, abort, request

from referee._config.terms import TERMS, terms_text
from referee._serve import limits, starters
from referee._serve.board import Document, LiveBoard
from referee._serve.final import PlayedFinal
from referee._serve.links import team_link
from referee._serve.venue import Venue, not_yet, send, send_json, send_page
from referee._web.parts import FELT

_NEWS = 4
_FORWARDED = ("Forwarded", "Via", "X-Real-IP", "X-Forwarded-For")


def routes(venue: Venue) -> Blueprint:
    room, door = Blueprint("room", __name__), venue.door

    def board() -> LiveBoard:
        if not (found := venue.status.board):
            raise not_yet("the board")
        return found

    @room.get("/")
    @room.get("/index.html")
    def index() -> Response:
        return send(board().index)

    @room.get("/entrants/<page>")
    def entrant(page: str) -> Response:
        if (path := f"entrants/{page}") not in board().pages:
            abort(404)
        return send_page(venue.folder / "site" / path, "the entrant's page")

    @room.get("/ratings.json")
    def ratings() -> Response:
        return send(board().ratings)

    @room.get(f"/{TERMS}")
    def terms() -> Response:
        return Response(terms_text(venue.terms), mimetype="text/plain")

    @room.get("/screen")
    def screen() -> Response:
        return send(venue.page("screen", FELT))

    @room.get("/screen.json")
    def screen_state() -> Response:
        status, is_own = venue.status, _is_own_machine(venue)
        sources = status.board, status.memberships, status.final, door.contest, door.is_open

        def make() -> Document:
            return Document.of_json(_screen(venue, is_own))

        return send(venue.kept(f"screen.json {is_own}", make, *sources))

    @room.get("/games/<id>.json")
    def game(id: str) -> Response:
        return send(board().recent.get(id) or abort(404))

    @room.get("/final/<int:meeting>.json")
    def final_game(meeting: int) -> Response:
        wanted, played = door.contest.final, played_final(venue)
        if not (wanted and played and 1 <= meeting <= min(wanted.revealed, len(played.meetings))):
            abort(404)
        return send(played.meetings[meeting - 1].game)

    @room.get("/starters/<name>")
    def starter(name: str) -> Response:
        files = dict([starters.wheel()]) if name.endswith(".whl") else starters.downloads()
        content = files.get(name) or abort(404)
        is_text = name.endswith(".md")
        return Response(content, mimetype="text/plain" if is_text else "application/zip")

    @room.get("/join")
    def join_page() -> Response:
        return send(venue.page("join", most=limits.MAX_TEAM_NAME))

    @room.post("/join")
    def join() -> Response:
        name, code = (request.form.get(key, "") for key in ("name", "code"))
        team = door.join(name, code, request.remote_addr or "")
        joined = {"name": team.name, "link": team_link(team, venue.url), "path": team_link(team)}
        return send_json(joined, 201)

    return room


def played_final(venue: Venue) -> PlayedFinal | None:
    """The final that the organiser asked for, once it has been played."""
    wanted, played = venue.door.contest.final, venue.status.final
    return played if wanted and played and played.number == wanted.number else None


def _screen(venue: Venue, with_code: bool) -> dict[str, object]:
    door, status, board = venue.door, venue.status, venue.status.board
    contest, played = door.contest, played_final(venue)
    news = []
    for team in door.teams:
        membership = status.memberships.get(team.number)
        # The first upload of its version, since a later one with the same code is no news.
        made = (r for r in door.receipts(team) if r.verdict and r.verdict.accepted)
        if membership and not (membership.withdrawn or team.number in contest.withdrawn):
            own = (r for r in made if r.verdict and r.verdict.version == membership.version)
            if receipt := next(own, None):
                news.append((receipt.received, membership.alias, membership.version))
    final = played.shown(contest.final.revealed) if played and contest.final else {}
    return {
        "open": door.is_open,
        "closes": door.closes and door.closes.timestamp(),
        "join": f"{venue.url}join" if door.can_join else None,
        "code": contest.code if with_code and door.can_join else None,
        "teams": sum(team.number not in contest.withdrawn for team in door.teams),
        "measure": board and board.measure,
        "games": board.games if board else 0,
        "rows": list(board.rows.values()) if board else [],
        "recent": list(board.recent) if board else [],
        "news": [
            {"time": time, "name": name, "version": version}
            for time, name, version in sorted(news, reverse=True)[:_NEWS]
        ],
        "final": final if contest.final else None,
    }


def _is_own_machine(venue: Venue) -> bool:
    """Whether a browser on the server's machine is asking. Only that is told the join code.

    A proxy on this machine asks for others, and a site can point its own name at this address.
    """
    if venue.is_proxied or any(header in request.headers for header in _FORWARDED):
        return False
    own = urlsplit(venue.url).hostname

    def is_own(host: str | None) -> bool:
        with suppress(ValueError):
            return host in (own, "localhost") or ipaddress.ip_address(host or "").is_loopback
        return False

    return is_own(request.remote_addr) and is_own(urlsplit(request.host_url).hostname)
