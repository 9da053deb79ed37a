"""`kit`: the students' folder and the Gradescope autograder for a config's terms."""

import json
from collections.abc import Iterator
from pathlib import Path
from textwrap import fill

from referee._bots.locate import named_entrant
from referee._bots.registry import installed
from referee._bots.terms import Terms
from referee._config.read import read_values
from referee._config.terms import TERMS, handed_in, limits_as_yaml, read_terms, terms_text
from referee._game.rules import Rules
from referee._game.words import rules_text
from referee._jobs.kit.wheel import own_wheel, zipped
from referee._jobs.new import (
    PROTOCOL,
    STARTERS,
    from_templates,
    practice_files,
    protocol_text,
    with_terms,
)
from referee._output import create_files, refuse_existing
from referee._settings import Settings
from referee._yaml import Node, read_file

RIVALS = "rivals.json"
_TEMPLATES = Path(__file__).parent


def write_kit(config: Path, out: Path) -> tuple[Path, Path]:
    """Returns the students' folder and the autograder."""
    student, autograder = out / "student", out / "autograder.zip"
    refuse_existing(student)
    refuse_existing(autograder)
    root = read_file(config, "the config")
    settings = Settings(entrants=(), **read_values(root, installed(), config.absolute().parent))
    terms, (wheel, packed) = handed_in(read_terms(config, installed())), own_wheel()
    words = {
        "wheel": wheel + "[packages]" * terms.install_requirements,
        "rules": "\n".join(map(_bullet, rules_text(terms.rules))),
        "terms": "\n".join(map(_bullet, terms_in_words(terms, settings))),
        "variants": "".join(f"\n{_bullet(text)}" for text in variants_in_code(terms.rules)),
        "field": " --field odds" * (terms.seats - 1) * (terms.seats > 2),
    }
    starter = dict(from_templates(STARTERS / "python", {"module": "bot"}))
    files: dict[str, str | bytes] = {
        "bot/bot.py": starter["bot.py"].replace("{bot: bot.py,", "{bot: bot,"),
        "bot/test_bot.py": with_terms(starter["test_bot.py"], ".", f"../{TERMS}"),
        **practice_files("mine", "bot", terms, settings.scoring),
        **dict(from_templates(_TEMPLATES / "student", words)),
        PROTOCOL: protocol_text(),
        wheel: packed,
    }
    rivals = [*_house_bots(root.mapping()["bots"])] or [{"bot": "odds"}]
    texts = dict(from_templates(_TEMPLATES / "gradescope", words))
    texts |= {TERMS: terms_text(terms), RIVALS: json.dumps(rivals)}
    contents = {name: text.encode() for name, text in texts.items()} | {wheel: packed}
    files = {f"{student.name}/{name}": content for name, content in files.items()}
    create_files(out, files | {autograder.name: zipped(contents)})
    return student, autograder


def _house_bots(bots: Node) -> Iterator[dict[str, object]]:
    ours = {offer.name for offer in installed().bots if offer.is_ours}
    for item in bots.items():
        keys = item.mapping() if item.is_mapping else {"bot": item}
        name = keys["bot"].text().lower() if "bot" in keys else ""
        if name in ours and not named_entrant(name, Path(), installed()).is_model:
            options = keys["options"].value() if "options" in keys else None
            yield {"bot": name, "name": keys.get("name", keys["bot"]).text(), "options": options}


def terms_in_words(terms: Terms, settings: Settings) -> Iterator[str]:
    limits = limits_as_yaml(terms.limits)
    yield (
        f"{terms.seats} bots sit at a table. Yours is made afresh for each match of "
        f"{settings.games_per_match} games, and may remember anything within one."
    )
    if settings.scoring:
        points = ", ".join(f"{place:g}" for place in settings.scoring)
        yield f"The places in a game score {points}. Bots are ranked by their mean score."
    bank = f", with {limits['bank']} in reserve for each game" if terms.limits.bank else ""
    yield (
        f"It has {limits['move']} for a move{bank}, {limits['startup']} to start, and "
        f"{limits['memory']} of memory. A late, illegal or crashed move is penalised."
    )
    more = " List any other package in `bot/requirements.txt`." * terms.install_requirements
    yield f"It can import Python's own modules, NumPy and `referee`.{more}"
    if terms.isolation == "sandbox":
        yield "It plays in a sandbox, with no network, no house bots and no files but its own."


def variants_in_code(rules: Rules) -> Iterator[str]:
    if rules.calza != "none":
        yield "To call calza, return `CALZA` when it is in `view.legal_calls`."
    if rules.calza == "any":
        yield "Out of turn, a method `on_calza_offer(self, view)` calls it by returning `True`."
    if rules.palifico:
        yield "`view.palifico` says whether this is a palifico round."
    if rules.show:
        yield (
            "To choose which die to show, return its face from a method `on_show(self, view)`. "
            "`view.shown` has each seat's shown dice."
        )
    if rules.points:
        yield "`view.points` has each seat's points."
    if rules.talk:
        yield 'To speak, return a pair: `LIAR, "too many"`. A rival\'s words are in `move.note`.'


def _bullet(text: str) -> str:
    return fill(text, 100, initial_indent="- ", subsequent_indent="  ")
