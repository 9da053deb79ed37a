"""What a grade is measured against: the scale's bots, and secret deals that everyone gets.

Each bot's grading games are an ordinary run in `grading/ID/`. The ID changes with anything that
could change those games, so a finished run is never played again and never out of date.
"""

import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee._bots.registry import Registry
from referee._config.read import Config
from referee._errors import RefereeError
from referee._jobs import tournament
from referee._league.members import file_stem
from referee._league.scale import scale_bot, users_key_file
from referee._league.season import Season
from referee._league.state import Member
from referee._league.versions import stored_entrants
from referee._match.seeds import derive
from referee._output import write_state

GRADING = "grading"
_SHARES = "shares.json"
_KEY_BYTES = 16


class Shares(Struct, frozen=True):
    """One bot's grading games. Each list is for one of the scale's bots, with an item a block.

    `won` counts games, a tie as a half. From three seats up, a game counts as the part of its
    rivals that the bot finished above.
    """

    games: list[list[int]]
    won: list[list[float]]
    faults: int

    @property
    def total(self) -> int:
        return sum(map(sum, self.games))

    @property
    def share(self) -> float:
        return sum(map(sum, self.won)) / self.total


class GradingRun(Struct, frozen=True):
    """One bot's grading games. It can be sent to another process and played there."""

    config: Config
    launch: tournament.Launch

    def play(self, registry: Registry) -> Shares:
        """Play the games that the run's folder lacks, and keep their `Shares` beside them."""
        settings = self.config.settings
        tally = tournament.run(self.config, self.launch, registry).tally
        games, won = [], []
        for table in (tuple(sorted(table)) for table in settings.listed_tables):
            results = tally.tables[table]
            halves = results.halves[table.index(settings.challengers[0])]
            games.append([*results.games])
            won.append([n / (2 * (settings.seats - 1)) for n in halves])
        shares = Shares(games, won, tally.faults[settings.challengers[0]].total())
        write_state(self.launch.folder / _SHARES, msgspec.json.encode(shares))
        return shares


class Yardstick:
    """The grading runs of a league whose config has `grades`.

    A deal depends only on the league's secret, the rival's name and the block's number. It does
    not depend on who is graded, on the format, or on what else has been handed in.
    """

    def __init__(self, season: Season) -> None:
        assert season.config.grading
        self.names, self.games = sorted(season.config.grading.scale), season.config.grading.games
        self._season, self._seed, settings = season, _secret(season), season.config.settings
        self._bots = {
            name: scale_bot(name, season.league, season.folder, season.registry)
            for name in self.names
        }
        terms = settings.rules, settings.seats, settings.games_per_match, settings.limits
        code = {name: bot.digest for name, bot in self._bots.items()}
        id = derive(self._seed, self.games, code, msgspec.to_builtins(terms)).hex()[:8]
        self._folder = season.folder / GRADING / id
        self._stems: dict[str, str] = {}
        for name in self._bots:
            self._stems[name] = file_stem(name, {stem.casefold() for stem in self._stems.values()})

    def folder_of(self, who: Member | str) -> Path:
        """Where the games of a member's current version are, or those of the scale's bot."""
        if isinstance(who, str):
            return self._folder / "scale" / self._stems[who]
        return self._folder / f"{who.stem}.v{who.current.number}"

    def shares_of(self, who: Member | str) -> Shares | None:
        """The result of those games, or None if they have not all been played."""
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode((self.folder_of(who) / _SHARES).read_bytes(), type=Shares)
        return None

    def unplayed(self, among: Iterable[Member | str]) -> list[Member | str]:
        """Those of these members, or names in the scale, that lack games."""
        return [who for who in among if not self.shares_of(who)]

    def run_of(self, who: Member | str) -> GradingRun:
        """The run in which it meets each of the scale's bots, who fills every other seat."""
        season, config = self._season, self._season.config
        if isinstance(who, str):
            graded = replace(self._bots[who].entrant, name=f"{who}@scale")
        else:
            (graded,) = stored_entrants(season.league, [who.label], season.folder)
        marks = ["", *(f"#{n}" for n in range(2, config.settings.seats))]
        rivals = [
            [replace(bot.entrant, name=name + mark) for mark in marks]
            for name, bot in self._bots.items()
        ]
        settings = replace(
            config.settings,
            seed=self._seed,
            format="round_robin",
            tables=None,
            anchor=None,
            scoring=(),
            duplicate=True,
            games=-(-self.games // len(rivals)),
            entrants=(graded, *(rival for copies in rivals for rival in copies)),
            challengers=(graded.name,),
            listed_tables=tuple((graded.name, *(r.name for r in copies)) for copies in rivals),
        )
        launch = replace(season.launch, folder=self.folder_of(who), resume=True)
        return GradingRun(Config(settings, config.name, config.private), launch)


def _secret(season: Season) -> int:
    """What the deals follow from: the config's seed if no bot can guess it, or else a kept key."""
    settings, labels = season.config.settings, (member.label for member in season.league.playing)
    if settings.seed is not None:
        playing = stored_entrants(season.league, labels, season.folder)
        with suppress(RefereeError):
            settings.terms.refuse_guessable(settings.seed, playing)
            return int.from_bytes(derive("grades", settings.seed))
    path = season.folder / GRADING / "key"
    key = _read_key(path) or _users_key()
    write_state(path, key.hex(), private=True)
    return int.from_bytes(key)


def _users_key() -> bytes:
    """A secret that is drawn once for this user, so that all their classes get the same deals."""
    key = _read_key(users_key_file()) or secrets.token_bytes(_KEY_BYTES)
    with suppress(RefereeError):  # with no home folder to keep it in, it serves this league alone
        write_state(users_key_file(), key.hex(), private=True)
    return key


def _read_key(path: Path) -> bytes:
    with suppress(OSError, ValueError):
        if len(key := bytes.fromhex(path.read_text("ascii"))) == _KEY_BYTES:
            return key
    return b""
