"""Telling the user what models will cost, and what they did."""

import warnings
from collections.abc import Collection, Mapping
from functools import cache
from random import Random

from referee._game.actions import LIAR
from referee._game.rules import Rules
from referee._game.state import ACT, SHOW, GameState
from referee._llm.account import Account
from referee._llm.transcripts import Usage
from referee._text import counted, printable

_SAMPLE = 3000  # prompts


@cache
def calls_per_game(rules: Rules, seats: int) -> float:
    """How often one seat is asked in a game between players who go by the odds."""
    rng, prompts, games = Random(0), 0, 0

    def roll(dice: int) -> tuple[int, ...]:
        return tuple(sorted(rng.choices(range(1, rules.sides + 1), k=dice)))

    while prompts < _SAMPLE:
        state = GameState(rules, seats)
        games += 1
        while state.ranks is None:
            state.deal(tuple(map(roll, state.scoreboard.counts)))
            while state.prompt:
                prompts += 1
                view = state.view(state.seat, rng)
                if state.prompt == SHOW:
                    state.show(view.dice[0], roll(len(view.dice) - 1))
                elif state.prompt != ACT:
                    state.answer_offer(False)
                elif view.bid and not (view.legal_bids and view.chance(view.bid) >= 0.4):
                    state.act(LIAR)
                else:
                    state.act(max(reversed(view.legal_bids[: rules.sides]), key=view.chance))
    return prompts / games / seats


def announce_calls(
    accounts: Mapping[str, Account],
    entrants: int,
    rules: Rules,
    seats: int,
    games: int,
    challengers: Collection[str] = (),
    at_most: bool = False,
) -> None:
    """Warn of the calls that each model among so many `entrants` will make in `games` in all.

    `challengers` are given where every table has exactly one of them.
    """
    for name, account in accounts.items():
        if not challengers:
            share = seats / entrants
        elif name in challengers:
            share = 1 / len(challengers)
        else:
            share = (seats - 1) / (entrants - len(challengers))
        calls = int(float(f"{games * share * calls_per_game(rules, seats):.2g}"))
        budget, made = account.options.budget, account.usage.calls
        notice = f"{printable(name)} will make {'up to ' * at_most}roughly {counted(calls, 'call')}"
        notice += f" in all, and has made {made:,}" if made > 1 else ""
        notice += f"; its budget is {budget:,}" if budget else "; it has no budget"
        account.announced = True
        warnings.warn(notice, stacklevel=1)


def usage_of(accounts: Mapping[str, Account]) -> dict[str, Usage]:
    """What these models have spent so far."""
    return {name: account.usage for name, account in accounts.items()}


def usage_text(usage: Mapping[str, Usage]) -> str:
    """A paragraph with a line for each model. Empty if there is none."""
    lines = [
        f"  {printable(name)}: {counted(spent.calls, 'call')}, of which {spent.asked_again:,} "
        f"asked again after a bad answer; {spent.tokens_in:,} tokens in, {spent.tokens_out:,} out"
        for name, spent in usage.items()
    ]
    return "\n".join(["Calls to language models", *lines]) if lines else ""
