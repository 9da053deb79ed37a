"""Telling the user what models will cost, and what they did."""

import warnings
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from random import Random

from referee._game.actions import LIAR
from referee._game.rules import Rules
from referee._game.state import ACT, SHOW, GameState
from referee._llm.client import ModelClient
from referee._llm.history import History
from referee._llm.options import ModelOptions, Price
from referee._llm.prompt import messages_for
from referee._llm.transcripts import Usage, money
from referee._text import counted, excerpt, printable

_SAMPLE = 3000  # prompts
_TOKEN = 3  # characters: a prompt is dense with numbers
_REPLY = 300  # tokens


@cache
def calls_per_game(rules: Rules, seats: int) -> float:
    """How often one seat is asked in a game between players who go by the odds."""
    prompts = 0
    for state in _sample(rules, seats):
        prompts += bool(state.prompt)
    return prompts / (state.number + 1) / seats


def announce_calls(
    clients: Mapping[str, ModelClient],
    entrants: int,
    rules: Rules,
    seats: int,
    games: int,
    challengers: Collection[str] = (),
    at_most: bool = False,
    games_per_match: int = 1,
) -> None:
    """Warn of the calls that each model among so many `entrants` will make in `games` in all.

    `challengers` are given where every table has exactly one of them.
    """
    for name, client in clients.items():
        if not challengers:
            share = seats / entrants
        elif name in challengers:
            share = 1 / len(challengers)
        else:
            share = (seats - 1) / (entrants - len(challengers))
        calls = int(_roughly(games * share * calls_per_game(rules, seats)))
        budget, made = client.options.budget, client.requests
        notice = f"{printable(name)} will make {'up to ' * at_most}roughly {counted(calls, 'call')}"
        notice += f" in all, and has made {made:,}" if made > 1 else ""
        notice += f"; its budget is {budget:,}" if budget else ""
        if budget and calls > budget and not at_most:
            notice += ", which will probably run out"
        if price := client.options.price or _charged(client.usage):
            sent = _prompt_length(client.options, rules, seats, games_per_match) / _TOKEN
            received = _reply_tokens(client)
            cost = money(_roughly(calls * price.of(sent, received)))
            notice += (
                f"; the calls will cost roughly {cost}, at {counted(received, 'token')} a reply"
            )
        warnings.warn(notice, stacklevel=1)


def usage_of(clients: Mapping[str, ModelClient]) -> dict[str, Usage]:
    """What these models have spent so far."""
    return {name: client.usage for name, client in clients.items()}


def usage_text(usage: Mapping[str, Usage]) -> str:
    """A paragraph with a line for each model. Empty if there is none."""
    lines = []
    for name, spent in usage.items():
        facts = [
            f"{counted(spent.calls, 'call')}, of which {spent.asked_again:,} asked again after a "
            "bad answer",
            f"{spent.tokens_in:,} tokens in, {spent.tokens_out:,} out",
            spent.cost_text and f"cost {spent.cost_text}",
            f"served as {excerpt(spent.served[0])}" if len(spent.served) == 1 else "",
            spent.change,
        ]
        lines.append(f"  {printable(name)}: {'; '.join(filter(None, facts))}")
    return "\n".join(["Calls to language models", *lines]) if lines else ""


def _sample(rules: Rules, seats: int) -> Iterator[GameState]:
    """Each prompt and each end of a round, in whole games between players who go by the odds."""
    rng, prompts, games = Random(0), 0, 0

    def roll(dice: int) -> tuple[int, ...]:
        return tuple(sorted(rng.choices(range(1, rules.sides + 1), k=dice)))

    while prompts < _SAMPLE:
        state = GameState(rules, seats, games)
        games += 1
        while state.ranks is None:
            state.deal(tuple(map(roll, state.scoreboard.counts)))
            while state.prompt:
                yield state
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
            yield state


def _prompt_length(options: ModelOptions, rules: Rules, seats: int, games_per_match: int) -> float:
    """The mean number of characters that a call sends."""
    history, rng = History(), Random(0)
    lengths: list[int] = []
    for moment, state in enumerate(_sample(rules, seats)):
        if state.prompt and (moment % 31 == 0 or not lengths):
            view = state.view(state.seat, rng)
            messages = messages_for(view, options.prompt, options.system, history.text(view, True))
            lengths.append(sum(len(message["content"]) for message in messages))
        elif not state.prompt and options.memory != "round":
            history.add_round(state.reveal())
            if state.ranks and (
                options.memory == "game" or not (state.number + 1) % games_per_match
            ):
                history = History()
    return sum(lengths) / len(lengths)


def _charged(usage: Usage) -> Price | None:
    """The mean price of the tokens that the endpoint has charged for."""
    if not (usage.cost and usage.tokens_in):
        return None
    price = 1e6 * usage.cost * usage.calls / usage.priced / (usage.tokens_in + usage.tokens_out)
    return Price(price, price)


def _reply_tokens(client: ModelClient) -> int:
    if client.usage.calls > 1:  # the first is only the trial call
        return client.usage.tokens_out // (client.usage.calls - 1)
    limits = map(client.options.sampling.get, ("max_tokens", "max_completion_tokens"))
    return min([_REPLY, *(limit for limit in limits if isinstance(limit, int) and limit > 0)])


def _roughly(number: float) -> float:
    return float(f"{number:.2g}")
