"""A reply as plain clauses, and the phrases that state a move."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from referee._game.actions import Bid
from referee._game.words import parse_action

_SEARCHED = 20_000  # characters at the end of a reply
_THINKING = r"(?:think|thinking|thought|reasoning)[>\]]"
_JSON_KEYS = ("answer", "action", "move", "type", "call", "bid", "quantity", "count", "face")
_OTHER_LABELS = r"(?m)<answer>|\\boxed|^[^\w\n]*(?:final )?answer(?: [=-] |[^\w\n]*$)"
_SUPPOSING = re.compile(r"\b(?:if|would|id|suppose|example|next|later)\b|(?:said|says|wrote):$")
_STRUCK_OUT = r"~~.*?~~|<(del|s)>.*?</\1>"
_CALLS = ("liar", "dudo", "challenge", "call", "calza")

LABEL = re.compile(r"(?:- |\d\. )?(?:my )?(?:final )?answer: ?")
FIELD = re.compile(r"(?:my )?(?:final )?(?:move|action|decision):")
_LEAD = (
    r"(?:(?:here is |heres )?(?:my |the )?(?:final )?(?:answer|move|action|decision)(?: is:?|:) "
    r"|my (?:bid|call)(?: is:?|:) "
    r"|(?:i|ill|im going to|lets)(?: will| shall| choose to| decide to| am going to)? )"
)
_BID = (
    r"(?:at least |quantity[ :=]+)?(?P<quantity>\d{1,9}|an?)"
    r"(?: ?(?P<times>x) ?|, ?|,? (?:and )?face[ :=]+| (?:dice |die )?"
    r"(?:(?:of|with|shows?|showing) (?:the |an? )?(?:face )?)?)(?P<face>\d{1,9})s?"
)
_CALLED = (
    r"(?: (?:on|against|the|your|that|this|their|it|you|player \d+s?|standing|bid|claim|bluff|of"
    r"|\d+(?: ?x ?| )\d+s?))*"
)
# All of a clause must fit, so "if I bid 3x4" and "3x4 is risky" state nothing.
MOVE = re.compile(
    rf"(?P<lead>{_LEAD}*(?:(?:go with|say|play|choose|open with) )?)(?:"
    rf"(?P<verb>(?:(?:bid|raise)(?: the bid)?(?: to)?:? )*){_BID}"
    r"|(?:(?P<shows>show|reveal):? (?:(?:an?|the|my|face) )*)?(?P<die>\d{1,9})"
    rf"|(?:call:? )?(?:(?P<calza>calza|spot[ -]on|exact)|(?P<liar>liar|dudo|challenge))"
    rf"(?P<called>{_CALLED})"
    r"|(?P<bluff>call(?: (?:your|their|the|that|it|you|a))*(?: bluff| lie| liar)?|^lie|^bluff)"
    r"|(?P<passes>pass|decline|no calza)|(?P<yes>yes)|(?P<no>no)"
    r")(?P<rest>(?:,? (?:because|since|as|to(?= [a-z]))\b| ?[,:;] | [-(]).*)?"
)
MENTION = re.compile(r"\d|\b(?:liar|dudo|challeng|call|calza|rais|pass|declin)")

_SENTENCE_END = re.compile(r"(?<!^\d\.)(?<=[.!?]) ")
_CONCLUSION = re.compile(r",? \b(?:so|but|therefore|thus|hence)\b,? ")
_OPENING = re.compile(
    r"^(?:(?:so|but|therefore|thus|hence|ok|okay|alright|well|now|i think),? "
    r"|(?:after|given|since|because|with|based on|considering|holding) [^:]*?, (?=i |ill |my ))+"
)


def spoken(reply: str) -> str:
    """The reply without its private thinking."""
    after = re.split(rf"(?i)[<\[]/{_THINKING}", reply)[-1]
    return re.split(rf"(?i)[<\[]{_THINKING}", after)[0][-_SEARCHED:]


def plain_lines(text: str) -> list[str]:
    """The lines in lower case and digits, without markup. A heading is joined to what it heads."""
    text = re.sub(_STRUCK_OUT, " ", _with_json_as_field(text.lower()))
    text = re.sub(_OTHER_LABELS, "\nanswer: ", text)
    text = re.sub(r'["“][^"“”\n]*["”]', lambda quoted: re.sub(r"[.!?,]", "", quoted[0]), text)
    text = re.sub(r"\\times|×|(?<=\d) ?\* ?(?=\d)", "x", text)
    text = re.sub(r"^ *[*•] |[–—]", " - ", text, flags=re.M).replace("：", ":")  # noqa: RUF001
    text = re.sub(r"['’]|\((?=\d+, ?\d+\))", lambda found: " " * (found[0] == "("), text)
    text = re.sub(r"<[/|]?\w+\|?>|```\w*|\\text\w*|[^\w\n.,:;!?(=+/%-]|_", " ", text)
    text = re.sub(r"[a-z]{3,}", _in_digits, text)
    lines: list[str] = []
    for line in filter(None, (" ".join(line.split()) for line in text.split("\n"))):
        line = re.sub(r" (?=[.,:;!?])", "", line)
        heading = lines[-1][-100:].rpartition(". ")[2] if lines else ""
        if heading.endswith(":") and (_SUPPOSING.search(heading) or not LABEL.match(line)):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
    return lines


def clauses(line: str) -> list[str]:
    """A line's sentences, each split where it draws a conclusion."""
    parts = []
    for sentence in _SENTENCE_END.split(line):
        is_a_plan = re.search(r"\b(?:next|later)\b", sentence)
        parts += [sentence] if is_a_plan else _CONCLUSION.split(sentence)
    return [clause for part in parts if (clause := _OPENING.sub("", part).strip(" .!"))]


def _in_digits(word: re.Match[str]) -> str:
    bid = parse_action(f"1 {word[0]}")
    return str(bid.face) + "s" * word[0].endswith("s") if isinstance(bid, Bid) else word[0]


def _with_json_as_field(text: str) -> str:
    """The text, with an object such as {"action": "bid", "quantity": 3, "face": 4} in words."""
    start, end = text.find("{"), text.rfind("}") + 1
    with suppress(ValueError, RecursionError):
        said = " ".join(_values(json.loads(text[start:end])))
        return f"{text[:start]}\naction: {said}\n{text[end:]}"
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
