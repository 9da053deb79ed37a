"""A template, its styles and its scripts, made into one page that needs nothing else."""

import re
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from referee._game.words import percent
from referee._text import counted, printable

_HERE = Path(__file__).absolute().parent
_FOLDERS = re.compile(r"""(?<=['"])/[^'"]*/|(?<![\w.:/])/(?:[^\s'"/]+/)+|\b[A-Z]:\\[^'"]*\\""")

_templates = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: printable(value) if type(value) is str else value,
)
_templates.filters |= {"counted": counted, "percent": percent, "thousands": "{:,}".format}


def render(template: str, parts: Sequence[str], connect: str = "'none'", **values: object) -> str:
    """The page, with the `.css` and `.js` files of its `parts` inside it."""
    style, script = (
        "\n".join((_HERE / "static" / part).read_text("utf-8") for part in parts if kind in part)
        for kind in (".css", ".js")
    )
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        f"img-src data:; connect-src {connect}; base-uri 'none'; form-action 'none'"
    )
    page = _templates.get_template(template)
    return page.render(style=style, script=script, policy=policy, **values)


def script_json(value: object) -> bytes:
    """JSON that cannot end the script element that holds it."""
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")


def without_folders(message: str) -> str:
    """A fault's message, less the absolute paths of the machine that it happened on."""
    return _FOLDERS.sub("…/", message)
