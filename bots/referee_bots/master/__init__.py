"""`master`: learns each rival, and searches for the best answer.

It keeps a belief over each rival's cup, from a `model` of that rival's moves. The model starts from
a prior fitted to 40 bots, and forgets faster when the moves stop fitting it. The search depends on
the round:

- two players: `model_search`, or `book_search` if the rival's moves match `champion`'s book;
- three or more: `crowd`;
- two players under `show`, where rerolls leave no secrets: `show_search`, from an exact solution.
  Larger rounds get a search of one answer.

A best answer to a model can itself be exploited, so `rival` also weighs whether the rival calls as
if it knew our strategy. While that is likely, `master` plays from the book, and the more clear
mistakes the rival makes, the further it moves to the search's choice. In rounds that the book lacks
it only mixes the actions that score best.

`python -m scripts.master.population` rebuilds the prior, in about a CPU-minute.
"""

from referee import Bid, Call, Round, View
from referee_bots.master.analyst import Analyst, Situation


class Master:
    """Learns how each rival plays, and leaves equilibrium as far as the evidence allows."""

    def __init__(self) -> None:
        self._analyst = Analyst()
        self._this_round: View | None = None

    def policy(self, view: View) -> dict[Bid | Call, float]:
        """The chance of each action that `act` might take, given the match so far."""
        return self._analyst.policy(view)

    def act(self, view: View) -> Bid | Call:
        self._this_round = view
        chances = self.policy(view)
        return view.rng.choices(list(chances), list(chances.values()))[0]

    def on_calza_offer(self, view: View) -> bool:
        self._this_round = view
        return self._analyst.calza_pays(view)

    def on_show(self, view: View) -> int:
        return self._analyst.die_to_show(view)

    def on_round_end(self, round: Round) -> None:
        view, self._this_round = self._this_round, None
        if view is not None:
            self._analyst.learn(round, Situation.of(view))
