"""A `folder` of submissions, which may be the export of Canvas, Moodle or Gradescope."""

import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
import yaml
from msgspec import Struct, field
from msgspec.structs import replace

from referee._bots.entrant import Entrant
from referee._bots.locate import folder_bot, found
from referee._config.entrants import submissions
from referee._errors import RefereeError
from referee._league.intake.restore import canvas_bot, restored_bot
from referee._league.intake.upload import Upload, named_upload, tidy
from referee._league.state import Author
from referee._text import excerpt, printable

# The last part is no bare number, or a name that ends in a date would pass for one of these.
_CANVAS = re.compile(
    r"(?P<name>.+?)_(?P<late>LATE_|late_)?(?P<id>\d+)_(?P<serial>\d+)_(?!\d+\.)(?P<file>.+)"
)
_CANVAS_TYPED = re.compile(r".+_\d+_(text|link)\.html")
_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)")
_GRADESCOPE = "submission_metadata.yml"
_SECOND_COPY = re.compile(r"(.+?)(?: ?\(\d+\)|-\d+)")


class _Submitter(Struct):
    name: str = field(name=":name", default="")
    sid: str = field(name=":sid", default="")
    email: str = field(name=":email", default="")


class _Submission(Struct):
    submitters: list[_Submitter] = field(name=":submitters")


def folder_uploads(folder: Path, origin: str, notices: list[str]) -> list[Upload]:
    """Everything in a folder or an archive. What cannot be entered goes into `notices`."""
    uploads: list[Upload] = []

    def without_exports(paths: list[Path]) -> list[Path]:
        if paths and _MOODLE.fullmatch(paths[0].parent.name):  # an archive of one person's folder
            paths = [paths[0].parent]
        links = [path for path in paths if path.is_symlink()]
        paths = [path for path in paths if path not in links]
        if any(path.name == _GRADESCOPE for path in paths):
            uploads.extend(_gradescope(paths[0].parent, notices))
            return []
        # Only if all are exports: one student's folder must not pass for the uploads of others.
        whole = [path for path in paths if path.is_dir() or path.suffix in (".zip", ".py")]
        if whole and all(map(_holds_export, whole)):
            for path in whole:
                uploads.extend(folder_uploads(path, origin, notices))
            return [path for path in paths if path not in whole] + links
        uploads.extend(_moodle(paths, notices))
        paths = [path for path in paths if not _MOODLE.fullmatch(path.name)]
        canvas = _canvas_files(paths)
        uploads.extend(_canvas(canvas))
        typed = [path for path in paths if _CANVAS_TYPED.fullmatch(path.name)]
        notices.extend(f"{path.name} was typed in, not uploaded, so it is no bot" for path in typed)
        return [path for path in paths if path not in canvas and path not in typed] + links

    entrants = submissions(folder, origin, without_exports)
    return uploads + list(_plain(entrants, notices))


def _plain(entrants: list[Entrant], notices: list[str]) -> Iterator[Upload]:
    names = {entrant.name for entrant in entrants}
    for entrant in entrants:
        bot = entrant.bot
        source = entrant.name + (".py" if bot.own and bot.own[0].endswith(".py") else "")
        if entrant.problem and entrant.problem.stray:
            if (stem := entrant.name.partition(".")[0]) in names:
                notices.append(f"{source} is not entered: {entrant.problem.reason}")
            else:
                yield named_upload(replace(entrant, name=stem), source)
        elif (copy := _SECOND_COPY.fullmatch(entrant.name)) and copy[1] in names:
            notices.append(
                f"{source} is not entered: it may be a second upload by {copy[1]}; "
                "put it in place of the first, or give it a name of its own"
            )
        else:
            yield named_upload(entrant, source)


def _is_canvas(path: Path) -> bool:
    return bool(_CANVAS.fullmatch(path.name)) and path.is_file()


def _holds_export(path: Path) -> bool:
    if _MOODLE.fullmatch(path.name) or _is_canvas(path):
        return False
    names: Iterable[str] = ()
    with suppress(OSError, zipfile.BadZipFile, ValueError, NotImplementedError):
        if path.is_dir():
            names = [inner.name for inner in path.iterdir()]
        else:
            with zipfile.ZipFile(path) as archive:
                names = {part for name in archive.namelist() for part in name.split("/")[:2]}
    if "bot.py" in names or "bot.yaml" in names:
        return False
    return any(n == _GRADESCOPE or _MOODLE.fullmatch(n) or _CANVAS.fullmatch(n) for n in names)


def _canvas_files(paths: list[Path]) -> list[Path]:
    """Those that are named as Canvas names them. It never gives one id to two names."""
    matches = {path: _CANVAS.fullmatch(path.name) for path in filter(_is_canvas, paths)}
    names = Counter(id for id, _ in {(m["id"], m["name"]) for m in matches.values() if m})
    return [path for path, match in matches.items() if match and names[match["id"]] == 1]


def _canvas(paths: list[Path]) -> Iterator[Upload]:
    """Files named `lastfirst_[LATE_]USER_FILE_name.py`, where FILE rises with each upload."""
    by_user: defaultdict[str, list[tuple[re.Match[str], Path]]] = defaultdict(list)
    for path in paths:
        if parts := _CANVAS.fullmatch(path.name):
            by_user[parts["id"]].append((parts, path))
    for id, files in by_user.items():
        files.sort(key=lambda file: int(file[0]["serial"]))
        latest = files[-1][0]
        bot = found("", canvas_bot, [(parts["file"], path) for parts, path in files])
        upload = _exported(bot, f"canvas:{id}", [Author(tidy(latest["name"]), (id,))], latest[0])
        yield replace(upload, serial=int(latest["serial"]), late=bool(latest["late"]))


def _moodle(paths: list[Path], notices: list[str]) -> Iterator[Upload]:
    """Folders, or the starts of file names, like `First Last_ID_assignsubmission_file_`."""
    by_person: defaultdict[tuple[str, str], dict[str, Path]] = defaultdict(dict)
    for path in paths:
        if parts := _MOODLE.fullmatch(path.name):
            if parts["kind"] == "file":
                by_person[tidy(parts["name"]), parts["id"]][parts["file"]] = path
            else:
                notices.append(f"{path.name} was typed in, not uploaded, so it is no bot")
    namesakes = Counter(name for name, _ in by_person)
    for (name, id), files in by_person.items():
        bot = found("", folder_bot, files[""]) if "" in files else found("", restored_bot, files)
        # The id is new for each assignment, so only the name is sure to last a season.
        unique = namesakes[name] == 1 and name != "Participant"
        key = f"moodle:{name}" if unique else f"moodle:{name}:{id}"
        # As a grading worksheet writes it. The bare number could be someone else's student id.
        author = Author(name, (f"Participant {id}",))
        yield _exported(bot, key, [author], next(iter(files.values())).name)


def _gradescope(folder: Path, notices: list[str]) -> Iterator[Upload]:
    """Folders named `submission_N`, and a YAML file that says whose each is."""
    path = folder / _GRADESCOPE
    try:
        # The base loader reads Ruby's tags and ids with leading zeros as plain text.
        read = yaml.load(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        listed = msgspec.convert(read, dict[str, _Submission])
    except (OSError, yaml.YAMLError, msgspec.ValidationError, RecursionError) as error:
        raise RefereeError(
            f"{printable(str(path))} cannot be read ({excerpt(str(error), 200)}); export it again"
        ) from None
    present = {
        inner.name for inner in folder.iterdir() if inner.is_dir() and not inner.is_symlink()
    }
    for name in sorted(present | listed.keys()):
        if name.startswith((".", "__")):
            continue
        if name not in present:
            notices.append(f"{name} is in {_GRADESCOPE}, but the export has no such folder")
        elif name not in listed or not listed[name].submitters:
            notices.append(f"{name} is not entered: {_GRADESCOPE} does not say whose it is")
        else:
            people = listed[name].submitters
            authors = [Author(tidy(p.name), tuple(filter(None, (p.sid, p.email)))) for p in people]
            key = "gradescope:" + "+".join(sorted(p.email or p.sid or p.name for p in people))
            upload = _exported(found("", folder_bot, folder / name), key, authors, name)
            yield replace(upload, serial=int(re.sub(r"[^0-9]", "", name) or 0))


def _exported(entrant: Entrant, key: str, authors: list[Author], source: str) -> Upload:
    name = " & ".join(author.name for author in authors)
    entrant = replace(entrant, name=name, bot=replace(entrant.bot, submitted=True))
    return Upload(entrant=entrant, key=key, authors=tuple(authors), source=source, real_name=True)
