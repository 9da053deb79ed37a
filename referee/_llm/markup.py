"""A reply as plain words: without its thinking, Markdown, LaTeX, tags, JSON or emoji."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from referee._game.actions import Bid
from referee._game.words import parse_action

_SEARCHED = 20_000  # characters at the end of a reply
_THINKING = r"(?:think|thinking|thought|reasoning)[>\]]"
_JSON_KEYS = ("answer", "action", "move", "type", "call", "bid", "quantity", "count", "face")
_CALLS = ("liar", "dudo", "challenge", "call", "calza")

# First the markup that means something is put into words. Then all other markup is dropped.
_MEANINGS = {
    r"~~.*?~~|<(del|s|strike)>.*?</\1>|\\(?:x?cancel|sout)\{(?:[^{}]|\{[^{}]*\})*\}": " ",
    r"\\(?:neg|lnot|not)\b|[❌✗✘🚫]": " not ",
    r"\\[dt]?frac": " fraction ",
    r"</answer>": " ",
    r"<(?:answer|move|action)>|\\(?:boxed|fbox)": "\nanswer: ",
    r"^[^\w\n]*(?:final )?answer(?:[*_]* (?:[=–—→-]|[=-]>) |[^\w\n]*$)": "\nanswer: ",
    r"^#+[ *]*(?:my |final )*(?:move|decision|action|conclusion)[ *]*$": "decision:",
    r"\\times|[×✕✖⨯]|(?<=\d) ?\* ?(?=\d)": "x",  # noqa: RUF001
    r"^ *[*•] |[–—→]|[=-]>": " - ",
}
_MARKUP = (
    r"\\(?:begin|end)\{\w+\*?\}|\\[a-z]+|\\[(,;:!]"  # LaTeX
    r"|<[/|]?\w+\|?>|```\w*"  # tags and code fences
    r"|\((?=\d+, ?\d+\)|quantity)"  # as in Bid(3, 4). Any other bracket starts an aside
    r"|[^\w\n.,:;!?(=+/%-]|_"  # emphasis, quotation marks, emoji and the like
)


def without_thinking(reply: str) -> str:
    """The end of the reply, without what is inside `<think>` tags and their like."""
    after = re.split(rf"(?i)[<\[]/{_THINKING}", reply)[-1]
    return re.split(rf"(?i)[<\[]{_THINKING}", after)[0][-_SEARCHED:]


def plain_lines(text: str) -> list[str]:
    """The lines that hold anything, in lower case, with numbers as digits and no markup."""
    text = _with_object_in_words(unicodedata.normalize("NFKC", text)).lower()
    for pattern, words in _MEANINGS.items():
        text = re.sub(pattern, words, text, flags=re.MULTILINE)
    # A quotation loses its punctuation, so that no sentence of the model's own starts inside it.
    text = re.sub(r'["“][^"“”\n]*["”]', lambda quoted: re.sub(r"[.!?,]", "", quoted[0]), text)
    text = re.sub(_MARKUP, " ", re.sub(r"['’]", "", text))
    text = re.sub(r"[a-z]{3,}", _in_digits, text)
    text = re.sub(r"\b(\d+) \(\1\b(?= +\d)", r"\1", text)  # "three (3) fours"
    lines = (re.sub(r" (?=[.,:;!?])", "", " ".join(line.split())) for line in text.split("\n"))
    return [line for line in lines if line]


def _in_digits(word: re.Match[str]) -> str:
    bid = parse_action(f"1 {word[0]}")
    return str(bid.face) + "s" * word[0].endswith("s") if isinstance(bid, Bid) else word[0]


def _with_object_in_words(text: str) -> str:
    """The text, with an object such as {"action": "bid", "quantity": 3, "face": 4} in words."""
    start, end = text.find("{"), text.rfind("}") + 1
    source = text[start:end].lower()
    if source.startswith("{'") and '"' not in source:  # as Python prints one
        source = source.replace("'", '"')
    with suppress(ValueError, RecursionError):
        return f"{text[:start]}\naction: {' '.join(_values(json.loads(source)))}\n{text[end:]}"
    return text


def _values(fields: dict[str, Any]) -> Iterator[str]:
    # A call under any key makes the quantity and face those of the bid that is called.
    for key, value in fields.items():
        if value is True and key in _CALLS:
            yield key
        elif value in _CALLS and key not in _JSON_KEYS:
            yield value
    for value in (fields[key] for key in _JSON_KEYS if fields.get(key) is not None):
        yield from _values(value) if isinstance(value, dict) else [str(value)]
