"""How much a best response wins from a bot, exactly or by sampling."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from itertools import product
from math import ceil, sqrt
from typing import Literal, NamedTuple

from msgspec import Struct

from referee._arena import Terms, open_arena
from referee._bots.entrant import Entrant
from referee._bots.fault import Fault
from referee._errors import RefereeError
from referee._jobs.solver.duel import Duel, History
from referee._jobs.solver.probed_bot import ProbedBot, describe
from referee._jobs.solver.response import CALL, FAULT, InfoSet, Losses, Mix, Response
from referee._llm.options import refuse_models
from referee._text import printable

MAX_BIDS = 36
_FIRST_LOOK = 32  # questions about an opening; half as many with each bid, down to two

Method = Literal["policy", "deterministic", "sampled"]


class Exploit(Struct, frozen=True):
    """What the best response wins a round. If sampled, `margin` bounds a 95% interval."""

    exploitability: float
    margin: float
    method: Method
    by_seat: list[float]  # the bot's seat
    losses: list[tuple[float, str]]  # the share of all rounds and the position, worst first
    faults: list[str]  # one for each position with a fault


class _Score(NamedTuple):
    value: float
    variance: float
    losses: Losses


def best_response(entrant: Entrant, terms: Terms, duel: Duel, samples: int) -> Exploit:
    """Find and score a best response in each seat, asking a random bot about `samples` times."""
    if len(duel.bids) > MAX_BIDS:
        raise RefereeError(
            f"this round is too large to exploit: it has {len(duel.bids)} bids, and the limit is "
            f"{MAX_BIDS}; use fewer dice or sides"
        )
    if duel.rules.talk:
        raise RefereeError(
            "a bot's talk can give its dice away, and a best response would have to weigh all "
            'that can be said; use rules with "talk: false"'
        )
    refuse_models([entrant], "exploit would call it thousands of times")
    methods, scores = [], []
    faults: dict[InfoSet, Fault] = {}
    with open_arena([entrant], terms) as arena:
        arena.require_all()
        for seat in (0, 1):
            with closing(ProbedBot(arena, entrant.name, duel, seat)) as bot:
                method, score = _study(bot, samples // 2)
            methods.append(method)
            scores.append(score)
            faults |= bot.faults
    # Rounded, so that equal shares keep their order on every machine.
    losses = sorted((scores[0].losses + scores[1].losses).items(), key=lambda p: -round(p[1], 12))
    return Exploit(
        # The true figure cannot be negative, though a sample of it can.
        exploitability=max(0.0, (scores[0].value + scores[1].value) / 2),
        margin=1.96 * sqrt(scores[0].variance + scores[1].variance) / 2,
        method="sampled" if "sampled" in methods else methods[0],
        by_seat=[score.value for score in scores],
        losses=[(float(share) / 2, _in_words(duel, *last, faults)) for last, share in losses],
        faults=[_in_words(duel, position, FAULT, faults) for position in faults],
    )


def _study(bot: ProbedBot, samples: int) -> tuple[Method, _Score]:
    if bot.has_policy:
        response = Response(bot.duel, bot.seat, lambda position, _: bot.policy(position))
        return "policy", _Score(response.value, 0, response.losses())

    response = _fit(bot, lambda position, _: max(2, _FIRST_LOOK >> len(position.history)))
    if not _has_varied(bot):
        # Real rounds also catch a bot that remembers its earlier moves.
        score = _play(bot, response, 0)
        if not _has_varied(bot):
            return "deterministic", score

    per_reach = samples / 2 / response.reach
    response = _fit(bot, lambda _, reach: ceil(reach * per_reach))
    # A response looks better than it is on the samples that chose it, so fresh ones score it.
    return "sampled", _play(bot, response, samples // 3)


def _has_varied(bot: ProbedBot) -> bool:
    return any(len(moves) > 1 for moves in bot.seen.values())


def _fit(bot: ProbedBot, wanted: Callable[[InfoSet, float], int]) -> Response:
    """The best response to all that the bot has done, once each position has `wanted` samples."""

    def sample(position: InfoSet, reach: float) -> Mix:
        moves = bot.seen[position]
        for _ in range(wanted(position, reach) - moves.total()):
            bot.move(position, bot.new_round())
        total = moves.total()
        return {move: seen / total for move, seen in moves.items()}

    return Response(bot.duel, bot.seat, sample)


def _play(bot: ProbedBot, response: Response, rounds: int) -> _Score:
    """Play about this many rounds, shared among the deals so that the dice add no noise."""
    chances = bot.duel.chances
    value = variance = 0.0
    losses: Losses = Counter()
    for (hand, p), (rival, q) in product(
        *map(enumerate, (chances[bot.seat], chances[1 - bot.seat]))
    ):
        deal = float(p * q)
        times = max(4, round(deal * rounds))
        lost = Counter(filter(None, (_round(bot, response, hand, rival) for _ in range(times))))
        losses.update({last: deal * seen / times for last, seen in lost.items()})
        rate = lost.total() / times
        value += deal * (2 * rate - 1)
        variance += deal**2 * 4 * rate * (1 - rate) / (times - 1)
    return _Score(value, variance, losses)


def _round(bot: ProbedBot, response: Response, hand: int, rival: int) -> tuple[InfoSet, int] | None:
    """Play one round. If the bot loses, return its last position and move."""
    rng = bot.new_round()
    history: History = (response.reply(rival, ()),) if bot.seat else ()
    true = bot.duel.called[bot.seat][:, hand, rival] > 0
    while True:
        position = InfoSet(bot.seat, hand, history)
        move = bot.move(position, rng)
        if move in (CALL, FAULT):
            return (position, move) if move == FAULT or true[history[-1]] else None
        reply = response.reply(rival, (*history, move))
        if reply == CALL:
            return None if true[move] else (position, move)
        history += (move, reply)


def _in_words(duel: Duel, position: InfoSet, move: int, faults: dict[InfoSet, Fault]) -> str:
    if move == FAULT:
        outcome = f"it faults ({faults[position].kind}): {printable(faults[position].message)}"
    elif move == CALL:
        outcome = "it calls liar, but the bid is true."
    else:
        outcome = f"it bids {duel.bids[move]} and is caught."
    return f"{describe(duel, position)}, {outcome}"
