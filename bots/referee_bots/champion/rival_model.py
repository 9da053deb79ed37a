"""Spotting a naive rival heads-up, and playing the best response to them.

The book gives little away, but takes little too. Every reveal shows what the rival did with a known
hand; once a naive style explains that far better than the book does, it pays to leave the book.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from referee import LIAR, Bid, Call, Round, View
from referee_bots.champion.book import hands, look_up
from referee_bots.champion.habits import STYLES, Style
from referee_bots.champion.naive_rival import PARTS, RAISES, NaiveRival, naive_rival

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
    raises = [bid for bid in table.raises(view.bid) if view.bid or bid in view.legal_bids]
    return _lookahead(table, tuple(said), tuple(raises)).best(view.dice) if raises else LIAR


class _Lookahead:
    """What may follow the bids `said`, whatever the champion holds."""

    def __init__(self, table: NaiveRival, said: tuple[Bid, ...], raises: tuple[Bid, ...]) -> None:
        belief = table.prior
        for turn in range((len(said) - 1) % 2, len(said), 2):
            belief = belief * table.likelihood(said[turn - 1] if turn else None, said[turn])
            belief = np.ceil(belief / belief.max() * PARTS**2)
        self._table, self._said, self._raises, self._belief = table, said, raises, belief
        # Every bid that can come up: the champion's raise, the rival's, and the champion's last.
        self._ahead = ahead = table.ladder[
            table.ladder.index(raises[0]) : table.ladder.index(raises[-1]) + 2 * RAISES
        ]
        self._places = np.array([ahead.index(bid) for bid in raises])
        self._calls = np.array([table.chances(bid)[0] for bid in ahead])
        # A round that goes on past the champion's last raise counts as a toss-up.
        self._toss_ups = np.floor((PARTS - self._calls) / 2)
        # A row for each raise of the rival's after each of the champion's.
        replies = [table.chances(bid)[1:] for bid in raises]
        self._replies = belief * np.concatenate(replies)
        self._raise = np.repeat(range(len(raises)), [*map(len, replies)])
        steps = np.concatenate([np.arange(len(some)) for some in replies])
        here, onward = self._places[self._raise, None], np.arange(len(ahead))
        self._answered = here[:, 0] + 1 + steps
        self._in_reach = (onward > self._answered[:, None]) & (onward <= here + 2 * RAISES)

    def best(self, cup: tuple[int, ...]) -> Bid | Call:
        table, belief = self._table, self._belief
        true = table.truth(cup, self._ahead)
        if_called = self._calls * true
        raising = self._replies @ (if_called + self._toss_ups).T * self._in_reach
        calling = np.einsum("rh,rh->r", self._replies, (1 - true)[self._answered]) * PARTS
        later = np.bincount(
            self._raise, np.maximum(raising.max(axis=1), calling), len(self._raises)
        )
        wins = if_called[self._places] @ belief * PARTS + later
        if self._said and belief @ (1 - table.truth(cup, [self._said[-1]])[0]) * PARTS**2 >= max(
            wins
        ):
            return LIAR
        return self._raises[int(wins.argmax())]


_lookahead = lru_cache(maxsize=8)(_Lookahead)
