"""`master` as a judge of someone else's moves. The review knows nothing else of it."""

from referee import Bid, Call, Round, View
from referee_bots.master.analyst import Analyst, Situation
from referee_bots.master.arithmetic import Floats
from referee_bots.master.cups import Cups
from referee_bots.master.ladder import Said

_BOOK_ODDS = 20.0  # that a rival is a sound player, before the game shows otherwise


class _Onlooker(Analyst):
    """An analyst that makes no moves, and so has no strategy that a rival could see through."""

    def _our_tally(self, here: Situation, mine: Cups, said: Said) -> Floats:
        return mine.spread(mine.prior, here.ladder(said).wild)


class Judge:
    """Follows one seat through a game, and knows only the views and reveals that it is given."""

    def __init__(self) -> None:
        self._analyst = _Onlooker(_BOOK_ODDS)

    def winning_chances(self, view: View, including: Bid | Call) -> dict[Bid | Call, float]:
        """The chance of winning the game after each action worth weighing, and after one more."""
        return self._analyst.winning_chances(view, including)

    def chance_after_losing(self, view: View) -> float:
        """The chance of winning the game if this round costs the seat one die or point."""
        return Situation.of(view).stakes.chance(0)

    def learn(self, round: Round, view: View) -> None:
        """Take in the reveal of a round, in which the seat was handed `view`."""
        self._analyst.learn(round, Situation.of(view))
