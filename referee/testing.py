"""For a bot's own tests: build a view or a round, or run the checks of `referee check`."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

from referee._config.entrants import entrants_for
from referee._config.keywords import TermsFile, as_terms
from referee._config.rules import as_rules
from referee._errors import RefereeError
from referee._game.actions import Bid, Call
from referee._game.ladder import ladder
from referee._game.records import BidMove, FaultKind, Round
from referee._game.rng import Rng
from referee._game.rules import SEATS, Rules
from referee._game.scoreboard import Scoreboard
from referee._game.state import CALZA_OFFER, SHOW, GameState
from referee._game.view import View, default_show
from referee._jobs.check_report import result_lines
from referee._jobs.rehearsal import check_entrants

__all__ = ["check_bot", "make_round", "make_view"]


def make_view(
    dice: Sequence[int],
    *,
    bid: Bid | tuple[int, int] | None = None,
    earlier: Sequence[Bid | tuple[int, int]] = (),
    counts: Sequence[int] | None = None,
    seat: int = 0,
    rules: Rules | str | Mapping[str, Any] = "standard",
    palifico: bool = False,
    shown: Sequence[Sequence[int]] | None = None,
    points: Sequence[int] | None = None,
    game: int = 0,
    round: int = 0,
    seed: int = 0,
) -> View:
    """Build the `View` of a seat that holds `dice` and must answer `bid`, or open if there is none.

    `earlier` lists the round's bids before `bid`. A bid may be a pair, `(quantity, face)`. `counts`
    is each seat's number of dice; without it there is one rival, with as many dice as this seat.
    `seed` seeds `view.rng`. The other keywords set the view's attributes of the same names.

    Raises `RefereeError` if the dice do not fit the counts or the rules, or a bid is illegal.
    """
    chosen = as_rules(rules)
    own_shown = len(shown[seat]) if shown and seat < len(shown) else 0
    held = tuple(counts) if counts else (len(dice) + own_shown,) * 2
    on_table = tuple(map(tuple, shown)) if shown else ((),) * len(held)
    if len(held) not in SEATS or not 0 <= seat < len(held) or len(on_table) != len(held):
        raise RefereeError(f"seat {seat} is not at a table with the counts {list(held)}")
    if held[seat] != len(dice) + own_shown or sum(count > 0 for count in held) < 2:
        raise RefereeError(f"the counts {list(held)} do not give seat {seat} its dice and a rival")
    if not all(die in range(1, chosen.sides + 1) for die in dice):
        raise RefereeError(f"{list(dice)} are not all faces from 1 to {chosen.sides}")
    if points and len(points) != len(held):
        raise RefereeError(f"{list(points)} are not the points of {len(held)} seats")
    bids = [b if isinstance(b, Bid) else Bid(*b) for b in (*earlier, *([bid] if bid else []))]
    rounds_ladder = ladder(chosen, sum(held), palifico)
    # The first bid need not be a legal opening, so that one can face 3×1 without a history.
    rung = rounds_ladder.opening
    for made in bids:
        first = rung.bid is None and made in rounds_ladder.bids
        rung = rounds_ladder.rung(made) if first else rung.climb(made)
    living = [place for place, count in enumerate(held) if count]
    bidders = [living[(living.index(seat) + n) % len(living)] for n in range(-len(bids), 0)]
    moves = tuple(BidMove(s, b.quantity, b.face) for s, b in zip(bidders, bids, strict=True))
    return View(
        rules=chosen,
        seat=seat,
        game=game,
        round=round,
        dice=tuple(sorted(dice)),
        counts=held,
        shown=on_table,
        points=tuple(points or (0,) * len(held)),
        palifico=palifico,
        moves=moves,
        bid=rung.bid,
        legal_bids=rung.legal_bids,
        legal_calls=rung.legal_calls,
        legal_actions=rung.legal_actions,
        rng=Rng(Rng(seed).getrandbits(31)),
    )


def make_round(
    dice: Sequence[Sequence[int]],
    moves: Sequence[Bid | tuple[int, int] | Call | FaultKind],
    *,
    opener: int = 0,
    rules: Rules | str | Mapping[str, Any] = "standard",
    palifico: bool = False,
    points: Sequence[int] | None = None,
) -> Round:
    """Build the `Round` that `on_round_end` would get, from each seat's `dice` and the `moves`.

    The seats move in turn, starting with `opener`. The last move is a call, or a kind of fault such
    as "timeout". Under `show`, each bidder shows the default die and the reroll changes nothing, so
    `dice` are also the dice revealed.

    Raises `RefereeError` if the dice do not fit the rules, a move is illegal, or the last move does
    not end the round.
    """
    chosen, cups = as_rules(rules), tuple(tuple(sorted(cup)) for cup in dice)
    counts = tuple(map(len, cups))
    if len(cups) not in SEATS or sum(map(bool, counts)) < 2:
        raise RefereeError(f"a round needs {SEATS[0]} to {SEATS[-1]} cups, two of them with dice")
    if not all(die in range(1, chosen.sides + 1) for cup in cups for die in cup):
        raise RefereeError(f"{list(dice)} are not all faces from 1 to {chosen.sides}")
    if max(counts) > chosen.dice:
        raise RefereeError(f"a cup holds at most {chosen.dice} dice under these rules")
    if opener not in range(len(cups)) or not counts[opener]:
        raise RefereeError(f"the opener must be a seat with dice, not {opener}")
    if points and len(points) != len(cups):
        raise RefereeError(f"{list(points)} are not the points of {len(cups)} seats")
    scoreboard = Scoreboard(chosen, counts, tuple(points or (0,) * len(cups)), opener, palifico)
    state = GameState(chosen, len(cups), scoreboard=scoreboard)
    state.deal(cups)
    for move in moves:
        if state.prompt is None:
            raise RefereeError(f"the round is over before the move {move}")
        _make_move(state, move)
    if state.prompt is not None:
        raise RefereeError("the moves must end with LIAR, CALZA or a kind of fault")
    return state.reveal()


def _make_move(state: GameState, move: Bid | tuple[int, int] | Call | FaultKind) -> None:
    if isinstance(move, str):
        if move not in (kinds := get_args(FaultKind)):
            raise RefereeError(f"{move!r} is no bid, LIAR, CALZA or fault ({', '.join(kinds)})")
        state.fault(move)
        return
    state.act(move if isinstance(move, Bid | Call) else Bid(*move))
    if state.prompt == SHOW:
        rest = list(state.cups[state.seat])
        rest.remove(face := default_show(state.view(state.seat, Rng())))
        state.show(face, tuple(rest))
    while state.prompt == CALZA_OFFER:
        state.answer_offer(False)


def check_bot(
    bot: object,
    *,
    rules: Rules | str | Mapping[str, Any] = "standard",
    seats: int = 2,
    terms: TermsFile | None = None,
) -> None:
    """Run the checks of `referee check`, and raise `AssertionError` with the report if one fails.

    `bot` is anything that `referee.play` takes. A bot given by name or path runs in its own
    process. A function, class or object runs in this one, where nothing can stop an endless loop.
    `terms` is the path of a contest's terms, and replaces `rules` and `seats`. An invalid argument
    raises `RefereeError`.
    """
    __tracebackhide__ = True
    if seats not in SEATS:
        raise RefereeError(f"seats must be from {SEATS[0]} to {SEATS[-1]}, not {seats}")
    if terms and (rules != "standard" or seats != 2):
        raise RefereeError("give either terms, or rules and seats")
    chosen = as_terms(terms) if terms else as_terms(None, rules, seats)
    entrants = entrants_for([bot], chosen.limits)
    [(entrant, results)] = check_entrants(entrants, chosen, rehearse=bool(terms))
    if not all(result.passed for result in results):
        lines = result_lines(results, python=not entrant.bot.words)
        raise AssertionError("\n".join(["the bot failed its checks:", *lines]))
