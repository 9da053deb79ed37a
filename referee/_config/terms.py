"""Terms as a file: what a league publishes, and what `--terms` and the key `terms` read."""

import os
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from referee._bots.commands import missing
from referee._bots.limits import Limits
from referee._bots.locate import located
from referee._bots.registry import Registry, installed
from referee._bots.terms import Terms
from referee._config.limits import read_isolation, read_limits
from referee._config.rules import describe_rules, read_rules
from referee._errors import RefereeError
from referee._game.rules import SEATS
from referee._migrate.league import migrate_league
from referee._text import excerpt, printable, size_text
from referee._yaml import Node, read_file, read_text

TERMS = "terms.yaml"
TERM_KEYS = ("terms", *Terms.__struct_fields__)
_MOST_LINKS = 10  # configs that each take their terms from the next


def read_terms(path: Path, registry: Registry, links: int = 0) -> Terms:
    """The terms that a submission gets in a config, a league or a run. No bot is looked for."""
    if os.path.isdir(path):
        for file in (path / "site" / TERMS, path / TERMS):
            if file.is_file():
                return read_terms(file, registry, links)
        return recorded_terms(path)
    root = read_file(path, "the terms")
    keys = root.mapping()
    root.mapping(None if "bots" in keys else TERM_KEYS)  # a config's other keys are not needed
    terms = terms_in(keys, path.absolute().parent, registry, links)
    if "bots" in keys:
        return for_submissions(terms, keys["bots"]) if _folders(keys["bots"]) else terms
    league = path.absolute().parent.parent
    if terms.isolation == "process" and path.name == TERMS and (league / "league.json").is_file():
        # Only the organiser's own word, which the league records, can vouch for a submission.
        return replace(terms, isolation=recorded_terms(league).isolation)
    return terms


def terms_in(
    keys: dict[str, Node],
    base: Path,
    registry: Registry,
    links: int = 0,
    usual: Terms | None = None,
) -> Terms:
    """A config's terms: its own keys, over the file that its `terms` names or else the `usual`."""
    terms = usual or Terms()
    if "terms" in keys:
        if links == _MOST_LINKS:
            raise keys["terms"].error("these configs take their terms from each other")
        if not os.path.exists(path := located(keys["terms"].text(), base)):
            raise keys["terms"].error(missing(path))
        terms = read_terms(path, registry, links + 1)
    given: dict[str, Any] = {}
    if "rules" in keys:
        given["rules"] = read_rules(keys["rules"], registry)
    if "seats" in keys:
        given["seats"] = keys["seats"].whole(SEATS[0], SEATS[-1])
    if "install_requirements" in keys:
        given["install_requirements"] = keys["install_requirements"].boolean()
    return _with_own(replace(terms, **given), keys)


def for_submissions(terms: Terms, bots: Node) -> Terms:
    """The terms that a submission gets: the last `folder` of `bots` may have some of its own."""
    folders = _folders(bots)
    return _with_own(handed_in(terms), folders[-1] if folders else {})


def _folders(bots: Node) -> list[dict[str, Node]]:
    items = [item.mapping() for item in bots.items() if item.is_mapping and not is_reference(item)]
    return [keys for keys in items if "folder" in keys]


def handed_in(terms: Terms) -> Terms:
    """The terms as they hold for a submission, which gets a sandbox unless they say otherwise."""
    return replace(terms, isolation=terms.isolation or "sandbox")


def is_reference(item: Node) -> bool:
    """Whether this item of `bots` is compared for copies, and never played."""
    mark = item.mapping().get("reference") if item.is_mapping else None
    return bool(mark and mark.boolean())


def terms_text(terms: Terms) -> str:
    """The terms as `read_terms` takes them, on a machine with none of the organiser's plugins."""
    return "".join(f"{key}: {value}\n" for key, value in terms_as_yaml(terms).items())


def terms_as_yaml(terms: Terms) -> dict[str, str]:
    limits = ", ".join(f"{key}: {text}" for key, text in limits_as_yaml(terms.limits).items())
    return {
        "rules": describe_rules(terms.rules, installed()),
        "seats": str(terms.seats),
        "isolation": terms.isolation or "process",
        "limits": f"{{{limits}}}",
        "install_requirements": str(terms.install_requirements).lower(),
    }


def limits_as_yaml(limits: Limits) -> dict[str, str]:
    texts = {}
    for key, value in asdict(limits).items():
        if key in ("move", "startup", "bank"):
            texts[key] = f"{value:.12g}s"
        else:
            is_exact = read_text(size_text(value), key).size(0, 2 * value) == value
            texts[key] = size_text(value) if is_exact else str(value)
    return texts


def _with_own(terms: Terms, keys: dict[str, Node]) -> Terms:
    if "limits" in keys:
        terms = replace(terms, limits=read_limits(keys["limits"], terms.limits))
    if "isolation" in keys:
        terms = replace(terms, isolation=read_isolation(keys["isolation"]))
    return terms


def recorded_terms(folder: Path) -> Terms:
    """The terms that a league or a run has stored, with no entrant's own."""
    path = next((p for p in (folder / "league.json", folder / "run.json") if p.is_file()), None)
    if path is None:
        raise RefereeError(f"{printable(str(folder))} is no league or run, and holds no {TERMS}")
    try:
        saved = msgspec.json.decode(path.read_bytes())
        if path.name == "league.json":
            return msgspec.convert(migrate_league(saved, folder)["terms"], Terms)
        terms = msgspec.convert(saved["config"], Terms)
    except (OSError, ValueError, LookupError, TypeError, msgspec.DecodeError) as error:
        problem = f"cannot read the terms: {excerpt(str(error), 200)}"
        raise RefereeError(f"{printable(str(path))}: {problem}") from None
    # A run records "process" for the default too, and that must not vouch for a submission.
    return replace(terms, isolation=None) if terms.isolation == "process" else terms
