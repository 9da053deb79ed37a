"""Why does it lose? What an entrant should change, and what each of its moves cost."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from statistics import fmean
from textwrap import fill, indent

from msgspec.structs import replace

from referee._bots.entrant import Isolation
from referee._config.limits import read_isolation
from referee._errors import RefereeError
from referee._game.words import percent, position_text
from referee._jobs.advice.advise import Advice, Advised, advise
from referee._jobs.advice.trial import Seated
from referee._jobs.matches_played import MatchesPlayed
from referee._jobs.move_costs import COSTLY, review_game
from referee._jobs.replay import LISTED, games_with, seat_in
from referee._jobs.result import Result
from referee._jobs.view_line import is_a_turn, view_line
from referee._progress import report
from referee._ratings.row import Row
from referee._runs.log import Log
from referee._runs.matches import GamesInMatch, place_in_match
from referee._runs.recent import edited_since
from referee._runs.record import read_record
from referee._runs.search import Search
from referee._runs.shell import command_line
from referee._text import counted, excerpt, printable, table
from referee._yaml import read_value

_EFFORT = 4
_COSTLIEST = 5  # moves that a run's review lists
_ESTIMATES = (
    "Costs are estimates by the house bot master, from what the seat knew at the time, in\n"
    "percentage points of the chance of winning the game. A small one may be the judge's error.\n"
    '"Could win" is that chance after the best move.'
)


class ReviewedMove(Row, frozen=True, kw_only=True):
    """One move, and what it cost.

    `round` and `move` count from 1. `chance` and `cost` run from 0 to 1, or are None. `view` is the
    `make_view` call that builds the position, where the move was a bid or a call.
    """

    game: int
    round: int
    move: int
    position: str
    played: str
    chance: float | None
    cost: float | None
    better: str | None
    kind: str
    view: str | None


class GameOfMatch(Row, frozen=True):
    """How the entrant did at one point in its matches.

    Of the `games` that were number `game` of their matches, from 1, how many were `won`.
    """

    game: int
    games: int
    won: int


class Review(Result, frozen=True, kw_only=True):
    """What `review` returns: advice for one entrant, and what its moves cost.

    `advice` comes from `studied` games, and `moves` are all that it made in `judged` games.
    `being_read` says so in words, with what gives the bot away, or is empty. `edited` are the bot's
    files that have changed since the run.
    """

    entrant: str
    advice: tuple[Advice, ...]
    why_no_advice: str
    edited: tuple[str, ...]
    being_read: str = ""
    by_game: tuple[GameOfMatch, ...] = ()
    studied: int
    judged: int
    moves: tuple[ReviewedMove, ...]


def review(
    run: str | os.PathLike[str],
    entrant: str | None = None,
    *,
    seat: int | str | None = None,
    game: int | None = None,
    lost: bool = False,
    faults: bool = False,
    all: bool = False,
    isolation: Isolation | None = None,
) -> Review:
    """Say what an entrant should change, and what its moves cost, as `replay --review` does.

    `run` is a run folder, a league's folder or a log file. Name the player by `entrant` or `seat`,
    unless it is the run's only entrant that is not a house bot. `game` reviews only the game on
    that line of the log. Otherwise moves are judged in the first 20 games, or in `all`, and `lost`
    and `faults` keep only such games. `isolation` is how the run's stored bots are run, if advice
    must be proved by play.

    Raises `RefereeError` if the run cannot be read, or does not have that player or game.
    """
    if entrant is None and seat is None and (entrant := only_own_bot(run)) is None:
        raise RefereeError("a review needs an entrant or a seat, to say whose moves to review")
    if lost and entrant is None:
        raise RefereeError("lost needs an entrant, to say who lost")
    whose = str(entrant if seat is None else seat)
    log = Log(run, whose)
    isolation = isolation and read_isolation(read_value(isolation, "isolation"))
    if game is None:
        return _review_run(
            log, whose, Search(entrant and str(entrant), lost, faults), all, isolation
        )
    if lost or faults or None not in (entrant, seat):
        raise RefereeError("game takes no lost or faults, and one of seat and entrant")
    if type(game) is not int or game < 1:
        raise RefereeError(f"game must be a line of the log, from 1, not {game!r}")
    return _review_game(log, whose, game)


def only_own_bot(run: str | os.PathLike[str]) -> str | None:
    """The one entrant of a run that has files of its own, as house bots do not, if there is one."""
    folder = Log(run).folder
    own = [bot.name for bot in read_record(folder).bots if bot.files] if folder else []
    return own[0] if len(own) == 1 else None


def _review_game(log: Log, whose: str, number: int) -> Review:
    game = log.game(number)
    place = seat_in(log, number, game, whose)
    seated = Seated(number, game, place, place_in_match(log, number))
    advised = Advised((), "Advice comes from a whole run, not from one game.", 0)
    result = _review(log, game.players[place], advised, 1, _judged(log, [seated]))
    name = printable(result.entrant)
    if not result.moves:
        return result._told_as(f"{name} made no move in game {number}.")
    worst = max(result.moves, key=_cost)
    verdict = f"Its costliest move was in round {worst.round}: it {worst.kind}."
    return result._told_as(
        "".join(f"{text}\n\n" for text in _edited_text(log, result))
        + f"Game {number}: {name} {'won' if game.ranks[place] == 1 else 'lost'}.\n\n"
        f"{_table(result.moves, games=False)}\n\n"
        + _views_text([move for move in result.moves if _cost(move) >= COSTLY])
        + (
            verdict
            if _cost(worst) >= COSTLY
            else f"No move cost {100 * COSTLY:.0f} points or more."
        )
        + _closing(result.moves)
    )


def _review_run(
    log: Log, whose: str, search: Search, everything: bool, isolation: Isolation | None
) -> Review:
    # The judge goes first, so that the study can reuse the memory that it is done with.
    chosen = [*islice(_found(log, whose, search), None if everything else LISTED)]
    moves = _judged(log, chosen)
    played, found = MatchesPlayed(log, whose), 0

    def games() -> Iterator[Seated]:
        """All of them, since a sample of losses would make any change look good."""
        nonlocal found
        for number, game in games_with(log, whose, search.entrant):
            place = seat_in(log, number, game, whose)
            found += search.finds(game)
            yield played.add(number, game, place)

    advised = advise(games(), _EFFORT, log.blaming, partial(played.stored_bots, isolation))
    trend = played.trend
    result = replace(
        _review(log, whose, advised, len(chosen), moves),
        being_read=played.being_read(advised),
        by_game=tuple(GameOfMatch(n + 1, games, trend.wins[n]) for n, games in trend.games.items()),
    )
    parts = [*_edited_text(log, result)]
    if faulted := played.faulty_games:
        own = () if search.entrant is None else ("--entrant", search.entrant)
        parts.append(
            f"{printable(whose)} made a fault in {faulted:,} of {counted(played.games, 'game')}. "
            f"Mend that first: {command_line('replay', log.given, *own, '--faults')}"
        )
    parts += [result.being_read, *_advice_text(log, result), played.trend_text()]
    parts.append(_costs_text(log, result, found))
    return result._told_as("\n\n".join(filter(None, parts)))


def _found(log: Log, whose: str, search: Search) -> Iterator[Seated]:
    in_match = GamesInMatch(log)
    for number, game in games_with(log, whose, search.entrant):
        index = in_match.next(game.block, game.players)
        if search.finds(game):
            yield Seated(number, game, seat_in(log, number, game, whose), index)


def _judged(log: Log, games: Sequence[Seated]) -> list[ReviewedMove]:
    moves: list[ReviewedMove] = []
    for done, seated in enumerate(games):
        report(done, len(games))
        with log.blaming(seated.number):
            moves += _moves(seated)
    return moves


def _review(
    log: Log, name: str, advised: Advised, judged: int, moves: list[ReviewedMove]
) -> Review:
    return Review(
        entrant=name,
        advice=advised.advice,
        why_no_advice=advised.why_none,
        edited=tuple(edited_since(log.folder, name) if log.folder else ()),
        studied=advised.games,
        judged=judged,
        moves=tuple(moves),
    )


def _moves(seated: Seated) -> Iterator[ReviewedMove]:
    number, game, seat, in_match = seated
    for each in review_game(game, seat, in_match):
        move = game.rounds[each.round].moves[each.move]
        yield ReviewedMove(
            game=number,
            round=each.round + 1,
            move=each.move + 1,
            position=position_text(each.view),
            played=str(
                each.played or (f"{move.kind} fault" if move.kind else f"shows {move.face}")
            ),
            chance=each.chance,
            cost=each.cost,
            better=None if each.better is None else str(each.better),
            kind=each.kind,
            view=view_line(each.view) if is_a_turn(each.view) else None,
        )


def _edited_text(log: Log, result: Review) -> Iterator[str]:
    if result.edited:
        files = excerpt(", ".join(result.edited), 200)
        yield (
            f"{printable(result.entrant)} has changed since this run ({files}), so this is a "
            "review of its old code.\nTo review the new code, run the tournament again."
        )


def _advice_text(log: Log, result: Review) -> Iterator[str]:
    if not result.advice:
        yield fill(result.why_no_advice, 92)
        return
    name = printable(result.entrant)
    yield f"What {name} should change, from a study of {counted(result.studied, 'game')}:"
    for number, advice in enumerate(result.advice, 1):
        seen = advice.example
        yield fill(f"{number}. {advice.change}", 92, subsequent_indent="   ")
        yield indent(fill(f"{advice.habit} {advice.evidence}", 89), "   ")
        yield indent(advice.code.rstrip(), " " * 7)
        example = f"In round {seen.round} of game {seen.game}, {seen.position}, you played "
        example += f"{seen.played}. This plays {seen.better}."
        look = command_line("replay", log.given, "--game", str(seen.game))
        yield indent(f"{fill(example, 89)}\nLook at it: {look}\nIn a test: {seen.view}", "   ")
    yield (
        "To follow one, paste it in and have act return advised(view, move), with any note after.\n"
        "Make one change at a time, and check it with referee compare against the same rivals."
    )


def _costs_text(log: Log, result: Review, found: int) -> str:
    costs = [move.cost for move in result.moves if move.cost is not None]
    if not costs:
        return "No move was judged." if found else "No games found."
    rest = "; --all judges the rest too" * (found > result.judged)
    text = f"In {'the first ' * bool(rest)}{counted(result.judged, 'game')}, "
    text += f"a move cost it {100 * fmean(costs):.1f} points on average{rest}."
    if worst := sorted(filter(_cost, result.moves), key=_cost, reverse=True)[:_COSTLIEST]:
        words = ("--game", str(worst[0].game), "--seat", result.entrant, "--review")
        text += f" The costliest:\n\n{_table(worst, games=True)}\n\n"
        text += _views_text(worst)
        text += f"Look at one: {command_line('replay', log.given, *words)}"
    return text + _closing(result.moves)


def _table(moves: Sequence[ReviewedMove], games: bool) -> str:
    columns = ["Game"] * games + ["Round", "Position", "Played", "Could win", "Cost", "", "Better"]
    rows = [
        [
            *[str(move.game)] * games,
            move.round,
            move.position,
            move.played,
            "" if move.chance is None else percent(move.chance),
            "not judged" if move.cost is None else f"{100 * move.cost:.1f}" * bool(move.cost),
            "!" * (_cost(move) >= COSTLY),
            move.better or "",
        ]
        for move in moves
    ]
    return table(columns, rows, left=[games + column for column in (1, 2, 5, 6)])


def _views_text(moves: Sequence[ReviewedMove]) -> str:
    """The positions of these moves as lines to paste into a test, and a blank line."""
    lines = [f"    {m.view}  # game {m.game}, round {m.round}" for m in moves if m.view]
    heading = "The costly positions, for a test that has: from referee.testing import make_view"
    return "\n".join([heading, *lines, "\n"]) if lines else ""


def _cost(move: ReviewedMove) -> float:
    return move.cost or 0


def _closing(moves: Sequence[ReviewedMove]) -> str:
    unjudged = Counter(move.kind for move in moves if move.cost is None)
    lines = (f"\nNot judged: {what} ({counted(n, 'move')})." for what, n in unjudged.items())
    return f"{''.join(lines)}\n\n{_ESTIMATES}"
