"""`referee new`"""

import click

from referee._cli.options import terms_option
from referee._config.keywords import as_terms
from referee._config.terms import TERMS
from referee._jobs.new import LANGUAGES, new_bot


@click.command()
@click.argument("name")
@click.option("--lang", type=click.Choice(LANGUAGES), default="python", show_default=True)
@terms_option
def command(name: str, lang: str, terms: str | None) -> None:
    """Write a working bot and a config into the new folder NAME.

    A Python bot comes as a package that registers NAME when installed, with a test. A bot in
    another language comes with a description of the protocol.

    \b
    Examples:
      referee new mybot
      referee new speedy --lang c
    """
    chosen = as_terms(terms) if terms else None
    written, bot = new_bot(name, lang, chosen)
    under = f" --terms {name}/{TERMS}" if chosen else ""
    field = " --field odds" * (chosen.seats - 1) if chosen and chosen.seats > 2 else ""
    steps = [
        f"referee check {bot}{under}",
        f"referee tournament {name}/tournament.yaml",
        f"referee compare {bot} odds{field}{under}",
    ]
    if lang == "python":
        steps += [f"pip install -e ./{name}  # registers it as {name}", f"pytest {name}"]
    click.echo("\n".join(f"wrote {path}" for path in written))
    click.echo("\n  ".join(["\nNext:", *steps]))
