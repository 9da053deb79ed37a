"""Release 1 kept a person's wins and losses in a cookie of the play page."""

import re


def cookie_name(profile: str) -> str:
    """`profile` is a hash of the person's name, or empty for the default name."""
    return f"referee_record{profile}"


def wins_and_losses(cookie: str) -> tuple[int, int]:
    found = re.match(r"([0-9]{1,9})\.([0-9]{1,9})\b", cookie)
    return (int(found[1]), int(found[2])) if found else (0, 0)
