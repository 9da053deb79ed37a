"""A bot in a git repository, which is fetched at each update."""

import os
import re
import subprocess
import tarfile
from pathlib import Path

from msgspec.structs import replace

from referee._bots.archives import unpack_tar
from referee._bots.entrant import Entrant
from referee._bots.locate import folder_bot, found
from referee._bots.scratch import remove_tree, scratch_folder
from referee._errors import RefereeError
from referee._text import excerpt

TIMEOUT = 120  # seconds
_URL = re.compile(r"(https?|ssh|git|file)://.+|\w[\w.-]*@\w[\w.-]*:.+")
_LOGIN = re.compile(r"(?<=://)[^/@\s]*@")


def is_git_url(text: str) -> bool:
    return bool(_URL.fullmatch(text))


def without_login(text: str) -> str:
    """The text less any token or password in a URL."""
    return _LOGIN.sub("", text)


def repository_name(url: str) -> str:
    last = re.split(r"[/:\\]", without_login(url).partition("#")[0].rstrip("/"))[-1]
    return last.removesuffix(".git") or "repository"


def fetched(url: str, name: str) -> tuple[Entrant, str]:
    """The bot at the head of `URL` or `URL#BRANCH`, and its commit."""
    address, _, branch = url.partition("#")
    clone = scratch_folder() / "repository"
    try:
        if not is_git_url(url):
            raise RefereeError("it is no git URL, which starts as https:// or git@host: does")
        chosen = [f"--branch={branch}"] if branch else []
        _git("clone", "--quiet", "--depth=1", "--no-checkout", *chosen, "--", address, clone)
        commit = _git("-C", clone, "rev-parse", "--verify", "HEAD")
        entrant = found(name, folder_bot, _unpacked(clone, commit))
    except RefereeError as error:
        problem = without_login(f"cannot fetch {url}: {error}").replace(str(clone), clone.name)
        entrant, commit = Entrant(name).failing(excerpt(problem, 500)), ""
    finally:
        remove_tree(clone.parent)
    return replace(entrant, bot=replace(entrant.bot, submitted=True)), commit


def _unpacked(clone: Path, commit: str) -> Path:
    """The commit's files, taken as any stranger's archive is: within limits, and without links."""
    (copy := scratch_folder() / clone.name).mkdir()
    # These outrank the commit's own attributes, by which git would leave out or rewrite files.
    (clone / ".git/info").mkdir(exist_ok=True)
    (clone / ".git/info/attributes").write_bytes(b"* -export-ignore -export-subst\n")
    command = ["git", "archive", "--format=tar", commit]
    with subprocess.Popen(
        command, cwd=clone, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as git:
        try:
            unpack_tar(git.stdout, copy)
        except (tarfile.TarError, OSError) as error:
            raise RefereeError(f"git cannot export its files: {excerpt(str(error))}") from None
    return copy


def _git(*words: str | Path) -> str:
    # No prompt for a password, which would hang a scheduled job.
    env = os.environ | {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}
    try:
        done = subprocess.run(
            ["git", *words], env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT
        )
    except FileNotFoundError:
        raise RefereeError("git is not on the PATH") from None
    except subprocess.TimeoutExpired:
        raise RefereeError(f"git took more than the limit of {TIMEOUT} s") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines() or ["git failed"]
        raise RefereeError(next((line for line in said if line.startswith("fatal")), said[-1]))
    return done.stdout.decode().strip()
