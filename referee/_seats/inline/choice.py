"""Which bots under `isolation: none` run inside the referee, and which still get a process."""

from collections.abc import Sequence

from msgspec.structs import replace

from referee._bots.entrant import Entrant, Isolation


def is_imported_inline(entrant: Entrant, isolation: Isolation | None) -> bool:
    """Whether this is a user's file or module that is to be imported into the referee's process.

    One with packages of its own never is, since one process cannot hold two versions of them.
    """
    bot, level = entrant.bot, entrant.level(isolation)
    return level == "none" and bot.runs == "hosted" and not bot.packages


def kept_apart(entrants: Sequence[Entrant], isolation: Isolation | None) -> list[Entrant]:
    """The entrants, with a process for each that could not safely share the referee's.

    A process has one set of modules, so a bot with modules of its own is inline only if it is
    listed first, and then it is alone there. Games with a language model are played in threads,
    which cannot each have a working directory.
    """
    inline = [entrant for entrant in entrants if is_imported_inline(entrant, isolation)]
    if any(entrant.is_model for entrant in entrants):
        staying = []
    elif inline and inline[0].bot.has_modules and not any(e.bot.in_hand for e in entrants):
        staying = inline[:1]
    else:
        staying = [entrant for entrant in inline if not entrant.bot.has_modules]
    moved = {entrant.name for entrant in inline} - {entrant.name for entrant in staying}
    return [replace(e, isolation="process") if e.name in moved else e for e in entrants]
