"""`run.json`: what was played, and whether a later config may carry it on."""

import json
import platform
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from referee._bots.entrant import Entrant, Isolation
from referee._bots.fault import Cause
from referee._bots.files import COPIES
from referee._bots.limits import Limits
from referee._bots.registry import DISTRIBUTION
from referee._errors import RefereeError, suggest
from referee._formats import FORMATS
from referee._llm.options import playing_options
from referee._ratings.tally import Tally
from referee._runs.log import RECORD
from referee._settings import Settings
from referee._text import excerpt, printable, size_text

_TIMES = ("move", "startup", "bank")
_FIXED = (
    "rules",
    "seats",
    "games_per_match",
    "format",
    "tables",
    "duplicate",
    "isolation",
    "limits",
)


class RecordedBot(Struct, frozen=True, omit_defaults=True):
    """`source` is the file, `module:attr` or command. `files` maps each of its files to a hash.

    `limits` and `isolation` are there if they differ from the run's.
    """

    name: str
    source: str
    options: dict[str, Any]
    files: dict[str, str]
    limits: Limits | None = None
    isolation: Isolation | None = None
    packages: dict[str, str] = {}
    submitted: bool = False


class LeftOut(Struct, frozen=True):
    name: str
    reason: str
    files: dict[str, str]
    cause: Cause = Cause.CRASH


class RunRecord(Struct, frozen=True, kw_only=True):
    format: int = 1
    seed: int
    config: dict[str, Any]
    bots: list[RecordedBot]
    left_out: list[LeftOut]
    versions: dict[str, str]

    @property
    def settings(self) -> Settings:
        """The settings, with entrants that are names alone."""
        entrants = [{"name": bot.name} for bot in self.bots]
        given: dict[str, Any] = {"seed": self.seed, "entrants": entrants}
        # The record has "process" for the default too. It was asked for if a submission got it.
        trusting = any(bot.submitted and not bot.isolation for bot in self.bots)
        if self.config.get("isolation") == "process" and not trusting:
            given["isolation"] = None
        return msgspec.convert(self.config | given, Settings)

    def own_terms(self) -> dict[str, str]:
        """How each entrant's limits and isolation differ from the run's, for those whose do."""
        usual, found = asdict(self.settings.limits), {}
        for bot in self.bots:
            terms = [
                f"{key} {value:g}s" if key in _TIMES else f"{key} {size_text(value)}"
                for key, value in (asdict(bot.limits) if bot.limits else {}).items()
                if value != usual[key]
            ]
            if bot.isolation and not (bot.submitted and bot.isolation == "sandbox"):
                terms.append(f"isolation {bot.isolation}")
            if terms:
                found[bot.name] = ", ".join(terms)
        return found


def make_record(settings: Settings, left_out: list[LeftOut]) -> RunRecord:
    config = msgspec.to_builtins(replace(settings, entrants=()))
    del config["entrants"]
    config["isolation"] = settings.isolation or "process"
    for key in ("listed_tables", "scoring", "salts", "public"):
        if not config[key]:
            del config[key]
    return RunRecord(
        seed=config.pop("seed"),
        config=config,
        bots=[_recorded(entrant, settings) for entrant in settings.entrants],
        left_out=left_out,
        versions={"referee": version(DISTRIBUTION), "python": platform.python_version()},
    )


def read_record(folder: Path) -> RunRecord:
    path = folder / RECORD
    try:
        record = msgspec.convert(json.loads(path.read_bytes()), RunRecord)
        if record.format != 1:
            raise ValueError(f"format {record.format} is unknown")
        if (format := record.settings.format) not in FORMATS:
            raise ValueError(f"its tournament format is unknown{suggest(format, FORMATS)}")
    except (OSError, ValueError, msgspec.ValidationError, RecursionError) as error:
        reason = excerpt(str(error), 200)
        raise RefereeError(f"{printable(str(path))}: cannot read the record: {reason}") from None
    return record


def check_resumable(old: RunRecord, new: RunRecord, folder: Path) -> None:
    """Raise if `new` is some other tournament than `old` carried on."""
    if reasons := list(_differences(old, new)):
        raise cannot_resume(folder, reasons)


def cannot_resume(folder: Path, reasons: list[str]) -> RefereeError:
    """The error for a config that differs from its run in these ways."""
    where = printable(str(folder))
    message = (
        f"{where} cannot be resumed with this config: {'; '.join(reasons)}\n"
        "Undo that, or start a new run. A changed bot can join the old one under a new name."
    )
    if (folder / COPIES).is_dir():
        message += (
            "\nTo finish the run as it began, from its own copies of the bots, run: "
            f"referee tournament {where} --resume"
        )
    return RefereeError(message)


def adds_games(old: RunRecord, new: RunRecord) -> bool:
    """Whether `new`, which carries `old` on, has games that `old` would never have played."""
    was, now = (FORMATS[r.settings.format](r.settings, Tally()) for r in (old, new))
    return now.expected_games() > was.expected_games()


def changed_settings(was: Settings, now: Settings, keys: Iterable[str]) -> Iterator[str]:
    """What each of these settings was, if it is something else now."""
    for key in keys:
        before, after = getattr(was, key), getattr(now, key)
        if key == "isolation":
            if _changes_limits(before, after):
                yield f"isolation was {before or 'not none'}"
        elif isinstance(before, Struct):
            changed = ((k, v) for k, v in asdict(before).items() if getattr(after, k) != v)
            yield from (f"{key}.{k} was {_shown(v)}" for k, v in changed)
        elif before != after:
            yield f"{key} was {_shown(before)}"


def _differences(old: RunRecord, new: RunRecord) -> Iterator[str]:
    """Each reason why `new` is not `old` carried on."""
    was, now = old.settings, new.settings
    if old.seed != new.seed:
        yield f"the seed was {old.seed}"
    yield from changed_settings(was, now, _FIXED)
    schedules = [FORMATS[s.format](s, Tally()) for s in (was, now)]
    if schedules[1].games_per_table < schedules[0].games_per_table:
        yield f"games was {was.games}, and can only be raised"
    elif (
        was.swiss_rounds != now.swiss_rounds
        and schedules[1].expected_games() < schedules[0].expected_games()
    ):
        yield "it had more rounds"
    bots = {bot.name: bot for bot in new.bots}
    newcomers = [bot for bot in new.bots if bot.name not in was.names]
    for bot in old.bots:
        if change := _change(bot, bots.get(bot.name), newcomers):
            yield f"{printable(bot.name)} {change}"
    if set(was.names) - set(now.names):
        return
    if [name for name in now.names if name in was.names] != was.names:
        yield "its entrants were in another order"
    elif reason := schedules[1].why_not_grown_from(was):
        yield reason


def _change(old: RecordedBot, new: RecordedBot | None, newcomers: list[RecordedBot]) -> str:
    if new is None:
        for bot in newcomers:
            if bot.name.rpartition("/")[2] in (old.name, old.source) and bot.files == old.files:
                return "now shares its name with a newcomer, which needs another"
        for bot in newcomers:
            if old.files and (bot.source, bot.files) == (old.source, old.files):
                return f'is now called {printable(bot.name)}; give it "name: {printable(old.name)}"'
        return "was an entrant, and is now missing or cannot start"
    if old.source != new.source:
        return f"was {excerpt(old.source)}"
    if old.options != new.options:
        return f"had the options {excerpt(_shown(old.options))}"
    if edited := [path for path, was in old.files.items() if new.files.get(path, was) != was]:
        return f"has been edited ({excerpt(', '.join(edited), 300)})"
    if old.limits != new.limits or _changes_limits(old.isolation, new.isolation):
        return "had other limits or another isolation"
    return "had other packages" if old.packages != new.packages else ""


def _changes_limits(before: Isolation | None, after: Isolation | None) -> bool:
    """Games under `process` and `sandbox` can be rated together. Under `none`, no limit holds."""
    return (before == "none") != (after == "none")


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _recorded(entrant: Entrant, settings: Settings) -> RecordedBot:
    assert entrant.snapshot
    level = entrant.level(settings.isolation)
    return RecordedBot(
        entrant.name,
        printable(entrant.snapshot.source),
        playing_options(entrant),
        entrant.snapshot.hashes,
        None if entrant.limits == settings.limits else entrant.limits,
        None if level == (settings.isolation or "process") else level,
        entrant.snapshot.pins or {},
        entrant.bot.submitted,
    )
