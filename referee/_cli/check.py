"""`referee check`"""

import sys
from typing import Any

import click

from referee._cli import options
from referee._cli.exits import FAILED
from referee._cli.interpreter import fix_hash_seed
from referee._cli.output import echo_json
from referee._game.words import position_text
from referee._jobs.check import CheckResult
from referee._jobs.check_report import result_lines
from referee._league.checking import check_all, groups_to_check
from referee._text import counted, printable


@click.command()
@click.argument("bots", nargs=-1, required=True, type=click.Path(), metavar="BOT...")
@options.terms_option
@options.rules_option
@options.seats_option
@options.isolation_option
@options.limits_option
@options.install_option
@options.json_option
def command(bots: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Check each BOT: start-up, edge positions, timing and repeatability.

    BOT may also be a folder or archive of submissions, or a config. A config's rules, seats,
    isolation and limits then apply to every BOT.
    Exit status 1 if any check fails.

    \b
    Examples:
      referee check mybot.py --rules perudo --seats 3
      referee check 'node bot.js'
      referee check submissions --isolation sandbox
      referee check mybot --terms terms.yaml
    """
    groups = groups_to_check(bots, given := options.given(flags))
    for settings in groups:
        fix_hash_seed(settings.isolation, settings.entrants)
    total = sum(len(settings.entrants) for settings in groups)
    report: list[dict[str, Any]] = []
    for entrant, results in check_all(groups, "terms" in given, "isolation" in given):
        passed = all(result.passed for result in results)
        report.append({"name": entrant.name, "passed": passed, "checks": [*map(_json, results)]})
        if not as_json:
            shown = [result for result in results if total == 1 or not result.passed]
            lines = result_lines(shown, python=not entrant.bot.words)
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


def _json(result: CheckResult) -> dict[str, object]:
    return {
        "name": result.name,
        "passed": result.passed,
        "message": result.message,
        "position": position_text(result.view) if result.view else "",
        "remedy": result.remedy,
    }
