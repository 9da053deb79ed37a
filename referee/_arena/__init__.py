"""Gets entrants ready to play, seats them and plays their blocks. Every job goes through it."""

from referee._arena.arena import Arena, cannot_start, check_workers, frozen, open_arena
from referee._arena.playing import Playing
from referee._bots.terms import Terms

__all__ = ["Arena", "Playing", "Terms", "cannot_start", "check_workers", "frozen", "open_arena"]
