"""Spotting a naive rival heads-up, and playing the best response to them.

The book gives little away, but takes little too. Every reveal shows what the rival did with a known
hand; once a naive style explains that far better than the book does, it pays to leave the book.
"""

from collections.abc import Sequence

import numpy as np

from referee import LIAR, Bid, Call, Round, View
from referee_bots.champion.book import hands, look_up
from referee_bots.champion.habits import STYLES, Style
from referee_bots.champion.naive_rival import PARTS, RAISES, naive_rival

_FIRST_ODDS = 0.5  # that the rival has a given style, against being a sound player
_CONVINCED = 4
_MOST_ODDS = 100  # either way, so that a change of style is noticed within a few moves
_CREDIT = 4  # how many rounds it may fall behind out of the book before it goes back for good


class RivalModel:
    """What a match has shown of one rival, in heads-up rounds."""

    def __init__(self) -> None:
        self._odds = dict.fromkeys(STYLES, _FIRST_ODDS)
        self._credit = _CREDIT

    @property
    def style(self) -> Style | None:
        """The style to respond to, or None to stay in the book."""
        likeliest = max(self._odds, key=self._odds.__getitem__)
        return likeliest if self._odds[likeliest] >= _CONVINCED and self._credit > 0 else None

    def learn(self, round: Round, view: View, rival: int) -> None:
        """Weigh the rival's moves in a round, given the champion's `view` from that round."""
        if self.style is not None:
            # The cap keeps a rival from banking credit now, to win a long run with it later.
            won = (round.change[view.seat] == 0) != (view.rules.loss == "shed")
            self._credit = min(self._credit + (1 if won else -1), 3 * _CREDIT)
        said: list[Bid] = []
        for move in round.moves:
            if move.seat == rival and move.type != "calza":
                self._weigh(view, round.dice[rival], said, move.bid or LIAR)
            if move.bid:
                said.append(move.bid)

    def _weigh(self, view: View, cup: tuple[int, ...], said: list[Bid], action: Bid | Call) -> None:
        standing, unseen = said[-1] if said else None, len(view.dice)
        naive = {}
        for style in STYLES:
            table = naive_rival(style, view.rules.ones, len(cup), unseen)
            naive[style] = table.likelihood(standing, action)[hands(len(cup))[cup]] / PARTS
        book = look_up(view, cup, unseen, said, table.legal(standing))
        likeliest = max(naive.values())
        by_book = book.get(action, 0) / sum(book.values()) if book else 1 / RAISES
        # Another sound player would not follow this very book.
        sound = 0.6 * by_book + 0.25 * likeliest + 0.15 / RAISES
        odds = {style: self._odds[style] * naive[style] / sound for style in STYLES}
        # Scaled together, so that the cap does not blur which style fits best.
        excess = max(1, max(odds.values()) / _MOST_ODDS)
        self._odds = {style: max(odds[style] / excess, 1 / _MOST_ODDS) for style in STYLES}


def best_response(view: View, rival: int, style: Style, said: Sequence[Bid]) -> Bid | Call:
    """The action that wins the round most often against `style`, looking three moves ahead."""
    table = naive_rival(style, view.rules.ones, view.counts[rival], len(view.dice))
    belief = table.prior
    for turn in range((len(said) - 1) % 2, len(said), 2):
        belief = belief * table.likelihood(said[turn - 1] if turn else None, said[turn])
        belief = np.ceil(belief / belief.max() * PARTS**2)

    raises = [bid for bid in table.raises(view.bid) if view.bid or bid in view.legal_bids]
    if not raises:
        return LIAR
    # Every bid that can come up: the champion's raise, the rival's, and the champion's last.
    ahead = table.ladder[
        table.ladder.index(raises[0]) : table.ladder.index(raises[-1]) + 2 * RAISES
    ]
    true = table.truth(view.dice, ahead)
    calls = np.array([table.chances(bid)[0] for bid in ahead])
    # A round that goes on past the champion's last raise counts as a toss-up.
    by_raising = calls * true + np.floor((PARTS - calls) / 2)
    by_calling = (1 - true) * PARTS

    wins: dict[Bid | Call, float] = {}
    if view.bid is not None:
        wins[LIAR] = belief @ (1 - table.truth(view.dice, [view.bid])[0]) * PARTS**2
    for bid in raises:
        here = ahead.index(bid)
        reached = belief * table.chances(bid)
        replies = reached[1:]
        raising = np.triu(replies @ by_raising[here + 1 : here + 1 + 2 * RAISES].T, 1)
        calling = (replies * by_calling[here + 1 : here + 1 + len(replies)]).sum(axis=1)
        best = np.maximum(raising.max(axis=1, initial=0), calling)
        wins[bid] = reached[0] @ true[here] * PARTS + best.sum()
    return max(wins, key=wins.__getitem__)
