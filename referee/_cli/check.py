"""`referee check`"""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from msgspec.structs import replace

from referee._bots.entrant import Entrant, Limits
from referee._bots.kinds import (
    BrokenBot,
    CommandBot,
)
from referee._bots.locate import MANIFEST, archive_bot, archive_stem
from referee._bots.registry import installed
from referee._cli import options
from referee._cli.exits import FAILED
from referee._cli.interpreter import fix_hash_seed
from referee._cli.output import echo_json
from referee._config.entrants import by_path, numbered, submissions
from referee._config.read import LEAGUE_KEYS, read_config
from referee._game.words import position_text
from referee._jobs.check import CheckResult, check_entrant
from referee._jobs.check_report import result_lines
from referee._settings import Settings
from referee._text import counted, printable
from referee._tournament.entry import lined_up
from referee._yaml import read_file


@click.command()
@click.argument("bots", nargs=-1, required=True, type=click.Path(), metavar="BOT...")
@options.rules_option
@options.seats_option
@options.isolation_option
@options.limits_option
@options.install_option
@options.json_option
@click.pass_context
def command(ctx: click.Context, /, bots: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Check each BOT: start-up, edge positions, timing and repeatability.

    BOT may also be a folder or archive of submissions, or a config, whose rules, seats, isolation
    and limits then apply to every BOT.
    Exit status 1 if any check fails.

    \b
    Examples:
      referee check mybot.py --rules perudo --seats 3
      referee check 'node bot.js'
      referee check submissions --isolation sandbox
    """
    given = {
        k: v for k, v in flags.items() if ctx.get_parameter_source(k) is not ParameterSource.DEFAULT
    }
    groups = [_settings(bot, flags["limits"]) for bot in bots]
    terms = next((s for s, bot in zip(groups, bots, strict=True) if _is_config(bot)), groups[0])
    groups = [
        replace(s if _is_config(bot) else replace(terms, entrants=s.entrants), **given)
        for s, bot in zip(groups, bots, strict=True)
    ]
    for settings in groups:
        fix_hash_seed(settings.isolation, settings.entrants)
    total = sum(len(settings.entrants) for settings in groups)
    report: list[dict[str, Any]] = []
    for entrant, results in (checked for settings in groups for checked in _checked(settings)):
        passed = all(result.passed for result in results)
        report.append({"name": entrant.name, "passed": passed, "checks": [*map(_json, results)]})
        if not as_json:
            shown = [result for result in results if total == 1 or not result.passed]
            lines = result_lines(shown, installed(), python=not isinstance(entrant.bot, CommandBot))
            click.echo(
                "\n".join([f"{printable(entrant.name)}: {'pass' if passed else 'FAIL'}", *lines])
            )
    failed = [printable(entry["name"]) for entry in report if not entry["passed"]]
    if as_json:
        echo_json({"bots": report})
    elif total > 1:
        names = f" Failed: {', '.join(failed)}." if failed else ""
        click.echo(f"\n{total - len(failed)} of {counted(total, 'bot')} passed.{names}")
    sys.exit(FAILED if failed else 0)


def _settings(argument: str, limits: Limits) -> Settings:
    path = Path(os.path.abspath(argument))
    if path.name == MANIFEST:
        argument = str(path.parent)
    elif _is_config(argument):
        return _config_settings(Path(argument))
    elif _is_class_folder(argument):
        entrants = submissions(path, "")
        taken = Counter(entrant.name for entrant in entrants)
        return Settings(entrants=tuple(by_path(e) if taken[e.name] > 1 else e for e in entrants))
    return Settings(entrants=tuple(options.entrants_from([argument], limits)))


def _is_config(argument: str) -> bool:
    path = Path(argument)
    is_yaml = path.suffix.lower() in (".yaml", ".yml") and path.name != MANIFEST
    return is_yaml and (os.path.exists(path) or " " not in argument)


def _config_settings(path: Path) -> Settings:
    if read_file(path, "the config").mapping().keys().isdisjoint(LEAGUE_KEYS):
        return read_config(path, installed()).settings
    from referee._league.config import read_league_config

    league = read_league_config(path, installed())
    names = numbered(upload.entrant.name for upload in league.uploads)
    entrants = (replace(u.entrant, name=n) for u, n in zip(league.uploads, names, strict=True))
    return replace(league.settings, entrants=tuple(entrants))


def _is_class_folder(argument: str) -> bool:
    if os.path.isfile(argument) and archive_stem(Path(argument)):
        bot = archive_bot(Path(argument).absolute())
        return isinstance(bot, BrokenBot) and "no bot.py" in bot.problem
    if not os.path.isdir(argument) or any(bot.name == argument for bot in installed().bots):
        return False
    one_bots = ("bot.py", MANIFEST, "tournament.yaml")  # the last is what `referee new` writes
    return not any(Path(argument, name).exists() for name in one_bots)


def _checked(s: Settings) -> Iterator[tuple[Entrant, list[CheckResult]]]:
    table = s.entrants, s.rules, s.seats, s.isolation, s.limits
    with lined_up(*table, install_requirements=s.install_requirements) as lineup:
        for entrant in s.entrants:
            yield entrant, check_entrant(lineup, entrant.name)


def _json(result: CheckResult) -> dict[str, object]:
    return {
        "name": result.name,
        "passed": result.passed,
        "message": result.message,
        "position": position_text(result.view) if result.view else "",
        "remedy": result.remedy,
    }
