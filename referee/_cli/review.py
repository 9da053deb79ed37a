"""`referee replay --review`"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from operator import length_hint

import click

from referee._cli.output import progress_bar, table
from referee._errors import RefereeError, suggest
from referee._game.records import Game
from referee._game.words import percent, position_text
from referee._jobs.review import COSTLY, MoveReview, costliest_habits, review_game
from referee._runs.fault_pages import command_line
from referee._runs.log import Log
from referee._runs.search import Search, place_of
from referee._text import counted, excerpt, printable

_GAMES = 200  # reviewed without --all
_ESTIMATES = (
    "These are estimates by the house bot master, from what the seat knew at the time.\n"
    "A cost is in percentage points of the chance of winning the game. One small cost may be\n"
    "the judge's error, or a bluff that pays later; a habit that keeps costing is worth mending."
)


def show_review(
    log: Log, only: int | None, seat: str | None, search: Search, everything: bool
) -> None:
    """Review `seat`, a name or a number, in game `only` or in the games that `search` finds."""
    if seat is None:
        raise click.UsageError("--review needs --entrant or --seat, to say whose moves to review")
    if only is None:
        _review_run(log, seat, search, None if everything else _GAMES)
    else:
        _review_game(log, only, seat)


def _review_game(log: Log, number: int, seat: str) -> None:
    game = log.game(number)
    if (place := place_of(seat, game)) is None:
        raise log.error(number, f'no seat "{excerpt(seat)}"{suggest(seat, game.players)}')
    with log.blaming(number):
        reviews = review_game(game, place)
    name = printable(game.players[place])
    if not reviews:
        click.echo(f"{name} made no move in game {number}.")
        return
    click.echo(f"Game {number}: {name} {'won' if game.ranks[place] == 1 else 'lost'}.\n")
    rows = [
        [
            review.round + 1,
            position_text(review.view),
            _played(game, review),
            "" if review.chance is None else percent(review.chance),
            "not judged" if review.cost is None else _points(review.cost),
            "!" * review.costly,
            review.better or "",
        ]
        for review in reviews
    ]
    columns = ["Round", "Position", "Played", "Chance", "Cost", "", "Better"]
    click.echo(table(columns, rows, left=[1, 2, 5, 6]) + "\n")
    worst = max(reviews, key=lambda review: review.cost or 0)
    if worst.costly:
        click.echo(f"Its costliest move was in round {worst.round + 1}: it {worst.kind}.")
    else:
        click.echo(f"No move cost {100 * COSTLY:.0f} points or more.")
    _close(Counter(review.kind for review in reviews if review.cost is None))


def _review_run(log: Log, seat: str, search: Search, limit: int | None) -> None:
    found = _games_of(log, seat, search)
    unjudged: Counter[str] = Counter()
    games = lost = judged = 0

    def reviews() -> Iterator[tuple[int, MoveReview]]:
        nonlocal games, lost, judged
        chosen = list(islice(found, limit)) if limit else found
        with progress_bar(length_hint(chosen) or None) as bar:
            for number, game, place in chosen:
                games, lost = games + 1, lost + (game.ranks[place] > 1)
                with log.blaming(number):
                    moves = review_game(game, place)
                unjudged.update(review.kind for review in moves if review.cost is None)
                judged += sum(review.cost is not None for review in moves)
                yield from ((number, review) for review in moves)
                bar.update()

    habits = costliest_habits(reviews())
    if not games:
        click.echo("No games found.")
        return
    more = "; --all reviews the rest too" if next(found, None) else ""
    click.echo(
        f"{printable(seat)}: {counted(judged, 'move')} judged in {'the first ' * bool(more)}"
        f"{counted(games, 'game')}, of which it lost {lost:,}{more}."
    )
    if habits:
        mean = sum(habit.cost for habit in habits) / judged
        click.echo(f"A move cost it {100 * mean:.1f} points on average.\n")
        rows = [
            [
                habit.kind.capitalize(),
                f"{habit.moves:,}",
                _points(habit.cost / games),
                f"game {habit.game}, round {habit.worst.round + 1}",
            ]
            for habit in habits
        ]
        click.echo(table(["Mistake", "Moves", "Cost a game", "Worst in"], rows, left=[0, 3]) + "\n")
        command = ("replay", log.given, "--game", str(habits[0].game), "--seat", seat, "--review")
        click.echo(f"Look at one: {command_line(*command)}")
    else:
        click.echo("No mistake was found.")
    _close(unjudged)


def _games_of(log: Log, seat: str, search: Search) -> Iterator[tuple[int, Game, int]]:
    names: set[str] = set()
    seated = False
    for number, game in log.games():
        names.update(game.players)
        if (place := place_of(seat, game)) is not None:
            seated = True
            if search.finds(game):
                yield number, game, place
    if not seated:
        near = suggest(seat, sorted(names))
        raise RefereeError(f'"{excerpt(seat)}" played in none of these games{near}')


def _played(game: Game, review: MoveReview) -> str:
    move = game.rounds[review.round].moves[review.move]
    return str(review.played or (f"{move.kind} fault" if move.kind else f"shows {move.face}"))


def _points(cost: float) -> str:
    return f"{100 * cost:.1f}" if cost else ""


def _close(unjudged: Counter[str]) -> None:
    for what, moves in unjudged.items():
        click.echo(f"Not judged: {what} ({counted(moves, 'move')}).")
    click.echo(f"\n{_ESTIMATES}")
