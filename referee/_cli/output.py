"""Results on stdout, and progress on stderr."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import NoReturn

import click
import msgspec
from tqdm import tqdm

from referee._cli.stdout import keep_stdout_for_results
from referee._progress import listening


def reserve_stdout(context: click.Context, _: click.Parameter, as_json: bool) -> bool:
    """Keep stdout for `echo_json`, whatever a plugin prints."""
    if as_json:
        keep_stdout_for_results()
        context.meta[__name__] = sys.stdout
        context.with_resource(redirect_stdout(sys.stderr))
    return as_json


def echo_json(value: object) -> None:
    stdout = click.get_current_context().meta[__name__]
    click.echo(json.dumps(msgspec.to_builtins(value), indent=2), stdout)


def echo_result(result: object, as_json: bool) -> None:
    (echo_json if as_json else click.echo)(result)


def progress_bar(total: int | None, initial: int = 0) -> "tqdm[NoReturn]":
    """A bar with the time left. Sent to a file, it is drawn only every ten seconds."""
    tqdm.monitor_interval = 0
    seldom = 0 if sys.stderr.isatty() else 10
    return tqdm(
        total=total,
        initial=initial,
        unit=" games",
        leave=False,
        dynamic_ncols=True,
        miniters=1,
        mininterval=seldom or 0.1,
        smoothing=0.05,
        delay=seldom,
    )


@contextmanager
def progress_shown() -> "Iterator[list[tqdm[NoReturn]]]":
    """A job's games as a bar. Yields a list, which has the bar once the job has begun to play."""
    bars: list[tqdm[NoReturn]] = []

    def show(done: int, expected: int | None, note: str) -> None:
        if not bars:
            bars.append(stack.enter_context(progress_bar(expected, done)))
        bars[0].total = expected
        bars[0].set_postfix_str(note, refresh=False)
        bars[0].update(done - bars[0].n)

    with ExitStack() as stack, listening(show):
        yield bars


@contextmanager
def notes_shown() -> Iterator[None]:
    """Progress towards an end that is not known. It shows only at a terminal, after a second."""

    def show(done: int, expected: int | None, note: str) -> None:
        line.set_description_str(note, refresh=False)
        line.update()

    with (
        tqdm(bar_format="{desc}, {elapsed}", delay=1, leave=False, disable=None) as line,
        listening(show),
    ):
        yield
