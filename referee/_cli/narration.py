"""A logged game, told so that a person can follow it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import indent

import click
from msgspec.structs import replace

from referee._bots.registry import installed
from referee._config.rules import describe_rules
from referee._game.actions import Bid
from referee._game.records import Game
from referee._game.story import ToldMove, ToldRound, tell
from referee._game.words import (
    ONES_TURN_PLAIN,
    count_text,
    dice_text,
    finish_text,
    losses_text,
    percent,
)
from referee._llm.transcripts import reasoning
from referee._match.block import FaultReport
from referee._runs.diagnostics import with_line
from referee._text import aligned, isolated, printable, printable_lines


def narrate(
    number: int, game: Game, seat: int | None, faults: Mapping[int, FaultReport], run: Path | None
) -> Iterator[str]:
    """The game, a step at a time. With `seat`, only what that seat knew.

    A language model's reasoning is read from the `run` folder.
    """
    names = [printable(name) for name in game.players]
    rounds = list(tell(game))  # so that a bad log is refused before any of it is told
    said = reasoning(run, game)
    seated = ", ".join(f"{isolated(name)} (seat {place})" for place, name in enumerate(names))
    whose = "the bidder's seat" if seat is None else f"the seat of {names[seat]}"
    rules = describe_rules(game.rules, installed())
    yield f"Game {number}: {seated}; {rules} rules\nChances are from {whose}."
    padded, talk = aligned(names), game.rules.talk
    for index, told in enumerate(rounds, 1):
        title = f"Round {index}" + (" (palifico)" if told.before.palifico else "")
        cups = [
            f"  {padded[place]}  {dice_text(cup if seat in (None, place) else '?' * len(cup))}"
            for place, cup in enumerate(told.moves[0].cups)
            if cup
        ]
        yield "\n".join(["", click.style(title, bold=True), *cups, ""])
        bid = None
        for place, told_move in enumerate(told.moves):
            bid = told_move.move.bid or bid
            message = with_line(faults[index]) if index in faults else ""
            mover, thoughts = told_move.move.seat, ""
            if (index - 1, place) in said and seat in (None, mover):
                thoughts = "\n" + indent(printable_lines(said[index - 1, place]), "      | ", bool)
                if not (told_move.move.kind or talk):  # the note is only the reasoning's end
                    told_move = replace(told_move, note="")
            yield f"  {padded[mover]}  {_move(told_move, bid, seat, message, talk)}{thoughts}"
        reveal = seat is not None or game.rules.show
        yield "\n".join(f"  {line}".rstrip() for line in ending(told, names, reveal))
    yield "\n" + click.style(finish_text(names, game.ranks), bold=True)


def ending(told: ToldRound, names: Sequence[str], reveal: bool) -> list[str]:
    """The lines that close a round. `reveal` turns the cups up first."""
    lines = [""]
    summary = count_text(told)
    if told.record.count is not None:
        for name, cup, shown in zip(aligned(names), told.cups, told.shown, strict=True):
            if reveal and cup + shown:
                lines.append(f"{name}  {dice_text(sorted(cup + shown))}")
        summary += f" The highest true bid was {told.highest_true}."
    return [*lines, summary, *losses_text(told, names)]


def quoted(note: str) -> str:
    """A note, to go at the end of its move's line."""
    return f'  "{printable(note)}"' if note else ""


def _move(told: ToldMove, bid: Bid | None, seat: int | None, fault: str, talk: bool) -> str:
    move = told.move
    own = seat in (None, move.seat)
    note = quoted(told.note) if own or talk else ""
    if move.bid:
        return f"bids {move.bid!s:<5} {_odds(told, seat)}{ONES_TURN_PLAIN * told.ends_wild}{note}"
    if move.kind:
        why = f": {printable(told.note or fault)}" if own and (told.note or fault) else ""
        return click.style(f"FAULT ({move.kind})", fg="red") + why
    if move.face:
        rerolled = f" to {dice_text(move.cup)}" if own and move.cup else ""
        shows = f"shows a {move.face}{' and rerolls' if move.cup else ''}{rerolled}"
        return f"{shows}; {bid} is now {_odds(told, seat).lstrip()}{note}"
    return f"calls {move.type}{' out of turn' * (told.turn != move.seat)}{note}"


def _odds(told: ToldMove, seat: int | None) -> str:
    chance = f"{percent(told.chances[told.move.seat if seat is None else seat]):>4}"
    if seat is not None or told.true is None:
        return chance
    truth = click.style("true", fg="green") if told.true else click.style("false", fg="red")
    return f"{chance}  {truth}"
