"""Finding the move in a model's reply. Where it is in doubt, there is none."""

import re

from referee._errors import RefereeError
from referee._game.actions import LIAR, Answer, Bid, Call, IllegalMove
from referee._game.ladder import ladder
from referee._game.records import NOTE_LENGTH
from referee._game.state import CALZA_OFFER, SHOW
from referee._game.view import View
from referee._game.words import dice_text
from referee._llm.markup import plain_lines, without_thinking
from referee._llm.phrases import LABEL, Statement, clauses, mentioned, statement
from referee._llm.prompt import asked_in

_SAY = re.compile(r"^[ *_`>#-]*say[ *_`]*:(.*)", re.I | re.M)
_FIELD = re.compile(r"(?:- )?(?:my )?(?:final )?(?:move|action|decision):")
_MOVE_WORD = re.compile(r"\d|\b(?:liar|dudo|challeng|call|calza|rais|pass|declin)")
_CONTRAST = re.compile(
    r"\b(?:but|however|though|yet|instead|rather|better|except|wait|not today)\b"
)
_TAKEN_BACK = re.compile(
    r"(?:hmm,? |oh,? )?(?:(?:or|wait|actually|oops|correction|scratch|just kidding|never mind"
    r"|on second|on reflection|i changed?|i take|not really)\b|no(?:$|,| -| wait))"
)
_SECOND_THOUGHT = re.compile(
    r"\b(?:sorry|apologi|i meant?\b|edit:|typo|my mistake|hmm|make (?:that|it) \d|go with|switch)"
)


class Unreadable(RefereeError):
    """A reply that states no one move."""


def llm_answer(view: View, reply: str) -> Answer:
    """Read the move in a model's `reply`, as `act`, `on_calza_offer` or `on_show` would return it.

    Raises `RefereeError` if the reply has no clear move that is legal in `view`. Its message
    can be sent back to the model.
    """
    if not reply.strip():
        raise Unreadable("the reply was empty")
    if not (text := without_thinking(reply)).strip():
        raise Unreadable("the reply had nothing after its thinking")
    answer = _stated(view, clauses(plain_lines(_SAY.sub("", text))))
    _check(view, answer)
    return answer


def has_whole_answer(reply: str) -> bool:
    """Whether a reply that was cut off had finished its last answer line."""
    whole, _, unfinished = without_thinking(reply).rpartition("\n")
    if _has_label(unfinished) or not _has_label(whole):
        return False
    return not plain_lines(whole)[-1].endswith("answer:")


def said_aloud(reply: str) -> str:
    """The `Say:` line that stands next to the answer line. One elsewhere may be a draft."""
    lines = [line for line in without_thinking(reply).splitlines() if line.strip()]
    answers = [n for n, line in enumerate(lines) if _has_label(line) and not _SAY.match(line)]
    for line in reversed(lines[max(0, answers[-1] - 1) : answers[-1] + 2] if answers else []):
        if said := _SAY.match(line):
            return said[1].strip(' \t*_`"“”')[:NOTE_LENGTH]
    return ""


def _has_label(text: str) -> bool:
    return any(LABEL.match(clause) for clause in clauses(plain_lines(text)))


def _stated(view: View, said: list[str]) -> Answer:
    """The move on the last answer line or, without one, the only move that is committed to."""
    labels = [n for n, clause in enumerate(said) if LABEL.match(clause)]
    start = labels[-1] if labels else 0
    stated = {
        n: found
        for n, clause in enumerate(said[start:], start)
        if (found := statement(view, clause, alone=len(said) == 1))
    }
    if not stated:
        if labels:
            raise Unreadable("the reply's last answer line could not be read as one move")
        if _MOVE_WORD.search(" ".join(said)):
            raise Unreadable("the reply has no answer line, and its move could not be read")
        raise Unreadable("the reply does not end on a move in the form that was asked for")
    last = max(stated)
    move, firm, _ = stated[last]
    # A firm statement settles between the bare moves that were listed before it.
    moves = [each.move for each in stated.values() if each.firm or not firm]
    before = said[start - 1] if start and "final" not in said[start] else ""
    if LABEL.match(before) and (listed := statement(view, before)):
        moves.append(listed.move)
    if len(set(moves)) > 1:
        raise Unreadable("the reply states more than one move")
    if before == "or":
        raise Unreadable('the reply has "or" just before its answer line')
    after = said[last + 1 :]
    declared = min(stated) in labels or _FIELD.match(said[last])
    if _takes_back(after) or not (declared or _stands(view, stated[last], after, last == 0)):
        raise Unreadable("the reply goes on after its move; put the answer line last")
    return move


def _takes_back(after: list[str]) -> bool:
    """Whether the clauses after a move have second thoughts."""
    text = " ".join(after)
    if _MOVE_WORD.search(text) and _SECOND_THOUGHT.search(text):
        return True
    return any(_TAKEN_BACK.match(clause.removeprefix("but ")) for clause in after)


def _stands(view: View, stated: Statement, after: list[str], first: bool) -> bool:
    """Whether the clauses after a move that has no label leave it as the reply's move."""
    text = " ".join(after)
    if text and (stated.tentative or _CONTRAST.search(text)):
        return False
    if not (stated.firm or first):
        return not _MOVE_WORD.search(text)
    if stated.move == LIAR and re.search(r"\brais", text):
        return False
    return set(mentioned(view, text)) <= {stated.move, view.bid}


def _check(view: View, answer: Answer) -> None:
    asked = asked_in(view)
    if asked == SHOW:
        if answer not in view.dice:
            raise IllegalMove(f"cannot show a {answer}: the hidden dice are {dice_text(view.dice)}")
    elif asked == CALZA_OFFER:
        if not isinstance(answer, bool):
            raise IllegalMove("out of turn, a player can only call calza or pass")
    elif not isinstance(answer, Bid | Call):
        raise IllegalMove("the player on turn cannot pass")
    elif answer not in view.legal_actions:
        raise ladder(view.rules, sum(view.counts), view.palifico).rung(view.bid).refusal(answer)
