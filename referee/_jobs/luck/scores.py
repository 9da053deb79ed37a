"""`ratings --luck`: each entrant's score against each house bot whose policy is known."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import groupby
from math import comb
from pkgutil import resolve_name

from referee._bots.limits import Limits
from referee._bots.registry import installed
from referee._game.records import Game
from referee._game.rules import Rules
from referee._jobs.luck.estimate import BlockLuck, adjusted_scores, mean_and_margin
from referee._jobs.luck.rounds import GameLuck, luck_in
from referee._ratings.row import Row
from referee._runs.log import Log
from referee._runs.merged import MergedLogs
from referee._runs.record import RecordedBot, read_record
from referee._runs.results import Results
from referee._seats.python_bot import PythonBot
from referee._seats.seat import Start

MOST_CUPS = 1000

Pair = tuple[str, str]  # an entrant, and a house bot


class Luck(Row, frozen=True):
    """`won` is the share of games won. `low` and `high` bound a 95% interval for `adjusted`."""

    name: str
    rival: str
    games: int
    won: float
    adjusted: float
    low: float
    high: float


def why_not(results: Results) -> str:
    """Why no luck can be taken out of these games. Empty if some can."""
    rules = results.rules
    if any(len(table) > 2 for table in results.tally.tables):
        return "it is for games of two seats"
    if rules.show:
        return 'under "show", a policy does not say which die is shown'
    if comb(rules.dice + rules.sides - 1, rules.dice) > MOST_CUPS:
        return f"these rules have more than {MOST_CUPS:,} different cups"
    if not any(log.folder for log in results.logs):
        return "a log without its run folder does not say which entrants are house bots"
    if all(results.tally.games_by_seat.keys().isdisjoint(_houses(x, rules)) for x in results.logs):
        return "no game was against a house bot that offers policy: champion, master or random"
    return ""


def luck_scores(results: Results, progress: Callable[[], object] = lambda: None) -> list[Luck]:
    """A row for each pair, in the order of the ratings. `progress` is called for each game."""
    found = {} if why_not(results) else pair_blocks(results, progress)
    names = [rating.name for rating in results.ratings]
    rows = []
    for pair in sorted(found, key=lambda pair: [*map(names.index, pair)]):
        won = sum(float(block.won.sum()) for block in found[pair])
        games = sum(len(block.won) for block in found[pair])
        mean, margin = mean_and_margin(adjusted_scores(found[pair]))
        shares = (won / games, mean, mean - margin, mean + margin)
        rows.append(Luck(*pair, games, *(round(min(1.0, max(0.0, x)), 4) for x in shares)))
    return rows


def pair_blocks(results: Results, progress: Callable[[], object]) -> dict[Pair, list[BlockLuck]]:
    """The blocks that each entrant played against each house bot that has a policy."""
    merged = MergedLogs(results.logs, results.without)
    found: defaultdict[Pair, list[BlockLuck]] = defaultdict(list)
    for log in results.logs:
        blocks: defaultdict[tuple[Pair, int], list[GameLuck]] = defaultdict(list)
        counted = {line for line, _ in merged.games(log)}
        houses = _houses(log, results.rules)
        for (block, players), match in groupby(_in_matches(log), lambda item: _match_of(item[1])):
            games = list(match)
            if counted.isdisjoint(line for line, _ in games):
                continue
            seats = [seat for seat in (0, 1) if players[1 - seat] in houses]
            rivals = {seat: houses[players[1 - seat]](1 - seat) for seat in seats}
            for number, (line, game) in enumerate(games):
                for seat, house in rivals.items():
                    with log.blaming(line):
                        luck = luck_in(game, number, seat, house)
                    if line in counted:
                        blocks[(players[seat], players[1 - seat]), block].append(luck)
                progress()
        for (pair, _), block_luck in blocks.items():
            found[pair].append(BlockLuck(block_luck))
    return found


def _in_matches(log: Log) -> list[tuple[int, Game]]:
    """The games match by match. A run whose `games` was raised has some matches in two pieces."""
    return sorted(log.games(), key=lambda item: _match_of(item[1]))


def _match_of(game: Game) -> tuple[int, tuple[str, ...]]:
    return game.block, game.players


def _houses(log: Log, rules: Rules) -> dict[str, Callable[[int], PythonBot]]:
    """For each house bot with a policy in this run, what starts it in a seat."""
    ours = {bot.value for bot in installed().bots if bot.is_ours and bot.name != "llm"}
    houses: dict[str, Callable[[int], PythonBot]] = {}
    for bot in read_record(log.folder).bots if log.folder else ():
        if bot.source in ours and not bot.files:
            start = partial(_started, bot, rules)
            if "policy" in start(0).methods:
                houses[log.names.get(bot.name, bot.name)] = start
    return houses


def _started(bot: RecordedBot, rules: Rules, seat: int) -> PythonBot:
    return PythonBot(resolve_name(bot.source), Start(rules, seat, 2, 1, 0, bot.options, Limits()))
