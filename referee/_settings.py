"""A tournament's settings, as a config resolves to and as `run.json` records them."""

from msgspec import Struct

from referee._bots.entrant import Entrant, Isolation
from referee._bots.limits import Limits
from referee._bots.terms import Terms
from referee._game.rules import Rules


class Settings(Struct, frozen=True, kw_only=True):
    """`challengers` are the names of those who meet the field in a gauntlet."""

    rules: Rules = Rules()
    seed: int | None = None
    seats: int = 2
    games: int = 200
    games_per_match: int = 10
    format: str = "round_robin"
    swiss_rounds: int | None = None
    tables: int | None = None
    duplicate: bool = True
    isolation: Isolation | None = None  # unless the user gave one
    limits: Limits = Limits()
    scoring: tuple[float, ...] = ()  # points by place
    anchor: str | None = None
    install_requirements: bool = False
    public: bool = False  # its pages are for anyone, so they show no note or fault message
    entrants: tuple[Entrant, ...]
    challengers: tuple[str, ...] = ()
    listed_tables: tuple[tuple[str, ...], ...] = ()  # in a league's run, the only tables played
    salts: dict[str, str] = {}  # of submissions that must not meet the seed's usual deals

    @property
    def terms(self) -> Terms:
        return Terms(*(getattr(self, key) for key in Terms.__struct_fields__))

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]
