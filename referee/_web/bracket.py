"""The rounds of a knockout or a Swiss, as the `bracket` macro draws them."""

from collections.abc import Mapping, Sequence

from referee._formats.format import Pairing

Rounds = list[tuple[str, list[Pairing]]]

UNKNOWN = ""  # in place of a name that an earlier meeting has yet to decide
_PAIRINGS = 2000


def last_rounds(rounds: Mapping[str, list[Pairing]]) -> Rounds:
    """All the rounds, unless a long Swiss would swell the page."""
    titled = list(rounds.items())
    return titled[-(_PAIRINGS // len(titled[0][1])) :] if titled else []


def meetings(rounds: Mapping[str, Sequence[Pairing]]) -> list[Pairing]:
    """A knockout's meetings in the order in which they are revealed. A bye is no meeting."""
    return [pairing for pairings in rounds.values() for pairing in pairings if pairing.scores]


def revealed(rounds: Mapping[str, Sequence[Pairing]], count: int) -> Rounds:
    """A knockout with only the results of its first `count` meetings.

    The others have no score, winner or remark, and no name that a hidden result decides.
    """
    told, shown = meetings(rounds)[:count], []
    through: list[str | None] = []  # the winners of the round before, where they are known
    for title, pairings in rounds.items():
        drawn = []
        for place, pairing in enumerate(pairings):
            if not pairing.scores or pairing in told:
                drawn.append(pairing)
            elif through:
                names = (name or UNKNOWN for name in through[2 * place : 2 * place + 2])
                drawn.append(Pairing(tuple(names), (), None))
            else:
                drawn.append(Pairing(pairing.names, (), None))
        through = [pairing.winner for pairing in drawn]
        shown.append((title, drawn))
    return shown
