"""`new`: a working bot to start from."""

import keyword
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from referee._bots.registry import installed
from referee._bots.terms import Terms
from referee._config.terms import TERMS, terms_text
from referee._errors import RefereeError
from referee._output import create_files, refuse_existing
from referee._text import excerpt

STARTERS = Path(__file__).with_name("starters")
LANGUAGES = ("python", "javascript", "c", "java", "go", "rust")
PROTOCOL = "PROTOCOL.md"


def new_bot(name: str, lang: str, terms: Terms | None) -> tuple[list[Path], str]:
    """Write the folder `name`. Returns its files, and the path of the bot."""
    if not re.fullmatch(r"[A-Za-z](?:[A-Za-z0-9_-]{0,58}[A-Za-z0-9])?", name):
        raise RefereeError(
            f'"{excerpt(name)}" cannot name a folder and a package; '
            "start with a letter, and use letters, digits, - and _"
        )
    refuse_existing(Path(name))
    if any(offer.name == name for offer in installed().bots):
        raise RefereeError(f'a bot is registered as "{name}" already; choose another name')
    module = name.lower().replace("-", "_")
    if keyword.iskeyword(module) or module in sys.stdlib_module_names or find_spec(module):
        module += "_bot"
    entry = f"{module}.py" if lang == "python" else "bot"
    files = dict(from_templates(STARTERS / lang, {"name": name, "module": module}))
    if terms and (test := f"test_{module}.py") in files:
        files[test] = with_terms(files[test], entry, TERMS)
    files |= practice_files(name, entry, terms)
    if lang != "python":
        files[PROTOCOL] = protocol_text()
    return create_files(Path(name), files), f"{name}/{entry}"


def starter_files(lang: str) -> dict[str, bytes]:
    """A starter's bot alone, by file name. Zipped as they are, these files can be handed in."""
    if lang == "python":
        files = {"bot.py": dict(from_templates(STARTERS / lang, {"module": "bot"}))["bot.py"]}
    else:
        files = dict(from_templates(STARTERS / lang / "bot", {}))
    return {name: text.encode() for name, text in files.items()}


def protocol_text() -> str:
    """The description of the protocol, in Markdown that links to no other page."""
    return (STARTERS / PROTOCOL).read_text("utf-8")


def practice_files(
    name: str, entry: str, terms: Terms | None, scoring: Sequence[float] | None = None
) -> dict[str, str]:
    """A config that plays the bot against house bots, with the terms that it names."""
    words = {"name": name, "entry": entry}
    config = filled((STARTERS / "tournament.yaml.in").read_text("utf-8"), words)
    if not terms:
        return {"tournament.yaml": config}
    config = config.replace("rules: standard", f"terms: {TERMS}\nisolation: process")
    if scoring:
        config = config.replace(
            "\nbots:", f"\nscoring: [{', '.join(map('{:g}'.format, scoring))}]\nbots:"
        )
    if terms.seats > 2:
        config = config.replace("for each pair", "for each table\ntables: 10")
    config += "".join(f"  - {{name: reader{n}, bot: reader}}\n" for n in range(1, terms.seats - 3))
    return {"tournament.yaml": config, TERMS: terms_text(terms)}


def with_terms(test: str, bot: str, terms: str) -> str:
    """The starter's test, checking under terms. Both paths start from the test's folder."""
    call = f'here = Path(__file__).parent\n    check_bot(here / "{bot}", terms=here / "{terms}")'
    return "from pathlib import Path\n\n" + test.replace("check_bot(Bot)", call)


def from_templates(folder: Path, words: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """The name and text of each `.in` file in the folder, with each `@word@` filled in."""
    for path in sorted(folder.rglob("*.in")):
        name = path.relative_to(folder).with_suffix("").as_posix()
        yield filled(name, words), filled(path.read_text("utf-8"), words)


def filled(text: str, words: Mapping[str, str]) -> str:
    return re.sub(r"@(\w+)@", lambda found: words.get(found[1], found[0]), text)
