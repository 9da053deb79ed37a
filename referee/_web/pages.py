"""A template, its styles and its scripts, made into one page that needs nothing else."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from referee._bots.registry import installed
from referee._config.rules import describe_rules
from referee._game.rules import Rules
from referee._game.words import percent, rules_text
from referee._text import counted, printable
from referee._web.names import short_names
from referee._web.ranking import figure_of, percent_range

_HERE = Path(__file__).absolute().parent


@cache
def _templates(folder: Path) -> Environment:
    templates = Environment(
        loader=FileSystemLoader([folder, _HERE / "templates"]),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.filters |= {"counted": counted, "percent": percent, "thousands": "{:,}".format}
    templates.filters["figure"] = figure_of
    templates.globals["percent_range"] = percent_range
    return templates


def render(
    template: str | Path,
    parts: Sequence[str | Path],
    rules: Rules,
    names: Iterable[str] = (),
    connect: str = "'none'",
    **values: object,
) -> str:
    """The page, with the `.css` and `.js` files of its `parts` inside it.

    A template or part from another package is given by its absolute path. `names` are those of
    the entrants on the page, which `short` then maps to labels for narrow places.
    """
    style, script, digest = _bundle(tuple(dict.fromkeys(parts)))
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        f"img-src data:; connect-src {connect}; base-uri 'none'; form-action 'none'"
    )
    short = short_names(names)
    shortened = [(printable(name), printable(to)) for name, to in short.items() if name != to]
    path = _HERE / "templates" / template
    return (
        _templates(path.parent)
        .get_template(path.name)
        .render(
            style=style,
            script=script,
            policy=policy,
            rules=rules,
            rules_name=describe_rules(rules, installed()),
            rules_text=list(rules_text(rules)),
            short=short,
            shortened=shortened,
            **values,
        )
    )


@cache
def _bundle(parts: tuple[str | Path, ...]) -> tuple[str, str, str]:
    """The styles, the script, and the hash by which the page's policy allows that script."""
    files = [_HERE / "static" / part for part in parts]
    style, script = (
        "\n".join(file.read_text("utf-8") for file in files if file.suffix == kind)
        for kind in (".css", ".js")
    )
    return style, script, b64encode(sha256(script.encode()).digest()).decode()


def script_json(value: object) -> bytes:
    """JSON that cannot end the script element that holds it."""
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")
