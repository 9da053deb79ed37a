"""The faults in the games of `compare` and `tune`, and what they mean for the result."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from referee._bots.fault import last_words
from referee._errors import RefereeError
from referee._game.records import FaultKind
from referee._match.block import FaultReport, Played
from referee._text import counted, printable

MEND_THE_RIVAL = "Mend it, or name another bot in its place."

_FEWEST_GAMES = 10  # with a fault, before a bot is said to fault in every game
_NEARLY_ALL = 0.9
_FORGIVEN: dict[FaultKind, int] = {"timeout": 1}  # a busy machine can cause one


class FaultCounts:
    """Each entrant's faults in the blocks that have been added."""

    def __init__(self) -> None:
        self.kinds: defaultdict[str, Counter[FaultKind]] = defaultdict(Counter)
        self.faulty_games: Counter[str] = Counter()
        self._clean_games: Counter[str] = Counter()  # in which nobody at all made a fault
        self._first: dict[tuple[str, FaultKind], FaultReport] = {}

    def add(self, played: Played) -> None:
        for fault in played.faults:
            self.kinds[fault.entrant][fault.kind] += 1
            self._first.setdefault((fault.entrant, fault.kind), fault)
        self.faulty_games.update(name for name, _ in {(f.entrant, f.game) for f in played.faults})
        clean = played.outcomes.total() - len({fault.game for fault in played.faults})
        players, _ = next(iter(played.outcomes))
        self._clean_games.update(dict.fromkeys(players, clean))

    def new_kinds(self, new: str, old: str) -> Counter[FaultKind]:
        """The faults of `new` whose kind `old` has never made."""
        return Counter(
            {
                kind: times
                for kind, times in self.kinds[new].items()
                if not self.kinds[old][kind] and times > _FORGIVEN.get(kind, 0)
            }
        )

    def require_working(self, names: Iterable[str], remedy: str) -> None:
        """Raise `RefereeError` if one of these bots faults in nearly every game.

        A game that another bot's fault cut short says nothing about this one, and is left out.
        """
        for name in names:
            faulty, clean = self.faulty_games[name], self._clean_games[name]
            if faulty >= max(_FEWEST_GAMES, _NEARLY_ALL * (faulty + clean)):
                games = f"{faulty:,} of {faulty + clean:,}" if clean else f"all {faulty:,}"
                lines = [
                    f"{printable(name)} made a fault in {games} of its games, "
                    "so nothing can be measured against it.",
                    *self.first_fault(name),
                    remedy,
                ]
                raise RefereeError("\n".join(lines))

    def first_fault(self, name: str, rival: str = "") -> list[str]:
        """Lines that show the bot's first fault, if possible of a kind that `rival` never made."""
        kinds = (rival and self.new_kinds(name, rival)) or self.kinds[name]
        fault = self._first[name, next(iter(kinds))]
        return [
            printable(f"The first was {fault.kind}: {fault.message}"),
            *(f"    {line}" for line in last_words(fault.message, fault.detail)),
        ]

    def text(self, name: str) -> str:
        """`3 faults`, or `none`."""
        total = self.kinds[name].total()
        return counted(total, "fault") if total else "none"
