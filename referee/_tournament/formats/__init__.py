"""Who meets whom. A format only yields blocks and reads scores; it plays nothing."""

from referee._tournament.formats.format import Format
from referee._tournament.formats.knockout import Knockout
from referee._tournament.formats.round_robin import Gauntlet, RoundRobin
from referee._tournament.formats.swiss import Swiss

FORMATS: dict[str, type[Format]] = {
    "round_robin": RoundRobin,
    "gauntlet": Gauntlet,
    "swiss": Swiss,
    "knockout": Knockout,
}
