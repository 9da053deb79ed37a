"""The error that users see, and the pieces that its messages share."""

import errno
import re
from collections.abc import Iterable


class RefereeError(Exception):
    """An error that the user can mend. The message says where, what is wrong and what to do."""


def raise_if_machines(error: BaseException) -> None:
    """Stop the run if this error means that the machine has run out of something."""
    shortages = ("EAGAIN", "EDQUOT", "EMFILE", "ENFILE", "ENOMEM", "ENOSPC")
    if isinstance(error, OSError) and errno.errorcode.get(error.errno or 0) in shortages:
        raise RefereeError(f"this machine has run short, and no bot is to blame: {error}") from None


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest known one, or else the choice."""
    from difflib import get_close_matches

    choices = {choice.lower(): choice for choice in known}
    if near := get_close_matches(word.lower()[:100], choices, n=1):
        return f'; did you mean "{choices[near[0]]}"?'
    if 0 < len(choices) <= 16:
        between = " or " if any("," in choice for choice in choices) else ", "
        return f"; choose from {between.join(choices.values())}"
    return ""


def missing_extra(job: str, extra: str) -> RefereeError:
    """The error for a job whose optional dependencies are not installed."""
    from importlib.metadata import distribution

    # A class's kit has a wheel, and no project to install.
    origin = distribution("liars-dice-referee").read_text("direct_url.json") or ""
    wheel = re.search(r'[^/"]+\.whl', origin)
    source = f"./{wheel[0]}" if wheel else "."
    return RefereeError(
        f'{job} needs the "{extra}" extra; in the folder that you installed referee from, '
        f'run: pip install "{source}[{extra}]"'
    )
