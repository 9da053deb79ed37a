"""Everything that a user's program can depend on, one fact a line.

`python -m tests.surface` prints it, so that a release can keep its new lines in tests/released.
"""

import inspect
from importlib import import_module

import click
import msgspec

from referee._bots.limits import Limits
from referee._bots.registry import installed
from referee._cli import COMMANDS, referee
from referee._config.entrants import ITEM_KEYS
from referee._config.read import KEYS
from referee._formats import FORMATS
from referee._game.rules import CHOICES
from referee._jobs.result import Result
from referee._llm.options import ModelOptions

MODULES = (
    "referee",
    "referee.testing",
    "referee.plugins",
    "referee.pettingzoo",
    "referee.batch",
    "referee.gym",
)


def parameters(name, function):
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
        yield f"{name}({where}: {parameter.replace(annotation=parameter.empty)})"


def names():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            value, name = getattr(module, name), f"{module.__name__}.{name}"
            yield from parameters(name, value) if inspect.isfunction(value) else [name]
            members = (
                {*vars(value), *inspect.get_annotations(value)} if isinstance(value, type) else ()
            )
            for member in sorted(member for member in members if member[0] != "_"):
                inner = getattr(value, member, None)
                yield from (
                    parameters(f"{name}.{member}", inner)
                    if inspect.isfunction(inner)
                    else [f"{name}.{member}"]
                )


def results():
    """The attributes of what each job returns, since those classes have no public names."""
    library = import_module("referee")
    for name in library.__all__:
        result = getattr(getattr(library, name), "__annotations__", {}).get("return")
        if isinstance(result, type) and issubclass(result, Result):
            yield from (f"referee.{name}().{field}" for field in result.__struct_fields__)


def flags():
    for name in COMMANDS:
        yield f"referee {name}"
        for param in referee.get_command(None, name).params:
            default = f" = {param.default}" if type(param.default) in (int, float, str) else ""
            word = param.opts[0] if isinstance(param, click.Option) else param.name.upper()
            yield f"referee {name} {word}{default}"


def keys():
    yield from (f"config {key}" for key in KEYS)
    yield from (f"config bots.{key}" for key in ITEM_KEYS)
    yield from (f"config rules.{key}.{value}" for key in CHOICES for value in CHOICES[key])
    yield from (
        f"bot llm {option}" for option in ModelOptions.__struct_fields__[:-1]
    )  # then sampling
    yield from (f"config format {format}" for format in FORMATS)
    yield from (f"config limits.{k} = {v}" for k, v in msgspec.structs.asdict(Limits()).items())
    yield from (f"bot {offer.name}" for offer in installed().bots if offer.is_ours)
    yield from (f"preset {offer.name}" for offer in installed().presets if offer.is_ours)


def surface():
    return [*names(), *results(), *flags(), *keys()]


if __name__ == "__main__":
    print("\n".join(surface()))
