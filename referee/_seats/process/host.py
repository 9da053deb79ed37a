"""The child's side: makes a Python bot into a program that answers the referee."""

import _thread
import atexit
import os
import site
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

import msgspec

from referee._bots.fault import Fault
from referee._bots.kinds import PythonSource
from referee._bots.limits import Limits
from referee._game.actions import CALZA
from referee._game.ladder import ladder
from referee._game.records import BidMove
from referee._game.rng import Rng
from referee._game.rules import Rules
from referee._game.view import View
from referee._seats import global_rngs
from referee._seats.crashes import describe_crash
from referee._seats.loader import load
from referee._seats.process import host_messages, protocol
from referee._seats.process.host_messages import Prompt, RoundEnd
from referee._seats.process.plan import LaunchPlan
from referee._seats.python_bot import PythonBot, checked_answer
from referee._seats.seat import Start

_THREAD_STACK = 4 * 2**20  # Linux's 8 MB would count towards limits.memory, used or not
_POSITIONS_WARMED = 1000
_SAMPLE_BOT = """
from referee import CALZA, LIAR, Bid, Call, Game, MatchInfo, Move, Round, Rules, View

def act(view):
    view.chance(view.bid or view.rng.choice(view.legal_bids))
    return view.legal_actions[0]
"""


def main() -> NoReturn:
    """Host the bot of the `LaunchPlan` in the argument for one match, on stdin and stdout."""
    plan = LaunchPlan.decode(sys.argv[1])
    assert plan.bot
    # Move the protocol aside before any of the bot runs, so that print and input cannot touch it.
    read_from, write_to = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    os.write(write_to, b"\n")  # from here on, a failure is the bot's
    serve(import_bot(plan.bot), read_from, write_to)


def import_bot(bot: PythonSource) -> Any:
    """The loaded bot, or the `Fault` that `serve` will report. Descriptors 1 and 2 must be set."""
    # New objects, since the old ones remember what kind of file they were opened on.
    for name, descriptor in (("stdout", 1), ("stderr", 2)):
        stream = open(descriptor, "w", 1, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)
    if sys.platform == "linux":
        _thread.stack_size(_THREAD_STACK)
    global_rngs.seed(global_rngs.IMPORT_SEED)
    try:
        if bot.packages:
            _use_packages(bot.packages)
        if bot.imitates:
            from referee._seats.process.imitation import imitate_contest

            imitate_contest(bot)
        return load(bot)
    except BaseException as error:
        return describe_crash(error)
    finally:
        _flush()


def serve(loaded: Any, read_from: int, write_to: int) -> NoReturn:
    """Play one match over these descriptors, run the bot's `atexit` handlers, and exit."""
    try:
        if isinstance(loaded, Fault):
            raise loaded
        lines = _lines(read_from)
        start = host_messages.read_start(next(lines, b""))
        _converse(loaded, start, lines, partial(os.write, write_to))
        atexit._run_exitfuncs()
    except BaseException as error:
        with suppress(BaseException):  # the bot may have closed or replaced anything
            _report(describe_crash(error), write_to)
    finally:
        _flush()
        os._exit(0)


def warm_up(preload: Iterable[str], rules: Rules, seats: int) -> None:
    """Do once, ahead of any bot's code, the work that every fork would otherwise repeat."""
    for module in ("inspect", *preload):
        with suppress(ImportError):  # the bot will say so, if it matters
            import_module(module)

    host_messages.prepare_move_lines(ladder(rules, rules.dice * seats, False).bids)
    sample: dict[str, Any] = {}
    exec(_SAMPLE_BOT, sample)
    start = host_messages.read_start(protocol.start_line(Start(rules, 0, 2, 1, 0, {}, Limits())))
    _converse(sample["act"], start, _sample_prompts(rules, seats), lambda line: None)


def _converse(
    loaded: Any, start: Start, lines: Iterable[bytes], send: Callable[[bytes], object]
) -> None:
    global_rngs.seed(start.seed)
    bot = PythonBot(loaded, start)
    send(protocol.ready_line(bot.handles))
    rules, seat, methods = start.rules, start.seat, bot.methods
    in_round, move_lines = None, host_messages.move_lines
    for line in lines:
        m = host_messages.decode(line)
        if type(m) is not Prompt:
            methods["round_end"](m.round) if type(m) is RoundEnd else methods["game_end"](m.game)
            continue
        if in_round != (in_round := (m.game, m.round, m.seed, m.counts)):
            rng, rounds_ladder = Rng(m.seed), ladder(rules, sum(m.counts), m.palifico)
        if m.prompt == "act":
            rung = rounds_ladder.rung(m.bid)
            bids, calls, actions = rung.legal_bids, rung.legal_calls, rung.legal_actions
        else:
            bids = ()
            actions = calls = (CALZA,) if m.prompt == "calza_offer" else ()
        view = View(
            rules, seat, m.game, m.round, m.dice, m.counts, m.shown, m.points, m.palifico, m.moves,
            m.bid, bids, calls, actions, rng,
        )  # fmt: skip
        returned = methods[m.prompt](view)
        if m.prompt == "act" and (known := move_lines.get(id(returned))):
            send(known)
        else:
            send(host_messages.reply_line(m.prompt, 0, *checked_answer(m.prompt, returned)))


def _lines(descriptor: int) -> Iterator[bytes]:
    """The lines that arrive. A file object would take longer over each, and to set up."""
    rest = b""
    while data := os.read(descriptor, 4096):
        *lines, rest = (rest + data).split(b"\n")
        yield from lines


def _sample_prompts(rules: Rules, seats: int) -> Iterator[bytes]:
    """A prompt for each standing bid, from the fewest dice up, until enough are covered."""
    left = _POSITIONS_WARMED
    for dice in range(2, rules.dice * seats + 1):
        bids = ladder(rules, dice, False).bids
        if (left := left - len(bids)) < 0:
            return
        held = min(dice // 2, rules.dice)
        for bid in (None, *bids):
            moves = (BidMove(1, bid.quantity, bid.face),) if bid else ()
            table = (1,) * held, (held, dice - held), ((), ()), (0, 0), False
            yield msgspec.json.encode(Prompt("act", 0, dice, *table, moves, bid, 0))


def _use_packages(folder: str) -> None:
    """Put the bot's packages first. Our modules go on using the versions they have imported."""
    theirs = {name.partition(".")[0] for name in os.listdir(folder)} - {"referee"}
    for name in [name for name in sys.modules if name.partition(".")[0] in theirs]:
        del sys.modules[name]
    after_standard = (n for n, path in enumerate(sys.path) if path.endswith("-packages"))
    sys.path.insert(next(after_standard, len(sys.path)), folder)
    site.addsitedir(folder)  # for its .pth files


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        try:  # noqa: SIM105 (in a fresh fork, `suppress` takes as long as several moves)
            stream.flush()
        except BaseException:
            pass


def _report(fault: Fault, write_to: int) -> None:
    _flush()
    os.write(2, fault.detail.encode(errors="replace"))
    reply = {
        "type": "fault",
        "python_fault": [fault.cause, fault.message, fault.subject, fault.place],
    }
    os.write(write_to, msgspec.json.encode(reply) + b"\n")
