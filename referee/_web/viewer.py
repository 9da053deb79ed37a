"""The replay viewer: the games that it is given, and pages that hold it."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from types import MappingProxyType

from msgspec import Struct
from msgspec.structs import replace

from referee._game.records import Game
from referee._game.story import tell
from referee._game.words import finish_text
from referee._jobs.move_costs import review_game
from referee._llm.transcripts import declined_offers, reasoning
from referee._match.block import FaultReport
from referee._runs.diagnostics import diagnostics_of, with_line
from referee._runs.files import write_whole
from referee._runs.log import Log
from referee._text import printable, printable_lines
from referee._web.pages import render, script_json, without_folders
from referee._web.rounds import Mistake, PageMove, PageRound, Pass, is_talk, page_round

_SCRIPTS = ("dice.js", "table.js", "picker.js", "commentary.js", "viewer.js")
VIEWER = ("base.css", "table.css", "viewer.css", *_SCRIPTS)
_REVIEWED_MOVES = 1000  # a longer game is reviewed only on request
_GAMES = "<!--games-->"  # no name can hold this, since names are escaped


class PageGame(Struct, frozen=True, omit_defaults=True):
    """With `seat`, the game holds only what that seat knew. It never holds a deal or a seed.

    Links name it by `number`: its line in the log, or on a league's pages an id that lasts.
    """

    number: int | str
    players: list[str]
    ranks: tuple[int, ...]
    rounds: list[PageRound]
    finish: str
    seat: int | None = None
    reviewed: bool = False


def page_game(
    number: int | str,
    game: Game,
    faults: Mapping[int, FaultReport] = MappingProxyType({}),
    *,
    notes_of: Collection[str] | None = None,
    seat: int | None = None,
    review: Collection[str] = (),
    run: Path | None = None,
) -> PageGame:
    """A game for the viewer. Raises `Disagreement` where it breaks the rules.

    It keeps the notes, talk and fault messages of the entrants in `notes_of`, or of all by default,
    and marks the costly moves of those in `review`. `seat` cuts it down to what that seat knew.
    A language model's reasoning counts as a note, and is read from the `run` folder.
    """
    names = [printable(name) for name in game.players]
    known = range(len(names)) if seat is None else [seat]
    quoted = {s for s, name in enumerate(game.players) if notes_of is None or name in notes_of}
    heard = quoted.intersection(known)
    rounds = []
    for place, told in enumerate(tell(game), 1):
        rounds.append(round := page_round(told, names, seat))
        for move, told_move in zip(round.moves, told.moves, strict=True):
            if move.seat in quoted and is_talk(told_move.move, game.rules):
                move.talk = printable(told_move.note)
            elif move.seat in heard:
                move.note = printable(told_move.note)
        if (last := round.moves[-1]).kind and last.seat in heard:
            message = last.note or (printable(with_line(faults[place])) if place in faults else "")
            last.note = without_folders(message)
    for (r, m), said in reasoning(run, game).items():
        if (move := rounds[r].moves[m]).seat in heard:
            move.reasoning = printable_lines(said)
    for r, made, passer, said in declined_offers(run, game):
        if passer in heard:
            rounds[r].moves[made - 1].passes.append(Pass(passer, printable_lines(said)))
    judged = [s for s in known if game.players[s] in review]
    for each in judged:
        _mark_costly_moves(rounds, game, each)
    finish = finish_text(names, game.ranks)
    return PageGame(number, names, game.ranks, rounds, finish, seat, bool(judged))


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
    page = render("game.html", VIEWER, game.rules, game.players, game=drawn)
    return with_games(page, [game_json(drawn)])


def export_game(log: Log, number: int, game: Game, seat: int | None, review: bool) -> Path:
    """Write one game's page beside its log."""
    review = review or sum(len(round.moves) for round in game.rounds) <= _REVIEWED_MOVES
    faults, judged = diagnostics_of(log).messages(number), game.players if review else ()
    with log.blaming(number):
        drawn = page_game(number, game, faults, seat=seat, review=judged, run=log.folder)
    path = log.beside(f"game-{number}{'' if seat is None else f'-seat-{seat}'}.html")
    write_whole(path, game_page(game, drawn))
    return path
