"""Bids, positions and outcomes in the words that a player would use."""

import re
from collections.abc import Iterable, Sequence

from referee._game.actions import CALZA, LIAR, Action, Bid
from referee._game.story import ToldRound
from referee._game.view import View
from referee._text import counted

_NUMBERS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
_VALUES = {"a": 1, "an": 1, "ace": 1, "deuce": 2} | {
    word: value for value, word in enumerate(_NUMBERS.split(), 1)
}
_CALLS = dict.fromkeys(("liar", "l", "lie", "dudo", "bluff", "call", "challenge"), LIAR) | (
    dict.fromkeys(("calza", "exact", "spot on"), CALZA)
)


def parse_action(text: str) -> Action | None:
    """What a person means by `3 4`, `3x4`, `three fours`, `liar` or `dudo`; None if nothing."""
    said = re.sub(r"['’]", "", text.lower()).strip(" \t\r\n.!")
    if said in _CALLS:
        return _CALLS[said]
    tokens = re.findall(r"[0-9]{1,9}s?|[a-z]+|[^\s,×*]", said)
    values = [_value(token) for token in tokens if token not in ("x", "bid", "i")]
    if len(values) == 2 and values[0] is not None and values[1] is not None:
        return Bid(values[0], values[1])
    return None


def _value(word: str) -> int | None:
    for stem in (word, word.removesuffix("s"), word.removesuffix("es"), word.replace("ies", "y")):
        if stem in _VALUES or (stem.isascii() and stem.isdigit()):
            return _VALUES.get(stem) or int(stem)
    return None


def dice_text(dice: Iterable[object]) -> str:
    return " ".join(map(str, dice)) or "none"


def percent(chance: float) -> str:
    """A chance that reads as 0% or 100% only when it is."""
    if 0 < chance < 0.005 or 0.995 <= chance < 1:
        return "<1%" if chance < 0.5 else ">99%"
    return f"{chance:.0%}"


def position_text(view: View) -> str:
    """What a seat is looking at, on one line."""
    bids = [str(move.bid) for move in view.moves if move.bid]
    history = ", ".join(["…"] * (len(bids) > 4) + bids[-4:])
    parts = [f"holding {dice_text(view.dice)}", f"{sum(view.counts)} dice in play"]
    if any(view.shown):
        parts.append(f"{dice_text(sorted(sum(view.shown, ())))} shown")
    if view.palifico:
        parts.append("palifico")
    parts.append(f"after {history}" if bids else "opening the round")
    if not view.legal_actions:
        parts.append("asked to show a die")
    elif view.legal_actions == (CALZA,):
        parts.append("offered calza")
    return ", ".join(parts)


def count_text(told: ToldRound) -> str:
    """What the reveal found."""
    found, bid = told.record.count, told.bid
    if found is None or bid is None:
        return "The round is void."
    wild = " (1s are wild)" if told.wild and bid.face != 1 else ""
    if told.record.moves[-1].type == "calza":
        verdict = "exact" if found == bid.quantity else "not exact"
    else:
        verdict = "true" if found >= bid.quantity else "false"
    return f"The count of {bid.face}s is {found}{wild}, so {bid} is {verdict}."


def losses_text(told: ToldRound, names: Sequence[str]) -> list[str]:
    """Who lost or regained what, a sentence for each."""
    before, after = told.before, told.after
    sentences = []
    for seat, change in enumerate(told.record.change):
        name, held = names[seat], after.counts[seat]
        if before.counts[seat] and not held:
            lost = f"loses {counted(-change, 'die', 'dice')} and " if change else ""
            sentences.append(f"{name} {lost}is out.")
        elif change and before.rules.points:
            verb = "takes" if change > 0 else "sheds"
            points = counted(abs(change), "point")
            sentences.append(f"{name} {verb} {points} and has {after.points[seat]}.")
        elif change:
            verb = "regains" if change > 0 else "loses"
            sentences.append(f"{name} {verb} {counted(abs(change), 'die', 'dice')} and has {held}.")
    return sentences or ["Nobody loses anything."]


def finish_text(names: Sequence[str], ranks: Sequence[int]) -> str:
    """Who won, and with three or more seats the whole order."""
    winners = [name for name, rank in zip(names, ranks, strict=True) if rank == 1]
    *others, last = winners
    result = f"{', '.join(others)} and {last} tie." if others else f"{last} wins."
    if len(names) == 2:
        return result
    order = sorted(zip(ranks, names, strict=True), key=lambda placed: placed[0])
    return f"{result} Finishing order: {', '.join(f'{rank}. {name}' for rank, name in order)}."
