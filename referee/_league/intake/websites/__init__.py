"""One reader for each course website. Each picks its own layout out of a folder's contents."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from referee._league.intake.export import Export
from referee._league.intake.websites import blackboard, brightspace, canvas, gradescope, moodle


class Website(NamedTuple):
    """`name` fits the names at the top of its exports.

    `read` takes a folder's contents, and whether the config names the website.
    """

    name: re.Pattern[str]
    read: Callable[[list[Path], bool], Export]


# Canvas is last: its names are the least distinctive, and some of Blackboard's would fit them.
WEBSITES = {
    "gradescope": Website(gradescope.NAME, gradescope.read),
    "moodle": Website(moodle.NAME, moodle.read),
    "brightspace": Website(brightspace.NAME, brightspace.read),
    "blackboard": Website(blackboard.NAME, blackboard.read),
    "canvas": Website(canvas.NAME, canvas.read),
}


def website_of(name: str) -> str:
    """The first website whose exports have such a name at their top, if any has."""
    return next((website for website, site in WEBSITES.items() if site.name.fullmatch(name)), "")
