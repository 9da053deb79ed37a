"""What a review learns from the results of one entrant's matches, and whether it is being read."""

from collections import Counter, defaultdict
from textwrap import fill

from referee._bots.entrant import Isolation
from referee._game.records import Game, faults_of
from referee._jobs.advice.advise import Advised
from referee._jobs.advice.proof import StoredBots, Table
from referee._jobs.advice.trial import Seated
from referee._ratings.trend import Trend, Trends
from referee._runs.log import Log
from referee._runs.matches import GamesInMatch
from referee._text import printable, table

_WITHOUT_MEMORY = {"random", "odds", "bluffer"}


class MatchesPlayed:
    """The results of the entrant or seat `whose`, gathered a game at a time."""

    def __init__(self, log: Log, whose: str) -> None:
        self.games = self.faulty_games = 0
        self.trends = Trends()
        self.trend = self.trends[whose]
        self._log, self._whose = log, whose
        self._in_match = GamesInMatch(log)
        self._against: defaultdict[str, Trend] = defaultdict(Trend)
        self._tables: list[Table] = []  # one for each match
        self._games_of: Counter[str] = Counter()

    def add(self, number: int, game: Game, seat: int) -> Seated:
        index, won = self._in_match.next(game.block, game.players), game.ranks[seat] == 1
        self.games += 1
        self.faulty_games += any(fault.seat == seat for fault in faults_of(game))
        self.trend.add(index, won)
        for rival in game.players[:seat] + game.players[seat + 1 :]:
            self._against[rival].add(index, won)
        self._games_of.update(game.players)
        if not index:
            self._tables.append(game.players)
        return Seated(number, game, seat, index)

    def stored_bots(self, isolation: Isolation | None) -> StoredBots | None:
        """The bots of these matches, if they are one entrant's and lie in a run's folder."""
        if not self._log.folder or self._whose not in self._games_of:
            return None
        return StoredBots(self._log.folder, self._whose, self._tables, self._games_of, isolation)

    def trend_text(self) -> str:
        """A table of the share won by game of the match, or nothing if the matches are too few."""
        if not (self.trend.is_telling and (columns := self.trends.columns())):
            return ""
        shares = [f"{won / games:.0%}" for won, games in map(self.trend.over, columns.values())]
        return table(["Game of the match", *columns], [["Won", *shares]], left=[0])

    def being_read(self, advised: Advised) -> str:
        """Whether rivals are reading the entrant, and what gives it away; or nothing."""
        name, signs = printable(self._whose), []
        if fall := self.trend.fall(self.faulty_games):
            if self._against.keys() <= _WITHOUT_MEMORY:
                cause = "Its rivals remember nothing, so look at what it keeps between games."
                return fill(f"{name} wins {fall}. {cause}", 92)
            signs.append(f"It wins {fall}.")
        else:
            falls = ((r, self._against[r].fall(self.faulty_games)) for r in advised.read_by)
            signs += [f"Against {printable(r)} it wins {fall}." for r, fall in falls if fall]
        if advised.read_by:
            rivals = printable(", ".join(advised.read_by))
            signs.append(f"The calls of {rivals} tell its false bids from its true ones.")
        if not signs:
            return ""
        tells = advised.tells or ["No one habit stands out. Try varying your bids with view.rng."]
        lines = (fill(tell, 92, initial_indent="  - ", subsequent_indent="    ") for tell in tells)
        said = fill(f"{name} is being read. {' '.join(signs)} What gives it away:", 92)
        return "\n".join([said, *lines])
