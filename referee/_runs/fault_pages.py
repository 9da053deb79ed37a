"""A page for each entrant that tells its faults, and nothing of any rival's."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from textwrap import indent

from referee._bots.fault import Fault
from referee._game.rules import Rules
from referee._match.block import FaultReport
from referee._output import Output
from referee._ratings.table import Rating
from referee._runs.diagnostics import FAULTS_KEPT, file_name
from referee._runs.results import Results
from referee._runs.shell import command_line
from referee._text import counted, printable, printable_lines

PAGES = Path("diagnostics", "entrants")


def by_kind(faults: Counter[str]) -> str:
    """`3 timeout, 1 crash`."""
    return ", ".join(f"{times:,} {kind}" for kind, times in faults.most_common())


def write_fault_pages(results: Results, folder: Path, left_out: Mapping[str, Fault]) -> None:
    output = Output(folder)
    for rating in results.ratings:
        own = [fault for fault in results.diagnostics.faults if fault.entrant == rating.name]
        page = _page(rating, results, own, folder)
        output.write(_page_name(rating.name), page)
    for name, fault in left_out.items():
        page = f"{printable(name)} was left out, because it could not start:\n\n"
        page += indent(printable_lines(f"{fault.message}\n\n{fault.detail}"), "    ") + "\n"
        output.write(_page_name(name), page)


def remove_fault_pages(folder: Path, names: Iterable[str]) -> None:
    output = Output(folder)
    for name in names:
        output.remove(_page_name(name))


def _page_name(entrant: str) -> str:
    return (PAGES / file_name(entrant)).as_posix()


def fault_cost(rules: Rules) -> str:
    """What one fault costs a bot."""
    if rules.penalty == "forfeit":
        return "the game"
    return "the round" if rules.loss == "shed" else "a point" if rules.points else "a die"


def _page(rating: Rating, results: Results, faults: list[FaultReport], folder: Path) -> str:
    lines = [
        f"{printable(rating.name)}: won {rating.wins:,} of {counted(rating.games, 'game')}; "
        f"Elo {rating.elo:.0f} (95% interval {rating.low:.0f} to {rating.high:.0f})",
        "",
    ]
    if used := results.diagnostics.thinking.get(rating.name):
        on, off = used.cpu_on_turn, used.cpu_off_turn
        lines += [f"Processor time: {on:.1f} s on its turn, {off:.1f} s off it.", ""] * (on > 0)
    if not rating.faults:
        return "\n".join([*lines, "No faults.", ""])
    kinds, cost = results.tally.faults[rating.name], fault_cost(results.rules)
    lines.append(f"{counted(rating.faults, 'fault')} ({by_kind(kinds)}). Each one costs {cost}.")
    listing = command_line("replay", folder, f"--entrant={rating.name}", "--faults")
    lines.append(f"List the games: {listing}")
    if len(faults) < rating.faults:
        lines.append(f"The first {FAULTS_KEPT} of each kind are told here.")
    alike: dict[tuple[str, str], list[FaultReport]] = {}
    for fault in faults:
        alike.setdefault((fault.kind, fault.message), []).append(fault)
    for (kind, message), (first, *others) in alike.items():
        lines += ["", f"Game {first.game}, round {first.round}: {kind}: {printable(message)}"]
        if first.detail.strip():
            lines.append(indent(printable_lines(first.detail), "    "))
        lines.append(f"  Replay: {command_line('replay', folder, '--game', first.game)}")
        if others:
            games = ", ".join(map(str, dict.fromkeys(fault.game for fault in others)))
            lines.append(f"  The same in games: {games}")
    return "\n".join([*lines, ""])
