"""A stored bot's JSON file, from formats 1 and 2."""

import hashlib
import os
from pathlib import Path
from typing import Any

FORMAT = 3

Json = dict[str, Any]


def migrate_stored_bot(saved: Json) -> Json:
    """The file in the current format. Raises `ValueError` for a format that is still to come."""
    format = saved.get("format", 1)
    if format not in range(1, FORMAT + 1):
        raise ValueError(f"format {format} is unknown; a later release may have written it")
    bot = saved["bot"]
    if format < 2:
        bot = _from_format_1(bot)
    if format < 3:
        bot = _from_format_2(bot)
    return saved | {"format": FORMAT, "bot": bot}


def _from_format_1(bot: Json) -> Json:
    """Format 1 has no number, names each kind by a class, and has a snapshot only of a copy."""
    start = bot.get("start", bot)
    start = start | {"kind": start["type"].removesuffix("Bot").lower()}
    if "start" in bot:
        return bot | {"start": start, "home": bot["cwd"]}
    if start["kind"] == "model":
        return {"start": start, "source": "llm"}
    source = ":".join(filter(None, (start["module"], start["attr"])))
    if not start["own"]:
        return {"start": start, "source": source}
    # Nothing was recorded of an installed bot's code, so it is taken as it is now.
    home = Path(start["own"][0]).parent
    paths = [p for own in map(Path, start["own"]) for p in (own, *own.rglob("*")) if p.is_file()]
    hashes = {
        path.relative_to(home).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in paths
        if "__pycache__" not in path.parts
    }
    return {"start": start, "source": source, "home": str(home), "outside": hashes}


def _from_format_2(bot: Json) -> Json:
    """Format 2 let a bot play among the files around its original, and copied no installed bot."""
    start, home = dict(bot["start"]), bot.get("home", "")
    if start["kind"] in ("house", "model"):
        return bot
    if not bot.get("stored"):
        # The installed files stand in for the copy. Their hashes are checked before they play.
        own = [Path(path).name for path in start["own"]]
        files = {n: d for n, d in bot["outside"].items() if Path(n).parts[0] in own}
        start |= {"cwd": ".", "own": own}
        bot = bot | {"stored": home, "files": files}
    elif not start.get("cwd"):  # a command whose files all lie elsewhere than the config
        start["cwd"], home = ".", bot["root"]
    if start["kind"] == "module":
        start["folder"] = os.path.dirname(start["own"][0]) or "."
    command, trusted = start.get("command", [""]), not start.get("submitted")
    runtime = Path(os.path.abspath(Path(bot.get("home", ""), command[0])))
    in_environment = command[0] and (runtime.parent.parent / "pyvenv.cfg").is_file()
    return bot | {
        "start": start,
        "home": home if trusted else "",
        "words": {
            n: name for n, name in bot.get("words", {}).items() if os.path.isabs(command[int(n)])
        },
        "runtime": str(runtime) if trusted and in_environment else "",
        "incomplete": trusted,
    }
