"""Faults that were stored before they had a typed cause, when their wording was all there was."""

import re
from typing import Any

_FRAME = re.compile(r'^  File "(?:.*[/\\])?(.+)", line (\d+), in ', re.MULTILINE)
_FOLDERS = re.compile(r"""(?<=['"])/[^'"]*/|(?<![\w.:/])/(?:[^\s'"/]+/)+|\b[A-Z]:\\[^'"]*\\""")
# For each kind of fault, its causes by the words that gave them away. The last always matches.
_CAUSES = {
    "illegal": {"": "illegal"},
    "malformed": {"(limits.line)": "long_line", "": "malformed"},
    "timeout": {"may be overloaded": "overloaded", "limits.startup": "slow_start", "": "slow_move"},
    "crash": {"limits.memory": "memory", "started more than": "processes", "": "crash"},
}


def current_fault(saved: dict[str, Any]) -> dict[str, Any]:
    """A line of `diagnostics/faults.jsonl` with a cause and a place, and no machine's folders."""
    if "cause" in saved:
        return saved
    message, detail = saved["message"], saved["detail"]
    frames = _FRAME.findall(detail.rpartition("Traceback (most recent call last)")[2])
    places = [f"{file}, line {line}" for file, line in frames if file == frames[0][0]]
    return saved | {
        "cause": next(c for words, c in _CAUSES[saved["kind"]].items() if words in message),
        "message": _FOLDERS.sub("…/", message),
        "detail": _FOLDERS.sub("…/", detail),
        "place": places[-1] if places else "",
    }
