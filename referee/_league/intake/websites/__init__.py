"""One reader for each course website. Each picks its own layout out of a folder's contents."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from referee._league.intake.export import InRoster, Upload
from referee._league.intake.websites import blackboard, brightspace, canvas, gradescope, moodle


class Website(NamedTuple):
    """`name` fits the names at the top of its exports.

    `read` takes a folder's contents, and a test of whether the roster has a name.
    `own_file` is the one in an export that no student handed in.
    """

    name: re.Pattern[str]
    read: Callable[[list[Path], InRoster], list[Upload]]
    own_file: str = ""


WEBSITES = {
    "gradescope": Website(gradescope.NAME, gradescope.read, gradescope.METADATA),
    "moodle": Website(moodle.NAME, moodle.read),
    "brightspace": Website(brightspace.NAME, brightspace.read, "index.html"),
    "blackboard": Website(blackboard.NAME, blackboard.read),
    "canvas": Website(canvas.NAME, canvas.read),
}
_DATED = re.compile(r"\D*\d*_(19|20)\d\d_[01]\d_[0-3]\d(?!\d)")


def layouts_of(name: str) -> list[str]:
    """Each website whose exports have such a name at their top.

    "plain" is added where the numbers that make it fit may be only a date.
    """
    websites = [website for website, site in WEBSITES.items() if site.name.fullmatch(name)]
    return [*websites, "plain"] if websites == ["canvas"] and _DATED.match(name) else websites
