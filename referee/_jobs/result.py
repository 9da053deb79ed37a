"""What a job returns."""

from typing import Self

from msgspec import Struct


class Result(Struct, frozen=True, kw_only=True, dict=True):
    """Its attributes are the command's `--json` keys, and `str` gives the command's text."""

    def __str__(self) -> str:
        return str(vars(self).get("text", repr(self)))

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """What IPython and Jupyter show for the value of a cell."""
        return {"text/plain": str(self)}

    def _told_as(self, text: str) -> Self:
        vars(self)["text"] = text
        return self
