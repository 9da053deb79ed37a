"""`referee list`"""

from collections import Counter

import click

from referee._bots.registry import Registry
from referee._cli.options import json_option
from referee._cli.output import echo_json
from referee._config.rules import changes_from
from referee._game.rules import Rules
from referee._text import table


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show the installed bots, rule presets and plugins, and the package that each came from.

    \b
    Example:
      referee list
    """
    registry = Registry()
    bots = [{"name": b.name, "package": b.package, "bot": b.value} for b in registry.bots]
    if as_json:
        presets = [
            {"name": p.name, "package": p.package, "rules": p.value} for p in registry.presets
        ]
        echo_json({"bots": bots, "presets": presets, "plugins": registry.plugins})
        return
    offered = Counter(name for name, _ in {(bot.name, bot.value) for bot in registry.bots})
    sections = {
        ("Bot", "Package", "Code"): [
            [bot.name, bot.package, bot.value + ("  (name clash)" if offered[bot.name] > 1 else "")]
            for bot in registry.bots
        ],
        ("Preset", "Package", "Differs from standard by"): [
            [preset.name, preset.package, ", ".join(changes_from(Rules(), preset.value))]
            for preset in registry.presets
        ],
        ("Plugin", "Package", "State"): [
            [plugin.name, plugin.package, f"broken: {plugin.error}" if plugin.error else "loaded"]
            for plugin in registry.plugins
        ],
    }
    click.echo("\n\n".join(table(columns, rows, [0, 1, 2]) for columns, rows in sections.items()))
