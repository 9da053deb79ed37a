"""`git:REV:PATH`: a bot's files as they were at a revision of the user's own repository."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from referee._bots.archives import too_large
from referee._bots.fault import Fault
from referee._bots.files import MAX_BYTES, MAX_FILES, list_files, with_imports
from referee._bots.scratch import scratch_folder
from referee._errors import RefereeError
from referee._text import excerpt


def checked_out(revision: str, name: str, base: Path, files: Sequence[str]) -> tuple[Path, Path]:
    """The path in a scratch checkout, and the folder there that stands for `base`.

    `name` starts from `base`, or else from the top of the repository, as git's own paths do.
    The checkout also has the `files`. What git does not track, such as weights, is as it is now.
    """
    base = base.resolve()
    near = next(folder for folder in (base / name).parents if os.path.isdir(folder))
    top = _git(base, "rev-parse", "--show-toplevel") or _git(near, "rev-parse", "--show-toplevel")
    if not top:
        raise RefereeError(f"{excerpt(str(base), 200)} is not in a git repository that git trusts")
    root = Path(top).resolve()
    tree = _git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
    if not tree:
        raise RefereeError(
            f'git knows no revision "{excerpt(revision)}" here; a shallow clone must fetch it first'
        )
    for path in (Path(os.path.abspath(start / name)) for start in (base, root)):
        if path.is_relative_to(root):
            inside = "/".join(path.relative_to(root).parts)
            if kind := _git(root, "cat-file", "-t", f"{tree}:{inside}"):
                break
    else:
        raise RefereeError(f'revision "{excerpt(revision)}" has no "{excerpt(name)}"')
    base = base if base.is_relative_to(root) else root
    is_folder = path.name == "bot.yaml" or (
        path.name == "bot.py" and path.parent not in (base, *base.parents)
    )
    wanted = [
        path.parent if is_folder else path,
        *(Path(os.path.abspath(base / file)) for file in files),
    ]
    copy = scratch_folder() / (root.name or "repository")
    (copy / base.relative_to(root)).mkdir(parents=True)
    tracked = _tracked(root, tree)
    others = _git(root, "ls-files", "-z", "--others", "--directory").split("\0")
    untracked = [root / name for name in others if name and name not in tracked]

    def take(paths: Sequence[Path]) -> None:
        chosen = set(paths)
        names = [n for n in tracked if not chosen.isdisjoint([root / n, *(root / n).parents])]
        if len(names) > MAX_FILES or sum(tracked[name] for name in names) > MAX_BYTES:
            raise too_large()
        names = [name for name in names if not os.path.lexists(copy / name)]
        _export(root, tree, names, copy)
        _copy_untracked(paths, untracked, root, copy)
        targets = (Path(os.path.realpath(copy / n)) for n in names if (copy / n).is_symlink())
        if linked := [root / to.relative_to(copy) for to in targets if to.is_relative_to(copy)]:
            take(linked)

    # Only the checked-out file can say which of its neighbours it imports, so all are offered.
    code = [root / name for name in tracked if name.endswith(".py")] if kind != "tree" else []
    take([*wanted, *(file for file in code if file.is_relative_to(path.parent))])
    if kind != "tree":
        modules = [root / name for name in tracked if name.endswith("/__init__.py")]
        packages = [file.parent for file in modules if file.parent.parent == path.parent]
        there = copy / path.relative_to(root)
        imported = {file.name for file in with_imports([there], there.parent, follow=True)}
        beside = [other for other in untracked if other.parent == path.parent]
        take(
            [path.with_name("requirements.txt"), *(p for p in packages if p.name in imported)]
            + [
                other
                for other in beside
                if other.suffix == ".py" or (other / "__init__.py").is_file()
            ]
        )
    return copy / path.relative_to(root), copy / base.relative_to(root)


def _tracked(root: Path, tree: str) -> dict[str, int]:
    """The size of each file of the revision, by its path from the top of the repository."""
    sizes = {}
    for entry in filter(None, _git(root, "ls-tree", "-r", "-l", "-z", tree).split("\0")):
        about, _, name = entry.partition("\t")
        if (size := about.split()[-1]).isdigit():  # a submodule has none
            sizes[name] = int(size)
    return sizes


def _copy_untracked(wanted: Sequence[Path], untracked: list[Path], root: Path, copy: Path) -> None:
    inside = [other for other in untracked if any(map(other.is_relative_to, wanted))]
    around = [path for path in wanted if any(map(path.is_relative_to, untracked))]
    for path in (*inside, *around):
        with suppress(OSError, Fault):  # the bot will be told of whatever it misses
            if path.name == ".venv":  # never copied, but a command may name its Python
                os.symlink(path, copy / path.relative_to(root))
                continue
            for file in list_files([path], (), follow=True).files:
                if not (there := copy / file.relative_to(root)).exists():
                    there.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(file, there)


def _export(root: Path, tree: str, files: list[str], copy: Path) -> None:
    """Check the files out through an index of our own. `git archive` would leave some out."""
    env = os.environ | {"GIT_INDEX_FILE": f"{copy}.index"}
    names = b"".join(os.fsencode(name) + b"\0" for name in files)
    for words in (
        ("-c", "core.splitIndex=false", "read-tree", tree),
        ("checkout-index", "-z", "--stdin", f"--prefix={copy.as_posix()}/"),
    ):
        done = subprocess.run(["git", *words], cwd=root, env=env, input=names, capture_output=True)
        if done.returncode:
            raise RefereeError(f"git cannot export its files: {excerpt(os.fsdecode(done.stderr))}")
    # An absolute link into the repository would lead back to the files as they are now.
    for link in filter(Path.is_symlink, (copy / name for name in files)):
        target = link.readlink()
        if target.is_absolute() and (real := Path(os.path.realpath(target))).is_relative_to(root):
            link.unlink()
            link.symlink_to(os.path.relpath(copy / real.relative_to(root), link.parent))


def _git(folder: Path, *words: str) -> str:
    """What git prints; empty if it fails."""
    try:
        done = subprocess.run(["git", *words], cwd=folder, capture_output=True)
    except FileNotFoundError:
        raise RefereeError("git:REV:PATH needs git, which is not on the PATH") from None
    return "" if done.returncode else os.fsdecode(done.stdout).rstrip("\r\n")
