"""A bot written against the third release: it listens to the table, and answers."""

from referee import LIAR


def act(view):
    heard = [move.note for move in view.moves if move.note]
    if view.bid and (not view.legal_bids or view.chance(view.bid) < 0.4):
        return LIAR, "I doubt it"
    return max(view.legal_bids, key=view.chance), f"heard {len(heard)}"
