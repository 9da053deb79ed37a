"""A person who plays by typing."""

import shutil
import sys
from collections.abc import Callable, Sequence

import click

from referee._cli.narration import ending, quoted
from referee._game.actions import CALZA, Action, Bid
from referee._game.ladder import ladder, ones_rule, raise_rule
from referee._game.records import NOTE_LENGTH, Move, Round
from referee._game.rules import ones_are_wild
from referee._game.story import chance_exact, chance_if_bid
from referee._game.view import View, default_show
from referee._game.words import ONES_TURN_PLAIN, dice_text, parse_action, percent, rules_text
from referee._human_session import HumanSession, PersonSeat, addressed
from referee._text import aligned, excerpt, isolated, table

_HELP = """\
  3 4, 3x4, three fours   bid that at least three dice on the table are 4s
  liar, dudo              say that the last bid is false{calza}{talk}
  odds                    the chance of the lowest legal bid on each face
  odds 3 4                the chance of one bid
  rules                   how to play
  quit                    leave; an unfinished game is not logged"""
_CALZA_HELP = "\n  calza                   say that the last bid is exact"
_TALK_HELP = "\n  say trust me            say this to the table with your next move"


class Left(Exception):
    """The person has quit, or their input has ended."""


def ask(prompt: str) -> str:
    return _typed(prompt).lower()


def _typed(prompt: str) -> str:
    click.echo(prompt, nl=False)
    line = ""
    try:
        if sys.stdin:  # None when it was closed before we started
            line = sys.stdin.buffer.readline().decode(sys.stdin.encoding, errors="replace")
    finally:
        if not (line and sys.stdin.isatty()):  # nobody's Enter has ended the line
            click.echo(excerpt(line.strip()))
    if not line or line.strip().lower() in ("q", "quit", "exit"):
        raise Left
    return line.strip()


def confirm(
    question: str, default: bool, yes: Sequence[str] = (), ask: Callable[[str], str] = ask
) -> bool:
    while said := ask(f"{question} [{'Y/n' if default else 'y/N'}] "):
        if said in ("y", "yes", "n", "no", *yes):
            return said not in ("n", "no")
        click.echo("  Answer y or n.")
    return default


class TerminalSeat(PersonSeat):
    """Tells the table as the person's seat sees it, and asks until the answer is legal."""

    def __init__(self, session: HumanSession) -> None:
        super().__init__(session)
        self._names = aligned(session.names)
        self._unsaid = ""  # a line that was typed before a pass

    def begin_game(self) -> None:
        self._round = 1
        self._told: int | None = None  # how many of the round's moves, once its title has been

    def wait_for(self, seat: int) -> None:
        self._catch_up(self._session.view())

    def act(self, view: View) -> Action:
        self._begin_turn(view)
        if view.rules.show and view.bid:
            click.echo(f"  {view.bid} is now {percent(view.chance(view.bid))} likely.")
        while True:
            said = self._ask(f"{self._hand(view)} Your {'move' if view.bid else 'opening bid'}> ")
            if (action := parse_action(said)) is None:
                click.echo(self._advice(said, view))
            elif action in view.legal_actions:
                return action
            else:
                rung = ladder(view.rules, sum(view.counts), view.palifico).rung(view.bid)
                click.echo(_paragraph(f"Not allowed: {rung.refusal(action)}."))

    def calza_offer(self, view: View) -> bool:
        self._begin_turn(view)
        assert view.bid
        exact = percent(chance_exact(view, view.bid))
        question = f"{self._hand(view)} Calza? {view.bid} is exact with chance {exact}"
        accepted = confirm(question, False, ("calza", "exact"), self._ask)
        if self.note and not accepted:
            self._unsaid = self.note
            click.echo("  Passing is no move, so you will say that with your next one.")
        return accepted

    def show(self, view: View) -> int:
        self._begin_turn(view)
        usual = default_show(view)
        while True:
            question = f"{self._hand(view)} Show which die? Enter for a {usual}> "
            said = self._ask(question) or str(usual)
            if said in map(str, view.dice):
                return int(said)
            click.echo(f"  Type the face of a die in your cup: {dice_text(view.dice)}.")

    def round_end(self, round: Round) -> None:
        told = self._session.last_round()
        self._title(told.before.palifico, told.before.counts, told.before.points)
        for move, told_move in list(zip(round.moves, told.moves, strict=True))[self._told :]:
            self._tell(move, told_move.chances[0] if told_move.chances else 0)
        for line in ending(told, self._session.names, reveal=True):
            click.echo(f"  {addressed(line)}".rstrip())
        self._round, self._told = self._round + 1, None

    def plays_again(self) -> bool:
        click.secho(f"\n{self._session.finish()}", bold=True)
        return confirm("Play again?", True)

    def _begin_turn(self, view: View) -> None:
        self.note, self._unsaid = self._unsaid, ""
        self._catch_up(view)

    def _ask(self, prompt: str) -> str:
        """The person's answer. What they `say` before it becomes the note of their move."""
        while True:
            line = _typed(prompt)
            word, _, words = line.partition(" ")
            if word.lower() != "say":
                return line.lower()
            if not self._session.rules.talk:
                click.echo("  These rules have no table talk; it needs --rules '{talk: true}'.")
            elif len(words := words.strip()) > NOTE_LENGTH:
                click.echo(f"  That is {len(words)} characters, and the limit is {NOTE_LENGTH}.")
            else:
                self.note = words
                click.echo(f"  You will say {'that' if words else 'nothing'} with your move.")

    def _catch_up(self, view: View) -> None:
        self._title(view.palifico, view.counts, view.points)
        moves = list(zip(view.moves, self._session.chances(view), strict=True))
        for move, chance in moves[self._told :]:
            self._tell(move, chance or 0)
        self._told = len(view.moves)

    def _title(self, palifico: bool, counts: Sequence[int], points: Sequence[int]) -> None:
        if self._told is not None:
            return
        rules = self._session.rules
        self._wild = ones_are_wild(rules, palifico)
        seats = zip(self._session.names, counts, points if rules.points else counts, strict=True)
        scores = ", ".join(f"{isolated(name)} {score}" for name, held, score in seats if held)
        title = click.style(f"Round {self._round}", bold=True)
        kind = "Points" if rules.points else "Held"
        click.echo(f"\n{title}: {sum(counts)} dice in play. {kind}: {scores}.")
        if rules.talk and self._round == 1:
            click.echo('  To talk, type "say" and your words, and then your move.')
        if palifico:
            click.echo(f"  Palifico! Remember that {ones_rule(rules, True)}.")

    def _tell(self, move: Move, chance: float) -> None:
        s = "s" if move.seat else ""
        if move.bid:
            text = f"{f'bid{s}':<4} {move.bid!s:<5} {percent(chance):>4} likely"
            if self._wild and not ones_are_wild(self._session.rules, False, [move]):
                text, self._wild = text + ONES_TURN_PLAIN, False
        elif move.kind:
            text = f"FAULT ({move.kind})"
        else:
            text = f"show{s} a {move.face}" if move.face else f"call{s} {move.type}"
        click.echo(f"  {self._names[move.seat]}  {text}{quoted(move.note)}")

    def _hand(self, view: View) -> str:
        shown = sorted(sum(view.shown, ()))
        cup = click.style(dice_text(view.dice), bold=True)
        return f"[{cup}{f' | shown: {dice_text(shown)}' if shown else ''}]"

    def _advice(self, said: str, view: View) -> str:
        if said in ("help", "h", "?"):
            calza, talk = _CALZA_HELP * (view.rules.calza != "none"), _TALK_HELP * view.rules.talk
            commands = _HELP.format(calza=calza, talk=talk)
            raising = raise_rule(view.rules, view.palifico)
            ones = ones_rule(view.rules, view.palifico)
            return f"{commands}\n{_paragraph(f'To raise, {raising}; {ones}.')}"
        if said == "rules":
            return "\n".join(map(_paragraph, rules_text(view.rules)))
        if said == "odds":
            return _odds(view)
        if said.startswith("odds") and isinstance(bid := parse_action(said[4:]), Bid):
            legal = "" if bid in view.legal_bids else ", but is not legal now"
            chance = view.chance(bid) if legal else chance_if_bid(view, bid)
            return f"  {bid} is true with chance {percent(chance)}{legal or _after_reroll(view)}."
        examples = [f"{b.quantity} {b.face}" for b in view.legal_bids[:1]]
        choices = ", ".join([*examples, *map(str, view.legal_calls), "odds"])
        return f"  That is not a move. Try {choices} or help."


def _paragraph(text: str) -> str:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    return click.wrap_text(text, width, "  ", "  ")


def _after_reroll(view: View) -> str:
    return " once you show and reroll" if view.rules.show and view.dice else ""


def _odds(view: View) -> str:
    lowest = {bid.face: bid for bid in reversed(view.legal_bids)}
    rows = [[bid, percent(chance_if_bid(view, bid))] for _, bid in sorted(lowest.items())]
    lines = (
        table(["Lowest bid", f"Chance{_after_reroll(view)}"], rows, left=[0]).splitlines()
        if rows
        else []
    )
    if view.bid:
        lines.append(f"{view.bid} is false with chance {percent(1 - view.chance(view.bid))}.")
        if CALZA in view.legal_calls:
            lines.append(f"It is exact with chance {percent(chance_exact(view, view.bid))}.")
    return "\n".join(f"  {line}" for line in lines)
