"""A `folder` item: plain submissions, a website's export, or the exports of several weeks."""

import os
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from referee._bots.entrant import Entrant
from referee._bots.fault import Fault
from referee._bots.files import list_files
from referee._bots.locate import MANIFEST, archive_stem
from referee._config.entrants import NO_SUBMISSION, contents, submissions_among
from referee._errors import RefereeError
from referee._league.intake.entry import Entry, Unentered, named_sender
from referee._league.intake.export import Upload
from referee._league.intake.restore import restored
from referee._league.intake.sender import tidy
from referee._league.intake.websites import WEBSITES
from referee._text import excerpt

SOURCES = (*WEBSITES, "plain")
_SECOND_COPY = re.compile(r"(.+?)(?: ?\(\d+\)|-\d+)")
_SPARE = "not needed: a receipt, or a file that another replaces"
_SHARED = "the same as a teammate's file: see that row"
_MAX_DEPTH = 2  # of exports within the folder


class FolderReader:
    """Accounts for every file, in `entries` or in `unentered`.

    `source` is the config's, if it gives one. `is_student` tells whether a name is in the roster.
    """

    def __init__(
        self, shown: str, origin: str, source: str, is_student: Callable[[str], bool]
    ) -> None:
        self._shown, self._origin, self._source = shown, origin, source
        self._is_student = is_student
        self._websites = {n: site for n, site in WEBSITES.items() if source in ("", n)}
        self.entries: list[Entry] = []
        self.unentered: list[Unentered] = []
        self.notices: list[str] = []

    def read(self, folder: Path) -> None:
        self._read(folder, "")
        if self._source in WEBSITES and self.entries and not any(e.website for e in self.entries):
            self.notices.append(f"{self._shown} holds nothing that is laid out as {self._source}'s")

    def _read(self, folder: Path, export: str) -> None:
        everything = contents(folder, self._origin)
        if everything and self._is_one_upload(everything[0].parent):
            everything = [everything[0].parent]
        paths = [path for path in everything if not path.is_symlink()]
        before = len(self.entries)
        # The commonest layout goes first, since a student can name a file in any other.
        for name in sorted(self._websites, key=lambda name: -_fitting(name, paths)):
            try:
                found = WEBSITES[name].read(paths, bool(self._source))
            except (RefereeError, OSError) as error:
                raise RefereeError(f"{self._origin}: {self._place(export)}: {error}") from None
            is_packed = bool(archive_stem(folder))
            self.entries += [self._entry(u, name, export, is_packed) for u in found.uploads]
            self._leave(found.own, export, "the website's own file")
            for path, problem in found.unowned.items():
                self._refuse(path, export, problem)
            taken = found.paths
            paths = [path for path in paths if path not in taken]
        for path in self._exports(paths, export):
            self._read(path, f"{export}/{path.name}".lstrip("/"))
            paths.remove(path)
        links = [path for path in everything if path.is_symlink()]
        self._plain([*paths, *links], export, private=bool(export) or len(self.entries) > before)

    def _is_one_upload(self, folder: Path) -> bool:
        """Whether an archive held one person's folder, which was taken for a wrapper."""
        foldered = self._websites.keys() & {"moodle", "brightspace"}
        return any(_fitting(name, [folder]) for name in foldered)

    def _exports(self, paths: list[Path], export: str) -> list[Path]:
        """The folders and archives that are exports. One student's must not pass for others'."""
        if export.count("/") + bool(export) >= _MAX_DEPTH:
            return []
        could_enter = [p for p in paths if p.is_dir() or p.suffix == ".py" or archive_stem(p)]
        senders = {path: self._senders_in(path) for path in could_enter}
        found = [
            p for p, n in senders.items() if n and not self._is_student(archive_stem(p) or p.name)
        ]
        if found and len(found) < len(senders) and not self._source:
            is_export = sum(senders[path] for path in found) > 1
            taken = (
                "an export, beside plain submissions" if is_export else "one person's submission"
            )
            self._ask_for_source([path.name for path in found], taken)
            return found if is_export else []
        return found

    def _senders_in(self, path: Path) -> int:
        names: list[tuple[str, ...]] = []
        with suppress(OSError, zipfile.BadZipFile, ValueError, NotImplementedError):
            if path.is_dir():
                inside = [*path.glob("*"), *path.glob("*/*")]
                names = [inner.relative_to(path).parts for inner in inside]
                archives = [p for p in inside if p.parent == path and archive_stem(p)]
            else:
                archives = [path]
            for archive in archives:
                with zipfile.ZipFile(archive) as opened:
                    names += [tuple(name.split("/")) for name in opened.namelist()]
        if any(parts in (("bot.py",), (MANIFEST,)) for parts in names):
            return 0
        tops = {part for parts in names for part in parts[:2]}
        matches = (site.name.fullmatch(top) for site in self._websites.values() for top in tops)
        return max(
            Counter(re for re, _ in {(m.re, m["who"]) for m in matches if m}).values() or [0]
        )

    def _entry(self, upload: Upload, website: str, export: str, is_packed: bool) -> Entry:
        sender = upload.sender
        name = sender.team if sender.is_team else " & ".join(map(str, sender.authors))
        entrant, kept, idle = restored(name, upload)
        files = {path: _files(path) for path in upload.paths}
        unused = {
            file: _SHARED if path in upload.copies else _SPARE
            for path, names in files.items()
            for file in names
            if kept and path not in kept
        }
        for name in idle:
            beside = "not what plays: another bot lies beside it"
            if upload.folder:
                unused[f"{upload.folder.name}/{name}"] = beside
            elif name in upload.files:  # and not inside an archive
                unused[upload.files[name].name] = beside
        clues: dict[str, tuple[float, ...]] = {website: (upload.clue,)}
        if is_packed:  # an archive keeps the time of the upload or of the export
            times = (os.path.getmtime(p.parent / n) for p in files if p.exists() for n in files[p])
            clues["saved"] = (max(times, default=0),)
        if export:  # week2 follows week1
            clues[re.sub(r"\d+", "0", export)] = tuple(map(int, re.findall(r"\d{1,18}", export)))
        return Entry(
            entrant=replace(entrant, origin=self._origin),
            sender=sender,
            source=upload.paths[-1].name,
            website=website,
            folder=self._shown,
            export=export,
            files=tuple(name for names in files.values() for name in names),
            unused=unused,
            idle=idle,
            serial=upload.serial,
            clues=clues,
            late=upload.late,
            private=True,
        )

    def _plain(self, paths: list[Path], export: str, private: bool) -> None:
        entrants = submissions_among(paths, self._origin)
        names = {entrant.name for entrant in entrants.values()}
        starts = Counter(
            start for path in entrants if path.is_dir() for start in _starts(path.name)
        )
        shared = [start for start, count in starts.items() if 2 * count > len(entrants)]
        unclear = [
            p for p in entrants if not self._source and any(_fitting(n, [p]) for n in WEBSITES)
        ]
        self._ask_for_source([path.name for path in unclear], "plain submissions")
        for path, entrant in entrants.items():
            if problem := _second_upload(entrant, names):
                self._refuse(path, export, problem)
                continue
            if entrant.problem and entrant.problem.stray:
                entrant = replace(entrant, name=entrant.name.partition(".")[0])
            # GitHub Classroom names each repository for the assignment, and then a login or team.
            endings = tuple(path.name[len(s) :] for s in shared if path.name.startswith(s))
            is_script = entrant.bot.own and entrant.bot.own[0].endswith(".py")
            entry = Entry(
                entrant=entrant,
                sender=named_sender(entrant.name, "any", endings),
                source=entrants[path].name + (".py" if is_script else ""),
                folder=self._shown,
                export=export,
                files=_files(path),
                private=private or path in unclear,
            )
            self.entries.append(entry)
        if others := [path for path in paths if path not in entrants]:
            self._leave(others, export, f"not entered: {NO_SUBMISSION}")
            listed = excerpt(", ".join(path.name for path in others), 400)
            self.notices.append(
                f"Not entered from {self._place(export)}: {listed} ({NO_SUBMISSION})"
            )

    def _ask_for_source(self, names: list[str], taken_as: str) -> None:
        if names:
            self.notices.append(
                f"{self._shown}: read as {taken_as}: {excerpt(', '.join(names), 200)}; "
                'to settle it, give that "folder" a "source"'
            )

    def _refuse(self, path: Path, export: str, problem: str) -> None:
        self.notices.append(f"{tidy(path.name)} is not entered: {problem}")
        self._leave([path], export, f"not entered: {problem}")

    def _leave(self, paths: Iterable[Path], export: str, outcome: str) -> None:
        names = (name for path in paths for name in _files(path))
        self.unentered += [Unentered(self._shown, export, name, outcome) for name in names]

    def _place(self, export: str) -> str:
        return f"{self._shown}/{export}".rstrip("/")


def _fitting(website: str, paths: list[Path]) -> int:
    return sum(bool(WEBSITES[website].name.fullmatch(path.name)) for path in paths)


def _files(path: Path) -> tuple[str, ...]:
    """A file's name, or the paths of those in a folder. One that is empty or vast has its own."""
    with suppress(Fault, OSError):
        if not path.is_symlink() and (found := list_files([path], ()).files):
            return tuple(file.relative_to(path.parent).as_posix() for file in found)
    return (path.name,)


def _starts(name: str) -> Iterator[str]:
    return (name[: hyphen.end()] for hyphen in re.finditer("-", name))


def _second_upload(entrant: Entrant, names: set[str]) -> str:
    """Why a plain submission is not entered beside another of these names, if it is not."""
    if entrant.problem and entrant.problem.stray:
        return entrant.problem.reason if entrant.name.partition(".")[0] in names else ""
    if (copy := _SECOND_COPY.fullmatch(entrant.name)) and copy[1] in names:
        return (
            f"it may be a second upload by {copy[1]}; "
            "put it in place of the first, or give it a name of its own"
        )
    return ""
