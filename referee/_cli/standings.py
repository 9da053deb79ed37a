"""A run's results as text."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from referee._bots.fault import last_words
from referee._bots.registry import installed
from referee._config.rules import describe_rules
from referee._formats.format import Pairing
from referee._game.words import percent
from referee._llm.spending import usage_text
from referee._ratings.seatings import had_few_seatings
from referee._ratings.style import Styles
from referee._ratings.table import Rating, is_tied, points_text, vaguest
from referee._ratings.trend import Trends
from referee._runs.fault_pages import by_kind
from referee._runs.results import Results, ranked
from referee._runs.shell import command_line
from referee._text import counted, printable, table

_WIDEST_GRID = 16


def standings_text(results: Results) -> Iterator[str]:
    """Paragraphs: the ratings, what they cannot tell apart, and the format's own result."""
    scale = f"{printable(results.anchor)} is" if results.anchor else "the mean is"
    rules = describe_rules(results.rules, installed())
    yield f"{counted(results.tally.games, 'game')} under {rules} rules; {scale} 1500 Elo"
    if scoring := results.scoring:
        points = ", ".join(f"{place:g}" for place in scoring)
        yield f"Ranked by score: the mean points a game, with {points} for the places."
    if results.without:
        yield f"Games played by {printable(' or '.join(results.without))} are not counted."
    groups = [list(rows) for _, rows in groupby(ranked(results.ratings), lambda row: row[1].group)]
    for number, rows in enumerate(groups, 1):
        if len(groups) > 1:
            yield f"Group {number} of {len(groups)}. Groups never met: do not compare across them."
        columns = ["#", "Entrant", *(["Score", "95% interval"] if scoring else [])]
        columns += ["Elo", "95% interval", "Win rate", "Games", "Faults", "Better than next"]
        yield table(columns, [_row(*row, scoring) for row in rows], left=[1])
    if results.record and (terms := results.record.own_terms()):
        lines = (f"  {printable(name)}: {own}" for name, own in terms.items())
        yield "\n".join(["Not on the same limits or isolation as the rest:", *lines])
    if ties := [(a, b) for a, b in pairwise(results.ratings) if is_tied(a)]:
        named = "; ".join(f"{printable(a.name)} and {printable(b.name)}" for a, b in ties[:4])
        more = f"; and {len(ties) - 4} more" if len(ties) > 4 else ""
        yield f"Statistical ties, whose order may be luck: {named}{more}."
    if had_few_seatings(results.tally):
        yield (
            "Few seatings were played, and the intervals allow for those that were not. "
            "More games, or a lower games_per_match, would narrow them."
        )
    elif len(groups) == 1 and not results.anchor and (vague := vaguest(results.ratings)):
        yield (
            f"Most of each Elo interval is doubt about {printable(vague.name)}, which moves the "
            "mean. Name an anchor to avoid that."
        )
    if standings := results.standings:
        for title, pairings in standings.rounds.items():
            yield "\n".join([title, *(f"  {printable(_pairing(p))}" for p in pairings)])
        words = [
            i for i, c in enumerate(standings.columns) if c in ("Entrant", "Challenger", "Result")
        ]
        yield f"{standings.title}\n{table(standings.columns, standings.rows, words)}"
    if results.left_out:
        absent = (f"  {printable(n)}: {printable(why)}" for n, why in results.left_out.items())
        yield "\n".join(["Left out, because they could not start:", *absent])
    if results.usage:
        yield usage_text(results.usage)


def faults_text(results: Results) -> Iterator[str]:
    """A paragraph on who faulted, each with its first fault."""
    lines = []
    for rating in filter(lambda rating: rating.faults, results.ratings):
        lines.append(f"  {printable(rating.name)}: {by_kind(results.tally.faults[rating.name])}")
        first = next((f for f in results.diagnostics.faults if f.entrant == rating.name), None)
        if first:
            lines.append(f"    first in game {first.game}: {printable(first.message)}")
            lines += [f"    | {line}" for line in last_words(first.message, first.detail, 3)]
    if lines:
        yield "\n".join(["Faults", *lines])
    if starved := results.diagnostics.overloads():
        yield (
            f"In {counted(starved, 'timeout')} the bot was kept from the processor, so the machine "
            "may have been overloaded. Run again with fewer --workers before trusting the result."
        )
    timeouts = any(kinds["timeout"] for kinds in results.tally.faults.values())
    if timeouts or results.diagnostics.hit_a_limit():
        yield "A bot hit a limit, so a rerun may not give the same log."


def head_to_head_text(results: Results) -> str:
    names = [rating.name for rating in results.ratings]
    if len(names) > _WIDEST_GRID:
        return "The head-to-head table is too wide to print; it is in the report and in --json."
    rows = []
    for place, name in enumerate(names, 1):
        met = (results.tally.head_to_head(name, rival) for rival in names)
        rows.append([place, name, *(percent(score / n) if n else "" for score, n in met)])
    grid = table(["", "Entrant", *map(str, range(1, len(names) + 1))], rows, left=[1])
    return f"Head to head: how often the row finished above the column\n{grid}"


def style_text(results: Results, styles: Styles) -> Iterator[str]:
    """Paragraphs on why each entrant wins or loses."""
    tally, names = results.tally, [rating.name for rating in results.ratings]
    lost = "Rounds lost" if results.rules.loss == "shed" else "Dice lost"
    lost = "Points" if results.rules.points else lost
    rows = []
    for name in names:
        style = styles[name]
        rates = _share(style.bluffs, style.bids), _share(style.calls_right, style.calls)
        losses = (f"{n:,}" for n in (style.lost_bidding, style.lost_calling, style.lost_otherwise))
        rows.append([name, *rates, *losses])
    columns = ["Bluffs", "Calls right", f"{lost} bidding", "calling", "otherwise"]
    yield "Style: a bluff is a bid more likely false than true, from the bidder's seat\n" + table(
        ["Entrant", *columns], rows, left=[0]
    )
    seats = sorted({seat for name in names for seat in tally.games_by_seat[name]})
    rows = [
        [n, *(_share(tally.wins_by_seat[n][s], tally.games_by_seat[n][s]) for s in seats)]
        for n in names
    ]
    yield "Games won, by seat\n" + table(["Entrant", *map(str, seats)], rows, left=[0])
    yield from _trend_text(results, styles.trends)
    held = sorted({dice for name in names for dice in styles[name].rounds}, reverse=True)
    rows = [
        [n, *(_share(styles[n].rounds_lost[d], styles[n].rounds[d]) for d in held)] for n in names
    ]
    yield "Rounds lost, by own dice left\n" + table(["Entrant", *map(str, held)], rows, left=[0])
    yield from _time_text(results)


def _trend_text(results: Results, trends: Trends) -> Iterator[str]:
    """The share won by game of the match, and whose falls."""
    if not (columns := trends.columns()):
        return
    rows = [
        [r.name, *(_share(*trends[r.name].over(span)) for span in columns.values())]
        for r in results.ratings
    ]
    lines = ["Games won, by game of the match", table(["Entrant", *columns], rows, left=[0])]
    for name, fall in trends.falls(results.ratings).items():
        words = ("replay", results.logs[0].given, "--entrant", name, "--review")
        lines.append(f"{printable(name)} is probably being read: it wins {fall}.")
        lines.append(f"  What gives it away: {command_line(*words)}")
    yield "\n".join(lines)


def _time_text(results: Results) -> Iterator[str]:
    """A table of thinking time, if the run's diagnostics are at hand."""
    rows = []
    for name in (rating.name for rating in results.ratings):
        if (time := results.diagnostics.thinking.get(name)) and time.moves:
            clock = (f"{1000 * t:.2f}" for t in (time.seconds / time.moves, time.longest))
            cpu = [f"{t:.2f}" for t in (time.cpu_on_turn, time.cpu_off_turn)]
            rows.append([name, *clock, *(cpu if time.cpu_on_turn else ["", ""])])
    if rows:
        columns = ["Entrant", "ms a move", "longest", "CPU seconds on turn", "off turn"]
        title = "Time: for a bot inside the referee's process, CPU is its thinking time"
        yield f"{title}\n{table(columns, rows, left=[0])}"


def _row(place: int, r: Rating, scoring: Sequence[float]) -> list[object]:
    better = "" if r.better_than_next is None else percent(min(r.better_than_next, 0.999))
    points = [
        points_text(x, scoring) for x in (r.score, r.score_low, r.score_high) if x is not None
    ]
    return [
        place,
        r.name,
        *([points[0], " to ".join(points[1:])] if points else []),
        f"{r.elo:.0f}",
        f"{r.low:.0f} to {r.high:.0f}",
        _share(r.wins, r.games),
        f"{r.games:,}",
        f"{r.faults:,}",
        f"(tie) {better}" if is_tied(r) else better,
    ]


def _pairing(pairing: Pairing) -> str:
    remark = f" ({pairing.remark})" if pairing.remark else ""
    if not pairing.scores:
        return pairing.names[0] + remark
    (a, b), (x, y) = pairing.names, pairing.scores
    return f"{a} {x:g} – {y:g} {b}{remark}"


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else ""
