"""What the reader of a website's export yields."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from referee._league.intake.sender import Sender

TYPED_IN = "it was typed in, not uploaded, so it is no bot"

InRoster = Callable[[str], bool]  # whether a name is a person's or a team's in the roster


class Upload(Struct, frozen=True, kw_only=True):
    """One thing that was handed in. `paths` are all that the export has of it, the chief one last.

    The bot is in `folder`, or else in `files`, which go by the names that their author gave them.
    """

    sender: Sender
    paths: tuple[Path, ...] = ()
    folder: Path | None = None
    files: dict[str, Path] = {}
    piled: bool = False  # `files` go from oldest to newest, and may be from several attempts
    serial: int = 0  # the website's own number or time, which rises from one upload to the next
    late: bool = False
    problem: str = ""  # why it holds no bot
    doubt: str = ""  # why its name does not settle whose it is
