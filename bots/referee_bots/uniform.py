"""`random`: the floor of the ladder."""

from referee import Bid, Call, View


def act(view: View) -> Bid | Call:
    """Picks uniformly among all legal actions."""
    return view.rng.choice(view.legal_actions)


def policy(view: View) -> dict[Bid | Call, float]:
    """The chance of each action, so that `referee exploit` is exact."""
    return dict.fromkeys(view.legal_actions, 1 / len(view.legal_actions))
