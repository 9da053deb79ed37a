"""Moves and finished rounds in a prompt's words, as one seat saw them."""

import json
from collections.abc import Iterator

from referee._game.actions import Bid
from referee._game.records import Move, Round
from referee._game.rules import Rules
from referee._game.view import View
from referee._game.words import dice_text
from referee._text import counted

MOST_CHARACTERS = 12_000


class History:
    """What a seat remembers. Of a long history it is told the latest rounds that fit."""

    def __init__(self) -> None:
        self._events: list[tuple[int, int, Round | tuple[int, ...]]] = []
        self._game = self._round = 1

    def add_round(self, round: Round) -> None:
        self._events.append((self._game, self._round, round))
        self._round += 1

    def add_result(self, ranks: tuple[int, ...]) -> None:
        self._events.append((self._game, self._round, ranks))
        self._game, self._round = self._game + 1, 1

    def text(self, view: View, quoting: bool) -> str:
        lines: list[str] = []
        room, heading = MOST_CHARACTERS, "Earlier rounds, oldest first:"
        for game, number, event in reversed(self._events):
            if isinstance(event, Round):
                when = "This game" if game == self._game else f"Game {game}"
                line = f"- {when}, round {number}: {' '.join(_round(view, event, quoting))}"
            else:
                winners = [player(view, seat) for seat, rank in enumerate(event) if rank == 1]
                line = f"- Game {game} was won by {' and '.join(winners)}."
            if (room := room - len(line) - 1) < 100:  # which the heading needs
                heading = "The latest of the earlier rounds, oldest first:"
                break
            lines.append(line)
        return "\n".join([heading, *reversed(lines)]) if lines else ""


def player(view: View, seat: int) -> str:
    return f"Player {seat}" + " (you)" * (seat == view.seat)


def bid_text(bid: Bid) -> str:
    return f"{bid.quantity} x {bid.face}"


def move_text(view: View, move: Move, quoting: bool) -> str:
    """What was said is quoted on one line, so that it cannot pass for a part of the prompt."""
    if move.bid:
        did = f"bid {bid_text(move.bid)}"
    elif move.face:
        did = f"showed a {move.face}"
    else:
        did = "made a fault" if move.kind else f"called {move.type}"
    if quoting and (words := " ".join(move.note.split())):
        did += f" and said {json.dumps(words, ensure_ascii=False)}"
    return f"{player(view, move.seat)} {did}"


def _round(view: View, round: Round, quoting: bool) -> Iterator[str]:
    yield "; ".join(move_text(view, move, quoting) for move in round.moves) + "."
    if round.count is None:
        yield "The round was void."
    else:
        cups = (f"{player(view, s)} had {dice_text(c)}" for s, c in enumerate(round.dice) if c)
        bid = [move.bid for move in round.moves if move.bid][-1]
        truth = "true" if round.count >= bid.quantity else "false"
        yield f"{'; '.join(cups)}. The count was {round.count}, so {bid_text(bid)} was {truth}."
    for seat, change in enumerate(round.change):
        if change:
            yield f"{player(view, seat)} {_change(view.rules, change)}."


def _change(rules: Rules, change: int) -> str:
    if rules.points:
        return f"{'took' if change > 0 else 'shed'} {counted(abs(change), 'penalty point')}"
    verb = "won back" if change > 0 else "put aside" if rules.loss == "shed" else "lost"
    return f"{verb} {counted(abs(change), 'die', 'dice')}"
