"""Writing a page beside a log."""

from pathlib import Path

from referee._output import Output


def write_whole(path: Path, text: str) -> None:
    Output(path.parent).write(path.name, text)
