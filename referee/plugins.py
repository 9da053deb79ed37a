"""The hooks that a plugin can implement."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from referee._game.records import Game
    from referee._game.rules import Rules
    from referee._library import Run

__all__ = ["Hooks", "hookimpl"]

hookimpl = pluggy.HookimplMarker("referee")
_hookspec = pluggy.HookspecMarker("referee")


class Hooks:
    """The hooks' signatures. A plugin may implement any of them, and omit unneeded arguments."""

    @_hookspec
    def referee_bots(self) -> Mapping[str, object] | None:
        """Offer bots by name: each a `module:attr` string, or a module's function or class."""

    @_hookspec
    def referee_rules(self) -> Mapping[str, Rules | Mapping[str, object]] | None:
        """Offer rule presets by name: each a `Rules`, or a mapping of its fields."""

    @_hookspec
    def referee_game_finished(self, game: Game) -> None:
        """Called with each game once it is in the log, in log order, in the referee's process."""

    @_hookspec
    def referee_tournament_finished(self, run: Run) -> None:
        """Called with the `Run` once its folder is complete."""
