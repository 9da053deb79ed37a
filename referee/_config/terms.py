"""A job's terms, from the keywords that its flags also give."""

from collections.abc import Mapping
from typing import Any

from referee._bots.entrant import Isolation, Limits
from referee._bots.terms import Terms
from referee._config.limits import read_isolation, read_limits
from referee._config.rules import RulesLike, as_rules
from referee._game.rules import SEATS
from referee._yaml import read_text, read_value

LimitsLike = Limits | str | Mapping[str, Any]


def as_terms(
    rules: RulesLike,
    seats: int,
    isolation: Isolation,
    limits: LimitsLike | None,
    install_requirements: bool,
) -> Terms:
    if isinstance(limits, str):
        limits = read_limits(read_text(limits, "limits"))
    elif not isinstance(limits, Limits):
        limits = read_limits(read_value(limits or {}, "limits"))
    return Terms(
        as_rules(rules),
        read_value(seats, "seats").whole(SEATS[0], SEATS[-1]),
        read_isolation(read_value(isolation, "isolation")),
        limits,
        install_requirements,
    )
