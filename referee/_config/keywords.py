"""A job's terms, from the keywords that its flags also give."""

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from referee._bots.entrant import Entrant, Isolation
from referee._bots.limits import Limits
from referee._bots.registry import installed
from referee._bots.terms import Terms
from referee._config.limits import read_isolation, read_limits
from referee._config.rules import RulesLike, as_rules
from referee._config.terms import read_terms
from referee._game.rules import SEATS
from referee._seats.sandbox.support import can_sandbox
from referee._yaml import read_text, read_value

LimitsLike = Limits | str | Mapping[str, Any]
TermsFile = str | os.PathLike[str]


def as_terms(
    terms: TermsFile | None = None,
    rules: RulesLike | None = None,
    seats: int | None = None,
    isolation: Isolation | None = None,
    limits: LimitsLike | None = None,
    install_requirements: bool = False,
) -> Terms:
    """Whatever is given, over the terms in the file, over the defaults."""
    base = read_terms(Path(terms), installed()) if terms else Terms()
    if isinstance(limits, str):
        limits = read_limits(read_text(limits, "--limits"), base.limits)
    elif not isinstance(limits, Limits):
        limits = read_limits(read_value(limits or {}, "limits"), base.limits)
    return Terms(
        base.rules if rules is None else as_rules(rules),
        base.seats if seats is None else read_value(seats, "seats").whole(SEATS[0], SEATS[-1]),
        read_isolation(read_value(isolation, "isolation")) if isolation else base.isolation,
        limits,
        install_requirements or base.install_requirements,
    )


def on_this_machine(terms: Terms, asked: Isolation | None, entrants: Iterable[Entrant]) -> Terms:
    """The terms less a sandbox that only a file asks for, if an author's bots cannot have one."""
    bots = [entrant.bot for entrant in entrants]
    if terms.isolation != "sandbox" or asked or any(bot.submitted for bot in bots):
        return terms
    if can_sandbox():
        return terms
    warnings.warn(
        "the terms ask for a sandbox, which this machine cannot make, so the bots run unconfined; "
        '"referee check --terms" tries what a sandbox would refuse',
        stacklevel=1,
    )
    return replace(terms, isolation=None)
