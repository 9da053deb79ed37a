"""The replay viewer: the games that it is given, and pages that hold it."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from referee._game.records import Game
from referee._game.story import tell
from referee._game.words import finish_text
from referee._jobs.move_costs import review_game
from referee._llm.transcripts import declined_offers, reasoning
from referee._match.block import FaultReport
from referee._output import Output
from referee._runs.diagnostics import diagnostics_of, with_line
from referee._runs.log import Log
from referee._runs.record import RunRecord, read_record
from referee._text import printable, printable_lines
from referee._web.pages import render, script_json
from referee._web.parts import VIEWER
from referee._web.rounds import Mistake, PageMove, PageRound, Pass, is_talk, page_round

REVIEWED_MOVES = 1000  # a longer game is reviewed only on request
_GAMES = "<!--games-->"  # no name can hold this, since names are escaped


class PageGame(Struct, frozen=True, omit_defaults=True):
    """A game as the viewer draws it.

    With `seat`, the game holds only what that seat knew. It never holds a deal or a seed. Links
    name it by `number`: its line in the log, or on a league's pages an id that lasts.
    """

    number: int | str
    players: list[str]
    ranks: tuple[int, ...]
    rounds: list[PageRound]
    finish: str
    seat: int | None = None
    reviewed: bool = False


def page_game(
    number: int | str, game: Game, *, seat: int | None = None, review: Collection[str] = ()
) -> PageGame:
    """A game as anyone may see it: its dice and moves, and nothing that a bot wrote.

    It marks the costly moves of the entrants in `review`. `seat` cuts it down to what that seat
    knew. Raises `Disagreement` where the game breaks the rules.
    """
    names = [printable(name) for name in game.players]
    rounds = [page_round(told, names, seat) for told in tell(game)]
    judged = [s for s, name in enumerate(game.players) if name in review and seat in (None, s)]
    for each in judged:
        _mark_costly_moves(rounds, game, each)
    finish = finish_text(names, game.ranks)
    return PageGame(number, names, game.ranks, rounds, finish, seat, bool(judged))


def with_private_text(
    drawn: PageGame,
    game: Game,
    faults: Mapping[int, FaultReport],
    *,
    of: Collection[str] | None = None,
    run: Path | None = None,
) -> PageGame:
    """Add to `drawn` the notes, talk and fault messages `of` some entrants, or of all by default.

    A language model's reasoning counts as a note, and is read from the `run` folder. A game that
    is cut down to one seat gains the others' talk, and nothing else of theirs.
    """
    quoted = {s for s, name in enumerate(game.players) if of is None or name in of}
    heard = {s for s in quoted if drawn.seat in (None, s)}
    rounds = drawn.rounds
    for place, (round, logged) in enumerate(zip(rounds, game.rounds, strict=True), 1):
        for index, note in logged.notes:
            move = round.moves[index]
            if move.seat in quoted and is_talk(move, game.rules):
                move.talk = printable(note)
            elif move.seat in heard:
                move.note = printable(note)
        if (last := round.moves[-1]).kind and last.seat in heard and place in faults:
            last.note = last.note or printable(with_line(faults[place]))
    for (r, m), said in reasoning(run, game).items():
        if (move := rounds[r].moves[m]).seat in heard:
            move.reasoning = printable_lines(said)
    for r, made, passer, said in declined_offers(run, game):
        if passer in heard:
            rounds[r].moves[made - 1].passes.append(Pass(passer, printable_lines(said)))
    return drawn


def is_public(record: RunRecord | None) -> bool:
    """Whether a run's pages are for anyone to read, as those of a league's final are."""
    return bool(record and record.settings.public)


def _mark_costly_moves(rounds: list[PageRound], game: Game, seat: int) -> None:
    for review in review_game(game, seat):
        if review.costly and review.cost:
            mistake = Mistake(round(100 * review.cost, 1), review.kind, str(review.better))
            rounds[review.round].moves[review.move].review = mistake


def game_json(game: PageGame) -> bytes:
    """The game as the viewer reads it. Plain bids are most of it, so they go as short lists."""
    rounds = [replace(round, moves=[*map(_packed, round.moves)]) for round in game.rounds]
    return script_json(replace(game, rounds=rounds))


def _packed(move: PageMove) -> object:
    plain = PageMove(move.seat, bid=move.bid, chances=move.chances, true=move.true)
    return [move.seat, *move.bid, move.true, *move.chances] if move.bid and move == plain else move


def with_games(page: str, games: Iterable[bytes]) -> str:
    """A page that includes `viewer.html`, with games from `game_json` put in it."""
    return page.replace(_GAMES, b",".join(games).decode())


def game_page(game: Game, drawn: PageGame) -> str:
    """The viewer on a page of its own, with one game."""
    values = {"game": drawn, "reviewed_moves": REVIEWED_MOVES}
    page = render("game.html", VIEWER, game.rules, game.players, "'none'", **values)
    return with_games(page, [game_json(drawn)])


def export_game(log: Log, number: int, game: Game, seat: int | None, review: bool) -> Path:
    """Write one game's page beside its log."""
    moves = sum(len(round.moves) for round in game.rounds)
    judged = game.players if review or moves <= REVIEWED_MOVES else ()
    if not judged:
        remedy = "add --review to mark its costly moves, which takes longer"
        warnings.warn(
            f"this game has {moves:,} moves, so it is not reviewed; {remedy}", stacklevel=1
        )
    with log.blaming(number):
        drawn = page_game(number, game, seat=seat, review=judged)
    if not is_public(read_record(log.folder) if log.folder else None):
        drawn = with_private_text(drawn, game, diagnostics_of(log).messages(number), run=log.folder)
    path = log.beside(f"game-{number}{'' if seat is None else f'-seat-{seat}'}.html")
    Output(path.parent).write(path.name, game_page(game, drawn))
    return path
