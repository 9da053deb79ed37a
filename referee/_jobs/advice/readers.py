"""Which rivals read the entrant, and what gives it away.

An imitation calls by its own dice alone. A rival that has learnt what the entrant's bids mean does
better than that, and would answer a change in ways that no imitation shows.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from math import sqrt
from statistics import fmean

from referee._game.actions import LIAR, Bid
from referee._game.odds import count
from referee._game.view import View
from referee._jobs.advice.trial import Answer, StudiedRound, Turn

HOUSE_LEARNERS = ("champion", "master")

_SURE = 3.0  # standard errors
_TELLING = 0.012  # right calls a round beyond an imitation's; master makes 0.03 to 0.05
_PLAIN = 0.4  # of the way from what a blind bidder would show to always
_LEAST_ROOM = 0.25  # so that a habit which nearly any bidder would show counts for little


def readers(rounds: Sequence[StudiedRound]) -> set[str]:
    """The rivals that are known to learn, or whose calls show that they read the entrant.

    If they do so only when taken together, as when each has played few games, it is all of them.
    """
    met: defaultdict[str, list[StudiedRound]] = defaultdict(list)
    for round in rounds:
        for rival in filter(None, round.players):
            met[rival].append(round)
    found = {
        rival
        for rival, theirs in met.items()
        if rival.partition("@")[0] in HOUSE_LEARNERS or reads(theirs, [rival])
    }
    others = [round for round in rounds if found.isdisjoint(round.players)]
    return set(met) if reads(others, met.keys() - found) else found


def reads(rounds: Sequence[StudiedRound], rivals: Collection[str]) -> bool:
    """Whether these rivals tell the entrant's false bids from its true ones in like positions.

    This is the Mantel-Haenszel test, with a table for each rival and kind of position.
    """
    tables: defaultdict[Hashable, list[Answer]] = defaultdict(list)
    for answer in (a for round in rounds for a in round.answers if a.rival in rivals):
        tables[answer.rival, answer.position].append(answer)
    extra = variance = 0.0
    for table in tables.values():
        if (n := len(table)) > 1:
            calls, false = sum(a.called for a in table), sum(a.false for a in table)
            extra += sum(a.called and a.false for a in table) - calls * false / n
            variance += calls * false * (n - calls) * (n - false) / (n * n * (n - 1))
    return extra > max(_SURE * sqrt(variance), _TELLING * len(rounds))


def tells(rounds: Sequence[StudiedRound]) -> Iterator[str]:
    """A sentence for each habit from which a rival can learn the entrant's dice or its limit."""
    turns = [turn for round in rounds for turn in round.turns]
    bids = [(view, played) for view, played, _ in turns if isinstance(played, Bid)]
    for what, some in (
        ("openings", [(view, bid) for view, bid in bids if not view.bid]),
        ("raises", [(view, bid) for view, bid in bids if view.bid]),
    ):
        if some and (tell := _face_tell(what, some)):
            yield tell
    if limit := calling_limit(turns):
        yield f"{limit} A rival can learn which bids you will let pass."


def calling_limit(turns: Iterable[Turn]) -> str:
    """The chance up to which the entrant calls, if one accounts for nearly all of its choices."""
    choices = Counter(
        (view.chance(view.bid), played is LIAR)
        for view, played, _ in turns
        if view.bid and view.legal_bids
    )
    fitting, limit = max(
        (sum(n for (chance, called), n in choices.items() if (chance < limit) == called), limit)
        for limit in (step / 20 for step in range(1, 20))
    )
    # With few dice there are few chances, and any limit between two of them fits as well.
    calls = [chance for chance, called in choices if called and chance < limit]
    if fitting < 0.9 * choices.total() or not calls:
        return ""
    mostly = "" if fitting == choices.total() else "mostly "
    return f"You {mostly}call bids whose chance is up to {max(calls):.2f}."


def _face_tell(what: str, bids: list[tuple[View, Bid]]) -> str:
    """What the faces of these bids say of the cup, against faces that were picked blind."""
    found = []
    for meaning, faces_of in _FACES.items():
        marked = [(bid.face, faces_of(view), _open(view)) for view, bid in bids]
        rate = fmean(face in faces for face, faces, _ in marked)
        blind = fmean(len(faces & legal) / len(legal) for _, faces, legal in marked)
        text = f"{rate:.0%} of your {what} name {meaning}; by chance, {blind:.0%} would."
        found.append(((rate - blind) / max(1 - blind, _LEAST_ROOM), text))
    plainness, text = max(found)
    return text if plainness >= _PLAIN else ""


def _open(view: View) -> set[int]:
    return {bid.face for bid in view.legal_bids}


def _held(view: View) -> set[int]:
    return set(view.dice)


def _backed(view: View) -> set[int]:
    return {face for face in _open(view) if count([view.dice], face, view.ones_wild)}


def _best(view: View) -> set[int]:
    backing = {face: count([view.dice], face, view.ones_wild) for face in _open(view)}
    most = max(backing.values())
    return {face for face, dice in backing.items() if dice == most}


_FACES = {
    "the face that you hold most of": _best,
    "a face that you hold": _held,
    "a face that one of your dice counts for": _backed,
}
