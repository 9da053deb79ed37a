"""The `rules` key, which `--rules` and the library share."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import asdict

from referee._bots.registry import Registry, installed
from referee._errors import RefereeError
from referee._game.rules import CHOICES, RANGES, Rules, RulesError
from referee._yaml import Node, read_text, read_value

RulesLike = Rules | str | Mapping[str, Any]


def read_rules(node: Node, registry: Registry) -> Rules:
    """A preset's name, or a mapping of fields over a `preset`."""
    if not node.is_mapping:
        return _preset(node, registry)
    given = node.mapping(["preset", *Rules.__struct_fields__])
    base = _preset(given.pop("preset"), registry) if "preset" in given else Rules()
    fields = {field: _field(field, value) for field, value in given.items()}
    try:
        return Rules(**asdict(base) | fields)
    except RulesError as error:
        raise given.get(error.field, node).error(str(error)) from None


def as_rules(rules: RulesLike) -> Rules:
    """The rules that a library caller means."""
    if isinstance(rules, Rules):
        return rules
    node = read_text(rules, "rules") if isinstance(rules, str) else read_value(rules, "rules")
    return read_rules(node, installed())


def describe_rules(rules: Rules, registry: Registry) -> str:
    """The shortest text that `--rules` reads as these rules, by our own presets."""
    presets = {"standard": Rules()} | {o.name: o.value for o in registry.presets if o.is_ours}
    name = min(presets, key=lambda name: len(changes_from(presets[name], rules)))
    if not (fields := changes_from(presets[name], rules)):
        return name
    return "{" + ", ".join(fields if name == "standard" else [f"preset: {name}", *fields]) + "}"


def changes_from(preset: Rules, rules: Rules) -> list[str]:
    """The fields that differ, as YAML."""
    was = asdict(preset)
    return [f"{key}: {_yaml(value)}" for key, value in asdict(rules).items() if value != was[key]]


def _yaml(value: object) -> str:
    return "null" if value is None else str(value).lower()


def _preset(node: Node, registry: Registry) -> Rules:
    name = node.text()
    if ":" in name:
        raise node.error('write fields in braces, with a space after each colon: "{dice: 3}"')
    try:
        return registry.preset(name)
    except RefereeError as error:
        raise node.error(str(error)) from None


def _field(field: str, node: Node) -> Any:
    if field == "points" and (node.is_null or node.word() in ("none", "no", "off", "false")):
        return None
    if field == "open_on_ones" and node.is_null:
        return None
    if field in RANGES:
        return node.whole(RANGES[field][0], RANGES[field][-1])
    return node.choice(CHOICES[field]) if field in CHOICES else node.boolean()
