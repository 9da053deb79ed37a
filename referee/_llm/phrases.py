"""Which plain sentences state a move.

A statement is a lead-in, a move, and perhaps a reason: "I'm going to / call liar / because…". Every
word of the lead-in must be known to commit to what follows. So a word that nobody foresaw, as in
"I hesitate to call liar", gets the model asked again, and never gets it misread.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from referee._game.actions import CALZA, LIAR, Answer, Bid
from referee._game.state import CALZA_OFFER, SHOW
from referee._game.view import View
from referee._llm.prompt import asked_in


def _any(words: str) -> str:
    """A pattern for any one of these words or phrases, which commas separate."""
    return f"(?:{'|'.join(word.strip() for word in words.split(','))})"


LABEL = re.compile(r"(?:- |\d\. )?(?:(?:my )?(?:final )?answer: ?)+")

_SPEAKER = _any("i, im, ill, ive, id, we, well, lets, let me, let us, time to, its time to")
_FILLER = _any(
    "so, but, ok, okay, alright, all right, well, now, then, yes, sure, fine, therefore, thus,"
    "hence, overall, finally, ultimately, just, simply, definitely, confidently, safely, boldly,"
    "cautiously, hereby, really, still, here, i think, i believe, i guess, i reckon, i feel, that"
)
_INTENT = _any(
    "will, shall, am, are, be, would, should, must, going to, gonna, have to, got to, need to,"
    "want to, like to, prefer to, (?:choose|opt|elect|decide|(?:have )?(?:decided|chosen)) to"
)
_MANNER = _any("go, play, keep, take, be, stay, risk, trust, gamble, push, stick, follow, make")
_ON_THE_WAY = rf"{_MANNER} (?:(?!not |never )[a-z]+ ){{0,4}}and "  # as in "play it safe and"
_BEST = _any(
    "final, best, safest, optimal, strongest, smartest, right, correct, wisest, logical, chosen,"
    "most (?:logical|sensible|reasonable|strategic)"
)
_CHOICE = _any("answer, move, action, decision, choice, response, conclusion, verdict")
_OPTION = _any(f"{_CHOICE}, bid, call, raise, play, option, strategy, bet, course of action")
_THE_CHOICE = (
    rf"(?:my (?:(?:{_BEST}|opening|new|next) )*{_OPTION}"
    rf"|(?:the )?(?:(?:{_BEST} )+{_OPTION}|{_CHOICE})"
    rf"|the {_OPTION} (?:i|ill|i will) (?:choose|make|pick))"
)
_CHOOSE = _any(
    "(?:go|stick|open|start|respond|reply|answer|proceed|continue|follow up)(?:ing)? with,"
    "(?:go|opt)(?:ing)? for, (?:say|play|pick|select|try)(?:ing)?, choos(?:e|ing), settle on,"
    "decided on, declare, announce"
)
_RAISE = _any(
    "bid(?:ding)?, rais(?:e|ing), increas(?:e|ing), up, bump(?:ing)?, push(?:ing)?, go(?:ing)?,"
    "claim(?:ing)?, mak(?:e|ing), plac(?:e|ing), switch(?:ing)?, counter(?:ing)?"
)
_RAISE_HOW = _any(
    f"{_RAISE}, a, the, my, it, you, that, of, to, with, by bidding, and bid, stakes, ante, safe,"
    "small, minimal, minimum, modest, conservative, bold, higher, slightly, there are"
)
_BID = (
    r"(?:at least |quantity[ :=]+)?(?P<quantity>\d{1,9}|a pair of|a single|an?)"
    r"(?: ?(?P<times>x) ?|, ?|,? (?:and )?face[ :=]+| (?:dice |die )?"
    r"(?:(?:of|with|shows?|showing) (?:the |an? )?)?(?:face )?(?:value )?(?:of )?)"
    r"(?P<face>\d{1,9})s?"
)
_BID_PART = (
    r"(?P<quantity>\d{1,9})(?: ?x ?| (?:dice |die )?(?:[a-z]+ (?:the |an? )?)??)(?P<face>\d{1,9})"
)
# What may follow a call, to say whom or what is called.
_CALLED = _any(
    r"on, against, the, your, that, this, their, his, her, it, you, them, player \d+s?, opponents?,"
    r"my, standing, current, last, previous, bid, claim, bluff, of, there, are, at least,"
    r"dice, die, showing, shows?, a, face, \d+ ?x ?\d+s?, \d+s?"
)
_MOVE = (
    rf"(?P<raises>{_RAISE}:? (?:{_RAISE_HOW}:? )*)?{_BID}"
    r"|(?:(?P<shows>(?:show|reveal)(?:ing)?):? (?:(?:an?|the|my|face) )*)?(?P<die>\d{1,9})"
    r"|(?:call(?:ing)?:? )?(?:(?P<calza>calza|spot[ -]on|exact)"
    rf"|(?P<liar>liar|dudo|challeng(?:e|ing)))(?P<called>(?: {_CALLED})*)"
    r"|(?P<bluff>call(?:ing)?(?: (?:your|their|the|that|this|it|you|a|on|out|player \d+s?))*"
    r"(?: bluff| lie| liar| out)?|^lie|^bluff)"
    r"|(?P<passes>pass(?:ing)?|declin(?:e|ing)|no calza)|(?P<yes>yes)|(?P<no>no)"
)
_STATEMENT = re.compile(
    rf"(?P<lead>(?:- (?={_CHOICE}:))?(?:{_FILLER},? ){{0,4}}"
    rf"(?P<named>(?:here is |heres )?{_THE_CHOICE}(?: here| now| for me| this turn)?"
    r"(?: is| will be| would be|:| -):? (?:clearly |to )*|its (?:best|better|safest) to )?"
    rf"(?P<speaker>{_SPEAKER} (?:(?:{_INTENT}|{_FILLER}) ){{0,6}}(?:{_ON_THE_WAY})??)?)"
    rf"(?P<chooses>{_CHOOSE}:? (?:an? (?=[a-z]))?)?(?:{_MOVE})"
    rf"(?P<confirms> it is| is {_THE_CHOICE})?"
    r"(?: (?:here|now|then|please|this (?:time|turn|round)|for (?:now|me|this turn)))*"
    r"(?P<rest>(?:,? (?:because|since|as(?! soon| long)|given|based on"
    r"|(?:to|which|and)(?= [a-z]))\b| ?[,:;] | [-(]).*)?"
)
_TENTATIVE = re.compile(r"\b(?:would|id|should|want|like|need|think|guess|best|better|safest)\b")
_IMAGINED = re.compile(r"\b(?:they|he|she|might|would|could|what happens)\b")
_GROUNDS = re.compile(
    r"(?:given|since|because|as|based on|considering|with(?! no\b)|in conclusion|in summary)\b"
)
_REASON = re.compile(r",? (?:because|since|as|given|based on)\b")
_HEDGE = re.compile(r"\?|\b(?:or|if|unless|maybe|next|last|wait|actually|instead|when)\b|\bno,")
# Words that make what follows them something other than the move that is made now.
_SUPPOSING = re.compile(
    r"\b(?:if|unless|when|whenever|once|suppose|supposing|imagine|assume|assuming|say|says|said|wrote"
    r"|example|options?|case|scenario|alternative\w*|otherwise|either|or|next|later|last|earlier"
    r"|previously|normally|usually|sometimes|maybe|perhaps|possib\w+|hypothetical\w*|should|were"
    r"|(?:after|on|against) (?:a|any|they|their|you|your))\b"
)
_HEADS_A_SUPPOSITION = re.compile(rf"{_SUPPOSING.pattern}|\b(?:would|id)\b")
_OF_A_RIVAL = re.compile(r"\b(?:player|they|opponents?|he|she|you|rival)\b")
_RIVAL_CALLS = (
    r"\b(?:if|player \d+|they|you|opponent) (?:will |can |may )?(?:call|challeng)\w*(?: liar)?"
)
_SENTENCE_END = re.compile(r"(?<!^\d\.)(?<=[.!?]) ")
_CONCLUSION = re.compile(r",? (?=\b(?:so|but|therefore|thus|hence)\b)")
_BREAK = re.compile(r"[,:;] (?:and )?| - ")
_LONGEST_CLAUSE = 600  # characters


class Statement(NamedTuple):
    """A move that a clause states.

    It is `firm` if the model says that it makes the move, and does not merely name it. A
    `tentative` one, such as "I would call liar", counts only if the reply ends with it.
    """

    move: Answer
    firm: bool
    tentative: bool


def clauses(lines: list[str]) -> list[str]:
    """The sentences of plain lines, each split where it draws a conclusion."""
    found = []
    for sentence in (each for line in _under_headings(lines) for each in _SENTENCE_END.split(line)):
        is_a_plan = re.search(r"\b(?:next|later)\b", sentence)
        found += [sentence] if is_a_plan else _CONCLUSION.split(sentence)
    found = [re.sub(r"^(?:so|therefore|thus|hence),? ", "", part).strip(" .!") for part in found]
    return [clause for clause in found if clause]


def statement(view: View, clause: str, alone: bool = False) -> Statement | None:
    """The move that a clause states. `alone` is whether the reply holds nothing else."""
    labelled = LABEL.match(clause)
    text = clause[labelled.end() :] if labelled else clause
    if found := _STATEMENT.fullmatch(text):
        return _judged(view, found, bool(labelled), alone)
    # An introduction may come first: "With two 4s in hand, I bid…".
    for pause in _BREAK.finditer(text[:_LONGEST_CLAUSE]):
        opening = text[: pause.start()]
        if _SUPPOSING.search(opening) or (":" in pause[0] and _OF_A_RIVAL.search(opening)):
            break
        found = _STATEMENT.fullmatch(text[pause.end() :])
        stated = _judged(view, found, labelled=False, alone=False) if found else None
        if stated and stated.firm and (not stated.tentative or _GROUNDS.match(opening)):
            return stated
    return None


def mentioned(view: View, text: str) -> Iterator[Answer | None]:
    """Each move that these words may be about. None stands for one that they do not spell out."""
    if asked_in(view) == SHOW:
        yield from map(int, re.findall(r"\d{1,9}", text))
        return
    held = r"\b(?:hold|holding|have|got|my|with|expect)(?: [a-z]+){0,2}? \d+ \d+s"
    for bid in re.finditer(_BID_PART, re.sub(held, "", text)):
        yield Bid(int(bid["quantity"]), int(bid["face"]))
    own = re.sub(_RIVAL_CALLS, "", text)
    if re.search(r"\b(?:liar|dudo|challeng|call|doubt|lying|dont believe)", own):
        yield LIAR
    if re.search(r"\b(?:calza|spot.on|pass\b|declin)", text):
        yield None


def _under_headings(lines: list[str]) -> list[str]:
    """The lines, with each that ends in a colon joined to the next."""
    joined: list[str] = []
    for line in lines:
        heading = joined[-1][-100:].rpartition(". ")[2] if joined else ""
        if heading.endswith(":") and (
            _HEADS_A_SUPPOSITION.search(heading) or not LABEL.match(line)
        ):
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    return joined


def _judged(view: View, found: re.Match[str], labelled: bool, alone: bool) -> Statement | None:
    """What a clause of the right shape states, unless its words leave that open."""
    move, rest = _named(view, found), found["rest"] or ""
    called = re.search(_BID_PART, re.sub(r"player \d+s?", "", found["called"] or ""))
    if move is None or (called and Bid(int(called[1]), int(called[2])) != view.bid):
        return None
    has_verb = any(found[part] for part in ("chooses", "raises", "shows"))
    is_number = found["face"] or found["die"]
    if _SUPPOSING.search(re.sub(r"\b(?:should|next|option)\b", "", found["lead"])):
        return None
    if found["speaker"] and is_number and not has_verb:
        return None
    firm = bool(labelled or found["named"] or found["speaker"] or found["confirms"])
    tentative = not labelled and bool(_TENTATIVE.search(found["lead"]))
    # Among other words, "three 4s" may be what it holds, and "liar: risky" a heading.
    is_vague = (is_number or found["yes"] or found["no"]) and not (found["times"] or has_verb)
    if not firm and (is_vague or rest) and not alone:
        return None
    if rest and not _REASON.match(rest):
        if tentative or (rest.startswith((",", ":", " to", " and")) and not firm):
            return None
        if _qualifies(view, rest, move, labelled):
            return None
    return Statement(move, firm, tentative)


def _qualifies(view: View, rest: str, move: Answer, labelled: bool) -> bool:
    """Whether the words after a move, in its own clause, hedge it or offer another."""
    asides = (_STATEMENT.fullmatch(aside.strip()) for aside in re.split(r"[,:;(]| - |^ and ", rest))
    moves = (aside for aside in asides if aside and not (aside["rest"] or "").startswith(" and"))
    others = {_named(view, aside) for aside in moves} - {None}
    if not labelled:  # "I bid 3x4, they call" may be one line of play among several
        others.update(mentioned(view, rest), [None] * bool(_IMAGINED.search(rest)))
    return bool(_HEDGE.search(rest) or others - {move, view.bid})


def _named(view: View, found: re.Match[str]) -> Answer | None:
    asked = asked_in(view)
    if asked == SHOW:
        return int(found["die"]) if found["die"] else None
    if found["face"]:
        quantity = found["quantity"]
        return Bid(
            int(quantity) if quantity.isdigit() else 1 + ("pair" in quantity), int(found["face"])
        )
    if asked == CALZA_OFFER and (found["calza"] or found["yes"] or found["no"]):
        return not found["no"]
    calls: dict[str, Answer] = {"liar": LIAR, "bluff": LIAR, "calza": CALZA, "passes": False}
    return next((call for name, call in calls.items() if found[name]), None)
