"""A run's report."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from referee._ratings.deception import BANDS
from referee._runs.diagnostics import diagnostics_of, with_line
from referee._runs.fault_pages import fault_cost
from referee._runs.files import write_whole
from referee._runs.results import Results
from referee._web.figures import WIDEST_HEAT_MAP, boards, heat_map, last_rounds
from referee._web.headline import headline
from referee._web.pages import render, without_folders
from referee._web.selection import FirstFault, Selection
from referee._web.viewer import VIEWER, game_json, page_game, with_games

PAGE_BYTES = 4_800_000
_ENOUGH_BYTES = 200_000  # of games: past this, only those that are needed are added


class FaultRow(Struct, frozen=True):
    name: str
    kind: str
    times: int
    first: FirstFault
    message: str


def write_report(results: Results, path: Path) -> None:
    if not results.record:
        results = replace(results, diagnostics=diagnostics_of(results.logs[0]))
    mapped = [rating.name for rating in results.ratings[:WIDEST_HEAT_MAP]]
    selection, record = Selection(results, mapped), results.record
    page = render(
        "report.html",
        (*VIEWER, "report.css", "heat.js"),
        results.rules,
        [rating.name for rating in results.ratings],
        results=results,
        format=record.settings.format if record else "",
        seats=sorted({len(table) for table in results.tally.tables}),
        headline=headline(results),
        fault_cost=fault_cost(results.rules),
        own_terms=record.own_terms() if record else {},
        usage=results.usage,
        boards=boards(results.ratings, results.scoring),
        rounds=last_rounds(results.standings),
        mapped=mapped,
        heat=heat_map(results.tally, mapped),
        selection=selection,
        bands=BANDS,
        faults=_fault_rows(results, selection),
        left_out=[(x.name, without_folders(x.reason)) for x in record.left_out] if record else [],
    )
    games = _embedded(results, selection, PAGE_BYTES - len(page.encode(errors="replace")))
    write_whole(path, with_games(page, games))


def _embedded(results: Results, selection: Selection, room: int) -> list[bytes]:
    """As many of the selected games as fit, in the log's order."""
    log, used = results.logs[0], 0
    games: dict[int, bytes] = {}
    for lines, limit in ((selection.needed, room), (selection.spare, min(room, _ENOUGH_BYTES))):
        for number, line in lines:
            # A told game is larger than its line: spare the work where it cannot fit.
            if number in games or used + len(line) > limit:
                continue
            with log.blaming(number):
                faults = results.diagnostics.messages(number) if b'"fault"' in line else {}
                game = log.parse(number, line)
                told = game_json(page_game(number, game, faults, run=log.folder))
            if used + len(told) < limit:
                games[number] = told
                used += len(told) + 1
    return [games[number] for number in sorted(games)]


def _fault_rows(results: Results, selection: Selection) -> list[FaultRow]:
    rows = []
    for rating in results.ratings:
        for kind, times in results.tally.faults[rating.name].most_common():
            first = selection.first_faults[rating.name, kind]
            known = results.diagnostics.messages(first.game).get(first.round)
            message = without_folders(with_line(known) if known else first.note)
            rows.append(FaultRow(rating.name, kind, times, first, message))
    return rows
