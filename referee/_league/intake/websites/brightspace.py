"""Brightspace: folders, or the starts of names, like `USER-FOLDER - Name - Jan 2, 2026 304 PM`.

Each submission has its own, and `index.html` holds their comments. A group's name, or at some
schools a student's number, stands before the name. The date is in the exporter's locale.
"""

import re
from collections import defaultdict
from pathlib import Path

from referee._league.intake.export import InRoster, Upload
from referee._league.intake.sender import Author, Id, Sender, tidy, words

_DATE = r"(?:(?!- ).){0,20}?\b20\d\d\b(?:(?!- ).){0,24}?"
NAME = re.compile(rf"(?P<who>\d+)-\d+ - (?P<names>.+?) ?- (?P<date>{_DATE})(?: - (?P<file>.+))?")
_TIME = re.compile(r"\s(\d\d?)[ _.h]?(\d\d)\s?(?:([ap])\.? ?m\.?)?$", re.IGNORECASE)
# How each month starts in English, French, Spanish, Portuguese, Dutch and German.
_MONTHS = (
    *(("jan", "ene"), ("feb", "fev"), ("mar", "maa", "mrt"), ("apr", "avr", "abr")),
    *(("may", "mai", "mei"), ("jun", "juin"), ("jul", "juil"), ("aug", "aou", "ago")),
    *(("sep", "set"), ("oct", "okt", "out"), ("nov",), ("dec", "dic", "dez")),
)


def read(paths: list[Path], in_roster: InRoster) -> list[Upload]:
    found: defaultdict[tuple[str, str, str], dict[str, Path]] = defaultdict(dict)
    for path in paths:
        if (parts := NAME.fullmatch(path.name)) and (parts["file"] or path.is_dir()):
            found[parts["who"], tidy(parts["names"]), parts["date"]][parts["file"] or ""] = path
    members = defaultdict(set)
    for _, names, _ in found:
        members[names.rpartition(" - ")[0]].add(names)
    uploads = []
    for (user, names, date), files in found.items():
        before, _, name = names.rpartition(" - ")
        if before and (" " in before or len(members[before]) > 1):
            sender = Sender((Author(name),), before, is_team=True)
        else:
            ids = Id.of("brightspace", user), *([Id.of("any", before)] if before else [])
            sender = Sender((Author(name, ids, before or user),), before or name)
        upload = Upload(
            sender=sender,
            paths=tuple(files.values()),
            folder=files.get(""),
            files={} if "" in files else files,
            serial=_minute(date),
        )
        uploads.append(upload)
    return uploads


def _minute(date: str) -> int:
    """The date and time as YYYYMMDDhhmm, or 0 if it is written in a way that could be misread."""
    if not (time := _TIME.search(date)):
        return 0
    hour = int(time[1]) % 12 + 12 * (time[3] in "pP") if time[3] else int(time[1])
    parts = words(date[: time.start()])
    numbers = [int(part) for part in parts if part.isdecimal()]
    months = [n for n, starts in enumerate(_MONTHS, 1) for p in parts if p.startswith(starts)]
    if len(months) == 1 and len(numbers) == 2:
        numbers = [max(numbers), months[0], min(numbers)]
    if len(numbers) != 3 or numbers[0] < 2000:
        return 0
    year, month, day = numbers
    return int(f"{year}{month:02}{day:02}{hour:02}{time[2]}")
