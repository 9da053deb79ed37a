"""Why a bot wins or loses: what it did at the table, from the log."""

from collections import Counter, defaultdict

from msgspec import Struct, field

from referee._game.odds import count
from referee._game.records import BidMove, FaultMove, Game, LiarMove
from referee._game.replay import positions
from referee._game.rng import Rng
from referee._game.scoreboard import opening_scoreboard
from referee._ratings.deception import Deception
from referee._ratings.trend import Trends

_UNUSED = Rng()


class Style(Struct):
    """One entrant's counts. Under `points` rules, the dice lost are points.

    A bluff is a bid more likely false than true from the bidder's seat. A round is lost by a seat
    that loses something in it; `rounds` and `rounds_lost` are keyed by the dice that the seat held.
    """

    games: int = 0
    bids: int = 0
    bluffs: int = 0
    calls: int = 0
    calls_right: int = 0
    lost_bidding: int = 0
    lost_calling: int = 0
    lost_otherwise: int = 0  # by a fault, or as a bystander to an exact bid
    rounds: Counter[int] = field(default_factory=Counter)
    rounds_lost: Counter[int] = field(default_factory=Counter)


class Styles(defaultdict[str, Style]):
    """Styles by name, gathered a game at a time."""

    def __init__(self) -> None:
        super().__init__(Style)
        self.deception: defaultdict[str, Deception] = defaultdict(Deception)
        self.trends = Trends()  # filled by whoever knows each game's place in its match

    def add(self, game: Game) -> None:
        """Raises `Disagreement` if the game breaks the rules."""
        seated = [self[name] for name in game.players]
        deception = [self.deception[name] for name in game.players]
        for style in seated:
            style.games += 1
        before = opening_scoreboard(game.rules, len(seated))
        bidder, unbacked, block = -1, False, game.block
        for state, move in positions(game):
            if move and move.type in ("bid", "liar", "calza"):
                view = state.view(move.seat, _UNUSED)
                if view.bid and unbacked:
                    deception[bidder].uncalled.add(block, isinstance(move, BidMove))
                if view.bid and view.legal_bids:
                    calling = deception[move.seat].calling_at(view.chance(view.bid))
                    calling.add(block, isinstance(move, LiarMove))
            if isinstance(move, BidMove):
                bidder = move.seat
                seated[bidder].bids += 1
                seated[bidder].bluffs += view.chance(move.bid) < 0.5
                own = view.dice + view.shown[bidder]
                unbacked = not count([own], move.face, view.ones_wild)
                deception[bidder].unheld.add(block, move.face not in own)
                deception[bidder].unbacked.add(block, unbacked)
            if state.prompt is not None:
                continue
            round = state.rounds[-1]
            lost, held = before.losses(round), before.counts
            caller = round.moves[-1].seat
            if isinstance(round.moves[-1], FaultMove):
                bidder = caller = -1
            else:
                seated[caller].calls += 1
                seated[caller].calls_right += not lost[caller]
                deception[caller].calls_right.add(block, not lost[caller])
            for seat, style in enumerate(seated):
                if held[seat]:
                    style.rounds[held[seat]] += 1
                    style.rounds_lost[held[seat]] += lost[seat] > 0
                if seat == caller:
                    style.lost_calling += lost[seat]
                elif seat == bidder:
                    style.lost_bidding += lost[seat]
                else:
                    style.lost_otherwise += lost[seat]
            before = state.scoreboard
