"""Finding the move in a model's reply. Where it is in doubt, there is none."""

import re

from referee._errors import RefereeError
from referee._game.actions import CALZA, LIAR, Answer, Bid, Call, IllegalMove
from referee._game.ladder import ladder
from referee._game.records import NOTE_LENGTH
from referee._game.state import CALZA_OFFER, SHOW
from referee._game.view import View
from referee._game.words import dice_text
from referee._llm.phrases import FIELD, LABEL, MENTION, MOVE, clauses, plain_lines, spoken
from referee._llm.prompt import asked_in

_SAY = re.compile(r"^[ *_`>#-]*say[ *_`]*:(.*)", re.I | re.M)
_HEDGE = re.compile(r"\?|\b(?:or|if|unless|maybe|next|last|wait|actually|instead)\b|\bno,")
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
    """The legal move that `reply` ends on, as `act`, `on_calza_offer` or `on_show` returns it.

    Raises `RefereeError`, with a reason that can be sent back to the model, if there is none.
    """
    lines = plain_lines(_SAY.sub("", spoken(reply)))
    if not lines:
        raise Unreadable("the reply was empty")
    answer = _stated(view, [clause for line in lines for clause in clauses(line)])
    _check(view, answer)
    return answer


def has_whole_answer(reply: str) -> bool:
    """Whether a reply that was cut off had finished its last answer line."""
    whole, _, unfinished = spoken(reply).rpartition("\n")
    if _has_label(unfinished) or not _has_label(whole):
        return False
    return not plain_lines(whole)[-1].endswith("answer:")


def said_aloud(reply: str) -> str:
    """The `Say:` line that stands next to the answer line. One elsewhere may be a draft."""
    lines = [line for line in spoken(reply).splitlines() if line.strip()]
    answers = [n for n, line in enumerate(lines) if _has_label(line) and not _SAY.match(line)]
    for line in reversed(lines[max(0, answers[-1] - 1) : answers[-1] + 2] if answers else []):
        if said := _SAY.match(line):
            return said[1].strip(' \t*_`"“”')[:NOTE_LENGTH]
    return ""


def _has_label(text: str) -> bool:
    return any(LABEL.match(clause) for line in plain_lines(text) for clause in clauses(line))


def _stated(view: View, said: list[str]) -> Answer:
    """The move on the last answer line or, without one, the only move that is committed to."""
    labels = [n for n, clause in enumerate(said) if LABEL.match(clause)]
    start = labels[-1] if labels else 0
    moves = {}
    for n, clause in enumerate(said[start:], start):
        move = _move(view, clause, alone=len(said) == 1)
        if move is not None:
            moves[n] = move
    if not moves:
        raise Unreadable("the reply does not end on a move")
    last = max(moves)
    declared = min(moves) in labels or FIELD.match(said[last])
    before = said[start - 1] if start and "final" not in said[start] else ""
    after = " ".join(said[last + 1 :])
    in_a_list = LABEL.match(before) and _move(view, before) not in (None, moves[last])
    if (
        len(set(moves.values())) > 1
        or in_a_list
        or before == "or"
        or any(_TAKEN_BACK.match(clause) for clause in said[last + 1 :])
        or (MENTION.search(after) and (not declared or _SECOND_THOUGHT.search(after)))
    ):
        raise Unreadable("the reply does not settle on one move")
    return moves[last]


def _move(view: View, clause: str, alone: bool = False) -> Answer | None:
    """The move that all of a clause states. Its reasons may follow it."""
    labelled = LABEL.match(clause)
    if not (found := MOVE.fullmatch(clause[labelled.end() :] if labelled else clause)):
        return None
    move, rest = _named(view, found), found["rest"] or ""
    called = re.search(r"(\d{1,9})(?: ?x ?| )(\d{1,9})", found["called"] or "")
    if called and Bid(int(called[1]), int(called[2])) != view.bid:
        return None
    # Among other words, "three 4s" may be what it holds, and "liar: risky" a heading.
    is_bare = not (found["lead"] or found["verb"] or found["shows"])
    is_vague = any(found[part] for part in ("face", "die", "yes", "no")) and not found["times"]
    if not labelled and is_bare and (is_vague or rest) and not alone:
        return None
    if re.match(r",? (?:because|since|as)\b", rest):
        return move
    if _HEDGE.search(rest) or (rest.startswith((",", ":", " to")) and not labelled):
        return None
    asides = (MOVE.fullmatch(aside.strip()) for aside in re.split(r"[,:;(]| - ", rest))
    others = {_named(view, aside) for aside in asides if aside} - {move, view.bid}
    return None if others else move


def _named(view: View, found: re.Match[str]) -> Answer | None:
    asked = asked_in(view)
    if asked == SHOW:
        return int(found["die"]) if found["die"] else None
    if found["face"]:
        return Bid(int(found["quantity"]) if found["quantity"].isdigit() else 1, int(found["face"]))
    if asked == CALZA_OFFER and (found["calza"] or found["yes"] or found["no"]):
        return not found["no"]
    calls: dict[str, Answer] = {"liar": LIAR, "bluff": LIAR, "calza": CALZA, "passes": False}
    return next((call for name, call in calls.items() if found[name]), None)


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
