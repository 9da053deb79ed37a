"""Which files a sandbox shows, as bubblewrap's arguments."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from referee._bots.kinds import Bot

SCRATCH = ("/dev/shm", "/tmp")  # multiprocessing keeps its locks in the first
_MOST_MOUNTED_SINGLY = 100


def scratch_folders(bot: Bot, shown: Collection[str]) -> tuple[str, ...]:
    """Where a bot may create files that last for one match, outermost first.

    The working directory is one, so that a bot may keep a log there as it does on a laptop. Each
    of the bot's own files in it then needs a mount, so a very full folder stays read-only.
    """
    if _is_own(bot.cwd, bot.own):
        # A build can put a link in its place, which would lead a mount anywhere.
        is_real = os.path.realpath(bot.cwd) == bot.cwd and os.path.isdir(bot.cwd)
        if not is_real or len(os.listdir(bot.cwd)) > _MOST_MOUNTED_SINGLY:
            return SCRATCH
    return SCRATCH if bot.cwd in ("/", *shown) else tuple(sorted({*SCRATCH, bot.cwd}))


def _is_own(folder: str, own: Iterable[str]) -> bool:
    return any(Path(folder).is_relative_to(path) for path in own)


def mounts(
    shown: Iterable[str],
    own: Collection[str],
    hidden: Collection[str],
    scratch: Collection[str],
    scratch_size: int,
    building: bool = False,
) -> list[str]:
    """The mounts, shallowest first, so that the rule for a file overrides its folder's.

    Scratch folders of size 0 are read-only. A build may write to the bot's own files.
    """
    wanted = dict.fromkeys(hidden, "hide") | dict.fromkeys(shown, "runtime")
    wanted |= dict.fromkeys(own, "own") | dict.fromkeys(scratch, "scratch")
    for folder in (folder for folder in scratch if _is_own(folder, own)):
        # A link is made again as a link, since a mount would follow it out of the folder.
        inside = [entry for entry in os.scandir(folder) if entry.path not in hidden]
        wanted |= {entry.path: "link" if entry.is_symlink() else "own" for entry in inside}
    words: list[str] = []
    sealed: list[str] = []
    mounted: dict[Path, bool] = {}  # whether the real files are visible from here down
    for name, want in sorted(wanted.items(), key=lambda item: Path(item[0]).parts):
        path = Path(name)
        visible = next((mounted[p] for p in path.parents if p in mounted), False)
        if want == "scratch" and scratch_size:
            words += ["--size", str(scratch_size), "--tmpfs", name]
        elif want == "scratch" or (want == "hide" and visible and path.is_dir()):
            words += ["--tmpfs", name]
            sealed += ["--remount-ro", name]
        elif want == "link" or (want == "runtime" and len(path.parts) == 2 and path.is_symlink()):
            words += ["--symlink", os.readlink(name), name]
        elif not path.exists() or (visible and path.is_symlink()):  # a link takes no mount
            continue
        elif want == "own":
            words += ["--bind" if building else "--ro-bind", name, name]
        elif want == "runtime" and not visible:
            words += ["--ro-bind", name, name]
        elif want == "hide" and visible:
            words += ["--ro-bind", os.devnull, name]
        else:
            continue
        mounted[path] = want in ("own", "runtime")
    return words + sealed
