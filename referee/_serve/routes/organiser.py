"""What the organiser's link opens: the queue, the teams and the final, but no hidden result."""

from typing import Any

from flask import Blueprint, Response, abort, request
from msgspec.structs import replace

from referee._league.contest import Contest, Final, Team
from referee._serve.final import next_final_number
from referee._serve.limits import Refusal
from referee._serve.links import team_link
from referee._serve.routes.room import played_final
from referee._serve.venue import Venue, no_such_link, send, send_json
from referee._web.parts import TABLES

MAX_FINALISTS, MAX_FINAL_GAMES = 32, 10_000


def routes(venue: Venue) -> Blueprint:
    desk, door = Blueprint("organiser", __name__, url_prefix="/organiser/<token>"), venue.door

    @desk.url_value_preprocessor
    def refuse_others(_: str | None, values: dict[str, Any] | None) -> None:
        if not (values and door.is_organiser(values.pop("token"))):
            raise no_such_link()

    def state() -> Response:
        return send_json(_state(venue))

    desk.get("/state")(state)

    @desk.get("")
    def page() -> Response:
        games = min(venue.keeper.season.config.settings.games, MAX_FINAL_GAMES)
        most = {"top": MAX_FINALISTS, "games": MAX_FINAL_GAMES}
        response = send(venue.page("organiser", TABLES, games=games, most=most))
        response.headers["Cache-Control"] = "no-store"
        return response

    @desk.post("/<any(close, open):action>")
    def close_or_open(action: str) -> Response:
        door.change(lambda _: {"closed": action == "close"})
        return state()

    @desk.post("/reread")
    def reread() -> Response:
        venue.reread_error = ""
        venue.reread.set()
        return state()

    @desk.post("/teams/<int:number>/<any(reissue, withdraw, restore):action>")
    def change_team(number: int, action: str) -> Response:
        if all(team.number != number for team in door.teams):
            abort(404)
        membership = venue.status.memberships.get(number)
        if action == "reissue":
            door.reissue(number)
        elif action == "withdraw":
            name = membership.name if membership else ""
            door.change(lambda contest: {"withdrawn": contest.withdrawn | {number: name}})
        else:
            door.change(
                lambda c: {"withdrawn": {n: m for n, m in c.withdrawn.items() if n != number}}
            )
        return state()

    @desk.post("/final")
    def run_final() -> Response:
        top, games = _whole("top", 2, MAX_FINALISTS), _whole("games", 2, MAX_FINAL_GAMES)
        memberships = venue.status.memberships.values()
        if len({e.name for e in memberships if e.version and not e.withdrawn}) < 2:
            raise Refusal(409, "a final needs two teams with a bot", "wait for their uploads")

        def begun(contest: Contest) -> dict[str, Any]:
            if contest.final:
                raise Refusal(409, "there is a final already", "cancel it first")
            final = Final(number=next_final_number(venue.folder), top=top, games=games)
            return {"closed": True, "final": final}

        door.change(begun)
        return state()

    @desk.post("/final/reveal")
    def reveal() -> Response:
        """It names the meeting, so that a second click or a resent request reveals no more."""
        if not (played := played_final(venue)):
            raise Refusal(409, "the final has not been played yet", "wait for it")
        meeting = _whole("meeting", 1, len(played.meetings))

        def shown(contest: Contest) -> dict[str, Any]:
            is_next = contest.final and meeting == contest.final.revealed + 1
            return (
                {"final": replace(contest.final, revealed=meeting)}
                if contest.final and is_next
                else {}
            )

        door.change(shown)
        return state()

    @desk.post("/final/cancel")
    def cancel_final() -> Response:
        door.change(lambda _: {"final": None})
        return state()

    return desk


def _whole(key: str, low: int, high: int) -> int:
    if not low <= (number := request.form.get(key, low - 1, type=int)) <= high:
        raise Refusal(
            400, f'"{key}" is out of range', f"give a whole number from {low} to {high:,}"
        )
    return number


def _state(venue: Venue) -> dict[str, object]:
    door, status = venue.door, venue.status
    contest, played = door.contest, played_final(venue)
    final = played.shown(contest.final.revealed) if played and contest.final else {}
    return {
        "open": door.is_open,
        "closed": contest.closed,
        "closes": door.closes and door.closes.timestamp(),
        "join": f"{venue.url}join" if door.can_join else None,
        "code": contest.code if door.can_join else None,
        "queue": [team.name for team, receipt in door.latest() if not receipt.verdict],
        "games_to_play": status.games_to_play,
        "rereading": venue.reread.is_set(),
        "troubles": [*filter(None, [venue.reread_error]), *status.troubles],
        "notices": status.notices,
        "teams": [_team(venue, team) for team in door.teams],
        "final": final if contest.final else None,
    }


def _team(venue: Venue, team: Team) -> dict[str, object]:
    door, board = venue.door, venue.status.board
    membership, receipts = venue.status.memberships.get(team.number), door.receipts(team)
    verdict = receipts[-1].verdict if receipts else None
    return {
        "number": team.number,
        "name": team.name,
        "alias": membership and membership.alias,
        "link": team_link(team, venue.url),
        "version": membership.version if membership else 0,
        "place": board.rows.get(membership.alias) if board and membership else None,
        "last": (verdict.message if verdict else "Being checked.") if receipts else "",
        "withdrawn": team.number in door.contest.withdrawn,
        "barred": team.number in door.barred,
    }
