"""What a team's link opens: its page, its uploads and its feedback, and nobody else's."""

import threading
from contextlib import suppress

from flask import Blueprint, Response, abort, request
from msgspec.structs import asdict

from referee._jobs.kit.wheel import wheel_name
from referee._jobs.kit.writing import terms_in_words, variants_in_code
from referee._jobs.new import PROTOCOL, starter_files
from referee._league.contest import Team
from referee._league.uploads import Receipt
from referee._serve import limits, starters
from referee._serve.board import Document
from referee._serve.limits import Refusal
from referee._serve.server import THREADS
from referee._serve.venue import Venue, no_such_link, send, send_json, send_page
from referee._text import decoded, excerpt, size_text

_LISTED = 20  # uploads
_MAX_SHOWN = 2**18  # bytes of code in the box
_WAIT, _SHORT_WAIT = 600.0, 20.0  # seconds for a verdict: after an upload, and when asked again


def routes(venue: Venue) -> Blueprint:
    links, door = Blueprint("team", __name__, url_prefix="/team/<token>"), venue.door
    # Requests that wait for a verdict leave enough threads for the rest, and a team gets two.
    waiting = threading.BoundedSemaphore(THREADS - 16)
    each: dict[int, threading.BoundedSemaphore] = {}

    def team_of(token: str) -> Team:
        if not (team := door.team_of(token)):
            raise no_such_link()
        return team

    def answer(team: Team, number: int, seconds: float) -> Response:
        own = each.setdefault(team.number, threading.BoundedSemaphore(2))
        taken = [turn for turn in (own, waiting) if turn.acquire(blocking=False)]
        try:
            receipt = door.await_verdict(team, number, seconds if len(taken) == 2 else 0)
        finally:
            for turn in taken:
                turn.release()
        if not receipt:
            abort(404)
        return send_json(_told(receipt), 200 if receipt.verdict else 202)

    @links.get("")
    def page(token: str) -> Response:
        team_of(token)
        settings, terms = venue.keeper.season.config.settings, venue.terms
        document = venue.page(
            "team",
            terms_in_words=[*terms_in_words(terms, settings), *variants_in_code(terms.rules)],
            languages={
                lang: starters.TITLES.get(lang, lang.title()) for lang in starters.languages()
            },
            protocol_file=PROTOCOL,
            wheel=wheel_name(),
            most=limits.MAX_UPLOAD,
            most_text=size_text(limits.MAX_UPLOAD),
        )
        return _unstored(send(document))

    @links.post("")
    def hand_in(token: str) -> Response:
        door.refuse_unless_ready(team := team_of(token))  # before its form is read
        if len(files := request.files.getlist("file")) != 1:
            reason = "the request must hold exactly one file"
            raise Refusal(400, reason, "send it as in: curl -F file=@bot.zip LINK")
        name, content = files[0].filename or "", files[0].read()
        stored = starters.as_folder(name, content)
        receipt = door.hand_in(team, excerpt(name), stored, len(content))
        at_once = "respond-async" in request.headers.get("Prefer", "")
        return answer(team, receipt.number, 0 if at_once else _WAIT)

    @links.get("/uploads/<int:number>")
    def verdict(token: str, number: int) -> Response:
        return answer(team_of(token), number, _SHORT_WAIT)

    @links.get("/state")
    def state(token: str) -> Response:
        return _unstored(send(Document.of_json(_state(venue, team_of(token)))))

    @links.get("/code")
    def code(token: str) -> Response:
        """What the box starts with: the team's last Python file, or else the starter."""
        starter = starter_files("python")["bot.py"]
        last = starter
        for receipt in door.receipts(team_of(token))[-1:]:
            with suppress(OSError):
                if receipt.size <= _MAX_SHOWN:
                    last = (receipt.place(venue.folder) / "bot.py").read_bytes()
        return send_json({"starter": decoded(starter), "last": decoded(last)})

    @links.get("/feedback")
    def feedback(token: str) -> Response:
        if not (stem := venue.status.feedback.get(team_of(token).number)):
            raise Refusal(404, "you have no bot in the league, so no feedback", "hand one in")
        return send_page(venue.folder / "feedback" / f"{stem}.html", "your feedback")

    return links


def _unstored(response: Response) -> Response:
    """A shared computer's cache must not keep what a link opened."""
    response.headers["Cache-Control"] = "no-store"
    return response


def _told(receipt: Receipt) -> dict[str, object]:
    """An upload's verdict as JSON. `accepted` is null until it has one.

    The long list of checks comes first, so that what curl prints ends with the outcome.
    """
    message = "The upload is stored, and is being checked."
    waiting: dict[str, object] = {
        "accepted": None,
        "version": None,
        "message": message,
        "checks": [],
    }
    verdict = asdict(receipt.verdict) if receipt.verdict else waiting
    return {"checks": verdict.pop("checks"), "upload": receipt.number} | verdict


def _state(venue: Venue, team: Team) -> dict[str, object]:
    door, status = venue.door, venue.status
    membership, board = status.memberships.get(team.number), status.board
    row = board.rows.get(membership.alias) if board and membership else None
    receipts = door.receipts(team)[-_LISTED:]
    uploads = [_told(r) | {"file": r.file, "received": r.received} for r in reversed(receipts)]
    for earlier in uploads[1:]:
        del earlier["checks"]
    return {
        "name": team.name,
        "alias": membership and membership.alias,
        "version": membership.version if membership else 0,
        "feedback": team.number in status.feedback,
        "stalled": membership and membership.stalled,
        "withdrawn": team.number in (*door.barred, *door.contest.withdrawn),
        "open": door.is_open,
        "closes": door.closes and door.closes.timestamp(),
        "place": row if row and membership and row.version == membership.version else None,
        "ranked": len(board.rows) if board else 0,
        "measure": board and board.measure,
        "uploads": uploads,
    }
