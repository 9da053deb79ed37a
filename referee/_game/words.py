"""Rules, bids, positions and outcomes in the words that a player would use."""

import re
from collections.abc import Iterable, Iterator, Sequence

from referee._game.actions import CALZA, LIAR, Action, Bid
from referee._game.ladder import ones_rule, raise_rule
from referee._game.records import NOTE_LENGTH
from referee._game.rules import Rules, may_open_on_ones
from referee._game.story import ToldRound
from referee._game.view import View
from referee._text import counted, excerpt, isolated

ONES_TURN_PLAIN = "  (1s are no longer wild)"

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
    if view.rules.ones == "until_bid" and not view.ones_wild:
        parts.append("1s no longer wild")
    parts.append(f"after {history}" if bids else "opening the round")
    if talk := [move.note for move in view.moves if move.note]:
        parts.append(f'having last heard "{excerpt(talk[-1])}"')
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
    if any(move.ends_wild for move in told.moves) and bid.face != 1:
        wild = " (1s were bid, so are not wild)"
    if told.record.moves[-1].type == "calza":
        verdict = "exact" if found == bid.quantity else "not exact"
    else:
        verdict = "true" if found >= bid.quantity else "false"
    return f"The count of {bid.face}s is {found}{wild}, so {bid} is {verdict}."


def losses_text(told: ToldRound, names: Sequence[str]) -> list[str]:
    """Who lost or regained what and why, a sentence for each."""
    names = [*map(isolated, names)]
    if told.before.rules.loss == "shed":
        return list(_shedding(told, names))
    before, after = told.before, told.after
    sentences = []
    for seat, change in enumerate(told.record.change):
        name, held, why = names[seat], after.counts[seat], _reason(told, seat)
        dice = counted(abs(change), "die", "dice")
        if before.counts[seat] and not held:
            out = f"loses {dice} {why} and is out" if change else f"is out {why}"
            sentences.append(f"{name} {out}.")
        elif change and before.rules.points:
            verb = "takes" if change > 0 else "sheds"
            points = counted(abs(change), "point")
            sentences.append(f"{name} {verb} {points} {why} and has {after.points[seat]}.")
        elif change:
            verb = "regains" if change > 0 else "loses"
            sentences.append(f"{name} {verb} {dice} {why} and has {held}.")
    return sentences or ["The calza is right, but there is nothing to win back."]


def _shedding(told: ToldRound, names: Sequence[str]) -> Iterator[str]:
    """Under `loss: shed`, where a die is gladly parted with."""
    last, after = told.record.moves[-1], told.after
    if last.kind and told.before.rules.penalty == "forfeit":
        yield f"{names[last.seat]} is out for a fault."
        return
    exact = last.type == "calza" and told.record.change[last.seat] < 0
    for seat, lost in enumerate(told.before.losses(told.record)):
        if lost and not exact:
            dice = counted(after.counts[seat], "die", "dice")
            yield f"{names[seat]} loses the round {_reason(told, seat)} and keeps {dice}."
    why = " for a right calza" * exact
    shedders = [seat for seat, change in enumerate(told.record.change) if change]
    if crowd := len(shedders) > 2:
        yield "Everyone else puts a die aside."
    for seat in shedders:
        held, sheds = after.counts[seat], "" if crowd else f"puts a die aside{why} and "
        if not held:
            yield f"{names[seat]} {sheds}finishes in place {after.ranks[seat]}."
        elif not crowd:
            yield f"{names[seat]} {sheds}has {held}."


def _reason(told: ToldRound, seat: int) -> str:
    """Why the round changed what this seat holds."""
    last, found = told.record.moves[-1], told.record.count
    if found is None or told.bid is None:
        return "for a fault"
    surplus = found - told.bid.quantity
    if last.type == "calza":
        return "for a wrong calza" if surplus else "for a right calza"
    if told.before.rules.loss != "difference":
        return "for calling liar on a true bid" if seat == last.seat else "for a false bid"
    if surplus > 0:
        return f"for calling liar on a bid with {surplus} to spare"
    return f"for bidding {-surplus} too many" if surplus else "because the bid was exact"


def finish_text(names: Sequence[str], ranks: Sequence[int]) -> str:
    """Who won, and with three or more seats the whole order."""
    names = [*map(isolated, names)]
    winners = [name for name, rank in zip(names, ranks, strict=True) if rank == 1]
    *others, last = winners
    result = f"{', '.join(others)} and {last} tie." if others else f"{last} wins."
    if len(names) == 2:
        return result
    order = sorted(zip(ranks, names, strict=True), key=lambda placed: placed[0])
    return f"{result} Finishing order: {', '.join(f'{rank}. {name}' for rank, name in order)}."


def rules_text(rules: Rules) -> Iterator[str]:
    """The rules in force, for someone who has never played: a short paragraph for each."""
    yield (
        f"Each player starts with {counted(rules.dice, 'die', 'dice')}, with faces 1 to "
        f"{rules.sides}. Every round all dice are rolled, and you see only your own."
    )
    if rules.points:
        limit = counted(rules.points, "penalty point")
        yield f"The game ends when someone has {limit}. The fewest points wins."
    elif rules.loss == "shed":
        yield "The first player to have no dice wins, and the last player with dice is last."
    else:
        yield "A player with no dice is out. The last player with dice wins."
    face = min(4, rules.sides)
    yield (
        f"A bid of 3×{face} claims that at least three of all the dice in play, everyone's "
        f"together, show a {face}. A bid need not be true."
    )
    yield (
        "On your turn, raise the standing bid or call it a lie (liar). "
        f"To raise, {raise_rule(rules, False)}."
    )
    wild = "" if rules.ones == "plain" else " A wild 1 counts towards a bid on any other face."
    yield f"{ones_rule(rules, False)}.{wild}{opening_rule(rules)}"
    yield (
        "After a call of liar, the dice are counted. If the bid is met, the caller loses the "
        f"round, and otherwise the bidder does. {_loss_rule(rules)} {_opener_rule(rules)}"
    )
    if rules.calza != "none":
        yield _calza_rule(rules)
    if rules.palifico:
        unless = "" if rules.palifico_heads_up else ", unless only two players are left"
        yield (
            f"The first time that a player drops to one die, they open a palifico round{unless}; "
            f"{ones_rule(rules, True)}."
        )
    if rules.show:
        yield (
            "After each bid, the bidder puts one hidden die on the table for all to see, and "
            "rerolls the rest. Shown dice count like any others."
        )
    if rules.talk:
        yield (
            f"With any move you may say something, in up to {NOTE_LENGTH} characters. Every "
            "player hears it. What a player says need not be true, and binds nobody."
        )


def opening_rule(rules: Rules) -> str:
    """A sentence on opening with 1s, to follow another; empty where it goes without saying."""
    if rules.open_on_ones:
        return " A round may open with a bid on 1s."
    unsaid = rules.ones == "joker" or may_open_on_ones(rules)
    return "" if unsaid else " A round cannot open with a bid on 1s."


def _opener_rule(rules: Rules) -> str:
    first = " Players take turns to open a game's first round." if rules.first == "rotate" else ""
    if rules.opener == "next":
        return f"Whoever lost, the player after this round's opener opens the next round.{first}"
    return f"The {rules.opener} opens the next round.{first}"


def _loss_rule(rules: Rules) -> str:
    if rules.loss == "shed":
        return "Everyone but the loser puts one die aside, which is good for them."
    verb, unit = ("takes", "penalty point") if rules.points else ("gives up", "die")
    if rules.loss == "one":
        return f"The loser {verb} one {unit}."
    return (
        f"The loser {verb} one {unit} for each die by which the count differs from the bid, up to "
        f"the number of dice that they hold. If the bid is exact, everyone but the bidder {verb} "
        f"one {unit}."
    )


def _calza_rule(rules: Rules) -> str:
    offered = ", or when offered it after a bid" if rules.calza == "any" else ""
    if rules.loss == "shed":
        stakes = "you alone put a die aside; if wrong, everyone else does"
    elif rules.points:
        stakes = "you lose one penalty point, if you have any; if wrong, you take one"
    else:
        stakes = f"you win back a die, up to {rules.dice}; if wrong, you give one up"
    return (
        f"On your turn{offered}, you may call calza, which claims that the bid is exactly right "
        f"and ends the round. If right, {stakes}."
    )
