"""A run's report. That of a public run holds no note, reasoning or message from a bot."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from referee._output import Output
from referee._ratings.deception import BANDS
from referee._runs.diagnostics import diagnostics_of, with_line
from referee._runs.fault_pages import fault_cost
from referee._runs.matches import trends_in
from referee._runs.results import Results
from referee._web.bracket import last_rounds
from referee._web.figures import WIDEST_HEAT_MAP, boards, heat_map
from referee._web.headline import headline
from referee._web.pages import render
from referee._web.parts import TABLES, VIEWER
from referee._web.ranking import measure_of
from referee._web.selection import Selection
from referee._web.viewer import game_json, is_public, page_game, with_games, with_private_text

PAGE_BYTES = 4_800_000
_ENOUGH_BYTES = 200_000  # of games: past this, only those that are needed are added


class FaultRow(Struct, frozen=True):
    """An entrant's faults of one kind. `game`, `round`, `move` and `message` are of the first."""

    name: str
    kind: str
    times: int
    game: int
    round: int
    move: int
    message: str


def write_report(results: Results, path: Path) -> None:
    if not results.record:
        results = replace(results, diagnostics=diagnostics_of(results.logs[0]))
    mapped = [rating.name for rating in results.ratings[:WIDEST_HEAT_MAP]]
    selection, record = Selection(results, mapped), results.record
    public = is_public(record)
    left_out = record.left_out if record else []
    page = render(
        "report.html",
        (*VIEWER, *TABLES, "heat.js"),
        results.rules,
        [rating.name for rating in results.ratings],
        ratings=results.ratings,
        tally=results.tally,
        standings=results.standings,
        anchor=results.anchor,
        format=record.settings.format if record else "",
        seats=sorted({len(table) for table in results.tally.tables}),
        headline=headline(results),
        fault_cost=fault_cost(results.rules),
        other_terms=record.own_terms() if record else {},
        usage={} if public else results.usage,
        boards=boards(results.ratings, measure_of(results.scoring)),
        rounds=last_rounds(results.standings.rounds if results.standings else {}),
        mapped=mapped,
        heat=heat_map(results.tally, mapped),
        wins=selection.wins,
        styles=selection.styles,
        sampled=selection.sampled,
        trends=trends_in(results.logs[0]),
        bands=BANDS,
        faults=_fault_rows(results, selection, public),
        left_out=[(x.name, x.cause.public if public else x.reason) for x in left_out],
    )
    room = PAGE_BYTES - len(page.encode(errors="replace"))
    games = _embedded(results, selection, room, public)
    Output(path.parent).write(path.name, with_games(page, games))


def _embedded(results: Results, selection: Selection, room: int, public: bool) -> list[bytes]:
    """As many of the selected games as fit, in the log's order."""
    log, used = results.logs[0], 0
    games: dict[int, bytes] = {}
    for lines, limit in ((selection.needed, room), (selection.spare, min(room, _ENOUGH_BYTES))):
        for number, line in lines:
            # A told game is larger than its line: spare the work where it cannot fit.
            if number in games or used + len(line) > limit:
                continue
            with log.blaming(number):
                game = log.parse(number, line)
                drawn = page_game(number, game)
            if not public:
                faults = results.diagnostics.messages(number) if b'"fault"' in line else {}
                drawn = with_private_text(drawn, game, faults, run=log.folder)
            told = game_json(drawn)
            if used + len(told) < limit:
                games[number] = told
                used += len(told) + 1
    return [games[number] for number in sorted(games)]


def _fault_rows(results: Results, selection: Selection, public: bool) -> list[FaultRow]:
    rows = []
    for rating in results.ratings:
        for kind, times in results.tally.faults[rating.name].most_common():
            first = selection.first_faults[rating.name, kind]
            known = results.diagnostics.messages(first.game).get(first.round)
            if public:
                message = known.cause.public if known else ""
            else:
                message = with_line(known) if known else first.note
            where = first.game, first.round, first.move
            rows.append(FaultRow(rating.name, kind, times, *where, message))
    return rows
