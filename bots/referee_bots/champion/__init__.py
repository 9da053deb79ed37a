"""`champion`: a solved book heads-up, and a network elsewhere.

- `book`: two players with at most five six-sided dice each (three under `ones: star` or `high`),
  `raises: quantity_first`, and no `show`. It ignores calza and `loss: difference`.
- `rival_model`: in such rounds, a best response once the rival has proved naive.
- `judgement`: every other round, and when to call calza.

Every decision comes from whole numbers, or from floating-point steps in a fixed order, so play does
not depend on the BLAS or its threads. scripts/champion rebuilds the book and the network.
"""

from referee import CALZA, LIAR, Bid, Call, Round, View
from referee_bots.champion.book import look_up, rival_of
from referee_bots.champion.judgement import Judgement, shipped
from referee_bots.champion.rival_model import RivalModel, best_response
from referee_bots.reading import Reputations


class Champion:
    """Plays near equilibrium from a book solved by CFR, and punishes rivals who prove naive."""

    def __init__(self) -> None:
        self._reputations = Reputations()
        self._models: dict[int, RivalModel] = {}
        self._this_round: View | None = None

    def policy(self, view: View) -> dict[Bid | Call, float]:
        """The chance of each action that `act` might take, given the match so far."""
        weights = self._weights(view)
        total = sum(weights.values())
        return {action: weight / total for action, weight in weights.items()}

    def act(self, view: View) -> Bid | Call:
        self._this_round = view
        left = view.rng.random()
        for action, chance in self.policy(view).items():  # noqa: B007 (the last takes any remainder)
            left -= chance
            if left < 0:
                break
        return action

    def on_calza_offer(self, view: View) -> bool:
        self._this_round = view
        return self._judge(view).worth.get(CALZA, 0) > 0.1

    def on_round_end(self, round: Round) -> None:
        view, self._this_round = self._this_round, None
        if view is None or round.count is None:
            return
        self._reputations.learn(round, view)
        if (rival := rival_of(view)) is not None and not view.palifico:
            self._models.setdefault(rival, RivalModel()).learn(round, view, rival)

    def _weights(self, view: View) -> dict[Bid | Call, int]:
        rival = rival_of(view)
        if rival is None:
            return self._judge(view).weights()
        # The book knows nothing of calza.
        if CALZA in view.legal_calls:
            worth = self._judge(view).worth
            if max(worth, key=worth.__getitem__) is CALZA:
                return {CALZA: 1}
        chance = view.chance(view.bid) if view.bid else None
        if chance == 0 or not view.legal_bids:
            return {LIAR: 1}
        said = [move.bid for move in view.moves if move.bid]
        if rival in self._models and (style := self._models[rival].style) and not view.palifico:
            return {best_response(view, rival, style, said): 1}
        book = look_up(view, view.dice, view.counts[rival], said, view.legal_bids)
        if view.bid is None:  # the rules may forbid its openings on 1s
            book = {bid: weight for bid, weight in book.items() if bid in view.legal_bids}
        if chance == 1:  # at its edge, the book may prefer even a lost call to a forgotten bid
            book.pop(LIAR, None)
        return book or self._judge(view).weights()

    def _judge(self, view: View) -> Judgement:
        return Judgement(view, self._reputations.rates(view), shipped())
