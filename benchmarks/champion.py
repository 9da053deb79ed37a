"""Tries to beat `champion` heads-up: python -m benchmarks.champion [--games N] [--match N]

Prints the share of games that it wins against the other house bots and against counter-strategies,
under each common setting of `ones`. Half of the games have `opener: winner`.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from math import factorial, prod
from statistics import fmean

from msgspec.structs import replace
from tabulate import tabulate

from referee import LIAR, Bid, Call, Round, Rules, View, play
from referee._game.ladder import ladder
from referee_bots.bluffer import Bluffer
from referee_bots.champion import Champion
from referee_bots.champion.book import hands
from referee_bots.counting import backing, cheapest_raises, ones_are_wild
from referee_bots.odds import Odds, by_the_odds
from referee_bots.reader import Reader

ONES = ("double", "plain", "wild", "joker")


def raises_least(view: View) -> Bid | Call:
    return LIAR if by_the_odds(view, 0.3) is LIAR else view.legal_bids[0]


def always_bluffs(view: View) -> Bid | Call:
    if by_the_odds(view, 0.3) is LIAR:
        return LIAR
    faces = [bid for bid in cheapest_raises(view.legal_bids) if bid.face != 1]
    return min(faces or view.legal_bids, key=lambda bid: view.dice.count(bid.face))


def first_bot(view: View) -> Bid | Call:
    if view.bid and (not view.legal_bids or view.chance(view.bid) < 0.4):
        return LIAR
    return max(view.legal_bids, key=view.chance)


def jumps_high(view: View) -> Bid | Call:
    likely = [bid for bid in view.legal_bids if view.chance(bid) > 0.5]
    return likely[-1] if likely else by_the_odds(view, 0.3)


def calls_at_once(view: View) -> Bid | Call:
    return LIAR if view.bid and view.chance(view.bid) < 1 else by_the_odds(view, 0)


class Insider:
    """Knows the champion's book, and so the exact chance of each hand given its bids."""

    def act(self, view: View) -> Bid | Call:
        rival, wild = 1 - view.seat, ones_are_wild(view)
        rungs = ladder(view.rules, sum(view.counts), view.palifico)
        book = Champion()

        def policy(hand: tuple[int, ...], turn: int, bid: Bid | None) -> dict[Bid | Call, float]:
            moves = view.moves[:turn]
            if bid and turn > len(view.moves):
                moves += rungs.rung(bid).moves[view.seat]
            legal = rungs.rung(bid).legal_bids
            theirs = replace(view, seat=rival, dice=hand, moves=moves, bid=bid, legal_bids=legal)
            return book.policy(theirs)

        belief = {}
        for hand in hands(view.counts[rival]):
            weight = 1 / prod(factorial(hand.count(face)) for face in set(hand))
            for turn, move in enumerate(view.moves):
                if move.seat == rival and move.bid and weight:
                    before = view.moves[turn - 1].bid if turn else None
                    weight *= policy(hand, turn, before).get(move.bid, 0)
            if weight:
                belief[hand] = weight
        if not belief:  # the champion has left its book
            return by_the_odds(view, 0.3)

        def true(bid: Bid, hand: tuple[int, ...]) -> bool:
            return backing(view.dice + hand, bid.face, wild) >= bid.quantity

        wins: dict[Bid | Call, float] = {}
        if view.bid:
            wins[LIAR] = sum(w * (not true(view.bid, hand)) for hand, w in belief.items())
        for bid in view.legal_bids[:12] if view.bid else view.legal_bids[:18]:
            # If the champion raises, the insider will call or, at best, have an even round.
            called, raised, caught = 0.0, dict[Bid, float](), dict[Bid, float]()
            for hand, weight in belief.items():
                for reply, chance in policy(hand, len(view.moves) + 1, bid).items():
                    if isinstance(reply, Bid):
                        raised[reply] = raised.get(reply, 0) + weight * chance
                        lie = weight * chance * (not true(reply, hand))
                        caught[reply] = caught.get(reply, 0) + lie
                    else:
                        called += weight * chance * true(bid, hand)
            wins[bid] = called + sum(max(caught[reply], 0.45 * raised[reply]) for reply in raised)
        return max(wins, key=wins.__getitem__)


class Hustler:
    """Plays naively until the champion should have left its book, then plays the book itself."""

    def __init__(self) -> None:
        self._rounds = 0

    def act(self, view: View) -> Bid | Call:
        return by_the_odds(view, 0.3) if self._rounds % 8 < 4 else Champion().act(view)

    def on_round_end(self, round: Round) -> None:
        self._rounds += 1


class Timed(Champion):
    moves = 0
    seconds = 0.0

    def act(self, view: View) -> Bid | Call:
        start = time.process_time()
        action = super().act(view)
        Timed.seconds += time.process_time() - start
        Timed.moves += 1
        return action


RIVALS: dict[str, Callable[[], object]] = {
    **{f"odds {t}": partial(Odds, t) for t in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8)},
    "bluffer": Bluffer,
    **{f"bluffer {b}": partial(Bluffer, b) for b in (0, 0.3, 0.5)},
    "reader": Reader,
    "first bot": lambda: first_bot,
    "raises least": lambda: raises_least,
    "always bluffs": lambda: always_bluffs,
    "jumps high": lambda: jumps_high,
    "calls at once": lambda: calls_at_once,
    "hustler": Hustler,
    "insider": Insider,
}


def share_won(rival: Callable[[], object], ones: str, games: int, games_per_match: int) -> float:
    """The champion's share of about `games` games, over both seats and both openers."""
    won = []
    matches = range(max(1, games // games_per_match // 4))
    for match, seat, opener in product(matches, (0, 1), ("loser", "winner")):
        bots = [rival()]
        bots.insert(seat, Timed())
        rules = Rules(ones=ones, opener=opener)  # type: ignore[arg-type]
        for game in range(games_per_match):
            seed = 2 * (match * games_per_match + game) + (opener == "winner")
            won.append(play(bots, rules=rules, seed=seed).ranks[seat] == 1)
    return fmean(won)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rivals", nargs="*", metavar="RIVAL", help=", ".join(RIVALS))
    parser.add_argument("--games", type=int, default=400, help="against each rival, for each rule")
    parser.add_argument("--match", type=int, default=10, help="games that the bots remember")
    parser.add_argument("--ones", action="append", choices=ONES)
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.rivals if name not in RIVALS]:
        parser.error(f"no rival {unknown[0]!r}; choose from {', '.join(RIVALS)}")
    settings = arguments.ones or ONES
    rows = [
        [name, *(share_won(RIVALS[name], o, arguments.games, arguments.match) for o in settings)]
        for name in arguments.rivals or RIVALS
    ]
    print(tabulate(rows, ["rival", *settings], tablefmt="github", floatfmt=".1%"))
    print(f"\n{1000 * Timed.seconds / Timed.moves:.2f} ms a move")


if __name__ == "__main__":
    main()
