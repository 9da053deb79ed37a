"""`random`: the floor of the ladder."""

from referee import Bid, Call, View


def act(view: View) -> Bid | Call:
    """Picks uniformly among all legal actions."""
    return view.rng.choice(view.legal_actions)
