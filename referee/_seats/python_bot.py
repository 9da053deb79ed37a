"""A Python bot behind one interface, whether it is a function, a class or an object."""

import operator
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

from referee._bots.fault import Cause, Fault
from referee._errors import suggest
from referee._game.actions import LIAR, Answer, Bid, Call
from referee._game.records import NOTE_LENGTH
from referee._seats.crashes import shown_value
from referee._seats.seat import MatchInfo, Start
from referee._text import excerpt

LARGEST_NUMBER = 10**18  # beyond it a number is no quantity or face, and may not even print
WRONG_ARGUMENTS = "()"  # ends the name of a hook that cannot be called
_EXPECTED = {
    "act": "act must return Bid(quantity, face) with two whole numbers, LIAR or CALZA",
    "calza_offer": "on_calza_offer must return True or False",
    "show": "on_show must return a face, as a whole number",
}


class PythonBot:
    """One instance of a bot, told that its match starts. Its own exceptions pass through."""

    def __init__(self, loaded: Any, start: Start) -> None:
        options = deepcopy(start.options) if start.options else {}
        if isinstance(loaded, type) or not hasattr(loaded, "act"):
            _check_options(loaded, options)
        instance = _instance(loaded, options) if isinstance(loaded, type) else loaded
        names: Any
        if hasattr(instance, "act"):
            act, names, find = instance.act, dir(instance), partial(getattr, instance)
        else:
            act = partial(instance, **options) if options else instance
            # A function named act stands for its module, whose other functions are its methods.
            named_act = getattr(instance, "__name__", "") == "act"
            names = getattr(instance, "__globals__", {}) if named_act else {}
            find = partial(dict.get, names)
        if not callable(act):
            raise Fault(Cause.NO_ACT, f"{shown_value(loaded)} is no function and has no act method")
        # Misspelt ones too, which are never called, so that `check` can point them out.
        self.methods: dict[str, Callable[[Any], Any]] = {
            name.removeprefix("on_"): method
            for name in names
            if name[:3] == "on_" and callable(method := find(name, None))
        }
        for hook in self.methods.keys() & {"match_start", "game_end"}:
            # Before these were hooks, a bot could have a method of its own by either name.
            if not _takes_one_argument(self.methods[hook]):
                self.methods[f"{hook}{WRONG_ARGUMENTS}"] = self.methods.pop(hook)
        self.handles = frozenset(self.methods)
        self.methods["act"] = act
        if callable(policy := find("policy", None)):
            # An instance has had its options. A function's policy gets those that it takes.
            is_function = options and not hasattr(instance, "act")
            self.methods["policy"] = partial(_offer, options, policy) if is_function else policy
        if on_match_start := self.methods.get("match_start"):
            on_match_start(
                MatchInfo(start.rules, start.seat, start.seats, start.games, start.limits)
            )


def is_plain_move(returned: Any) -> bool:
    """Whether an answer from `act` needs no converting, as nearly all do not."""
    return returned is LIAR or (
        type(returned) is Bid
        and type(returned.quantity) is type(returned.face) is int
        and 0 < returned.quantity < 1000 > returned.face > 0
    )


def checked_answer(prompt: str, returned: Any) -> tuple[Answer, str]:
    """What a bot returned, in our own types, with its note."""
    if prompt == "act" and is_plain_move(returned):
        return returned, ""
    answer, note = returned, ""
    if type(answer) is tuple and len(answer) == 2 and isinstance(answer[1], str):
        answer, note = answer[0], answer[1][:NOTE_LENGTH].encode(errors="replace").decode()
    try:
        return _well_formed(prompt, answer), note
    except TypeError:
        raise Fault(
            Cause.MALFORMED, f"returned {shown_value(returned)}; {_EXPECTED[prompt]}"
        ) from None


def _instance(kind: type, options: Mapping[str, Any]) -> Any:
    try:
        return kind(**options)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:  # raised by the bot's own code
            raise
        raise Fault(Cause.BAD_OPTIONS, f"TypeError: {excerpt(str(error), 300)}") from None


def _takes_one_argument(method: Callable[..., Any]) -> bool:
    from inspect import signature

    try:
        signature(method).bind(None)
    except TypeError:
        return False
    return True


def _well_formed(prompt: str, answer: Any) -> Answer:
    if prompt == "act":
        if isinstance(answer, Bid):
            return Bid(_integer(answer.quantity), _integer(answer.face))
        if isinstance(answer, Call):
            return answer
    elif prompt == "show":
        return _integer(answer)
    elif _is_boolean(answer):
        return bool(answer)
    raise TypeError


def _is_boolean(value: Any) -> bool:
    return type(value).__name__ in ("bool", "bool_")  # NumPy's too, without importing it


def _integer(value: Any) -> int:
    if type(value) is not int:
        if _is_boolean(value):
            raise TypeError
        value = int(operator.index(value))
    if abs(value) > LARGEST_NUMBER:
        raise TypeError
    return value  # type: ignore[no-any-return]


def _offer(options: Mapping[str, Any], function: Callable[..., Any], view: object) -> Any:
    known = _known_options(function, options)
    return function(view, **{name: value for name, value in options.items() if name in known})


def _known_options(loaded: Any, options: Mapping[str, Any]) -> list[str]:
    from inspect import signature

    parameters = list(signature(loaded).parameters.values())
    if any(p.kind is p.VAR_KEYWORD for p in parameters):
        return list(options)
    return [p.name for p in parameters[0 if isinstance(loaded, type) else 1 :]]


def _check_options(loaded: Any, options: Mapping[str, Any]) -> None:
    for option in options:
        if option not in (known := _known_options(loaded, options)):
            hint = suggest(option, known) if known else "; it takes none"
            raise Fault(Cause.BAD_OPTIONS, f'the bot has no option "{excerpt(option)}"{hint}')
