"""Banks of games, from which a benchmark can draw thousands of tournaments."""

from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from referee._arena import Terms, open_arena
from referee._bots.entrant import Entrant
from referee._bots.registry import installed
from referee._config.entrants import entrant_from_argument
from referee._game.records import Game
from referee._game.rules import Rules
from referee._match.block import Block
from referee._match.seeds import key_and_seating
from referee._ratings.fit import ELO

Ints = NDArray[np.int64]

_decode_lines = msgspec.json.Decoder(Game).decode_lines


class Field(NamedTuple):
    """House bots with three dice each. A number stands for `odds` with that threshold."""

    seats: int
    bots: tuple[str | float, ...]
    blocks: int  # in the bank, for each table
    deals: int  # in each block


class Bank(NamedTuple):
    """`seatings[table, block]` lists entrants, and `ranks[table, block, deal, match]` theirs."""

    seatings: Ints
    ranks: Ints


FIELDS = [
    Field(5, (0.3, 0.3, 0.05, 0.9, "bluffer"), 100, 40),
    Field(3, (0.3, 0.9, "bluffer"), 60, 40),
    Field(4, (0.3, 0.05, "bluffer", "reader"), 60, 40),
    Field(3, (0.3, 0.05, 0.6, "bluffer", "random"), 20, 30),
    Field(3, ("champion", 0.3, "bluffer"), 40, 30),
    Field(6, (0.3, 0.2, 0.4, 0.1, "bluffer", "bluffer"), 60, 30),
    Field(8, (0.3, 0.3, 0.05, 0.9, 0.5, "bluffer", "bluffer", "random"), 60, 20),
]


def bank_of(field: Field, cache: Path | None = None) -> Bank:
    """Play the field's games, unless the `cache` folder has them from an earlier call."""
    if cache is None:
        return _play(field)
    path = (
        cache / f"{'-'.join(map(str, (field.seats, field.blocks, field.deals, *field.bots)))}.npz"
    )
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(path, **_play(field)._asdict())
    return Bank(**np.load(path))


def simulated_bank(seats: int, effect: float, seed: int = 0) -> Bank:
    """One table of like bots, each helped or hurt by the bot before it and the bot after it.

    `effect` is the standard deviation, in Elo, of what a seating does to a bot's strength.
    """
    rng = np.random.default_rng([seed, seats])
    seatings = rng.permuted(np.tile(np.arange(seats), (300, 1)), axis=1)
    before, after = rng.normal(size=(2, seats, seats))
    shifts = before[seatings, np.roll(seatings, 1, 1)] + after[seatings, np.roll(seatings, -1, 1)]
    shifts -= (np.bincount(seatings.ravel(), shifts.ravel()) / len(seatings))[seatings]
    shifts -= shifts.mean(axis=1, keepdims=True)
    strengths = (np.linspace(-50, 50, seats)[seatings] + effect * shifts / shifts.std()) / ELO
    form = strengths[:, None, None] + rng.gumbel(size=(len(seatings), 200, seats, seats))
    return Bank(seatings[None], 1 + (-form).argsort().argsort()[None])


def _play(field: Field) -> Bank:
    entrants = [_entrant(str(number), bot) for number, bot in enumerate(field.bots)]
    tables = list(combinations([entrant.name for entrant in entrants], field.seats))
    blocks = [
        Block(0, *key_and_seating(0, table, index), field.deals)
        for table in tables
        for index in range(field.blocks)
    ]
    with (
        open_arena(entrants, Terms(Rules(dice=3), field.seats, "none"), workers=1) as arena,
        arena.playing() as pool,
    ):
        ranks = [
            [game.ranks[game.players.index(name)] for name in block.seating]
            for block, played in zip(blocks, pool.play(blocks), strict=True)
            for game in _decode_lines(played.lines)
        ]
    shape = len(tables), field.blocks, field.seats
    seatings = np.array([list(map(int, block.seating)) for block in blocks]).reshape(shape)
    return Bank(seatings, np.reshape(ranks, (*shape, field.deals, field.seats)).swapaxes(2, 3))


def _entrant(name: str, bot: str | float) -> Entrant:
    house, options = (bot, {}) if isinstance(bot, str) else ("odds", {"threshold": bot})
    return Entrant(name, entrant_from_argument(house, installed()).bot, options)
