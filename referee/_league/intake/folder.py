"""A `folder` item: plain submissions, a website's export, or the exports of several weeks."""

import os
import re
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from referee._bots.fault import Fault
from referee._bots.files import digest_of, list_files
from referee._bots.locate import ENTRY_FILES, archive_stem
from referee._config.submissions import NO_SUBMISSION, contents, submission_name, submissions_among
from referee._errors import RefereeError
from referee._league.intake.entry import Entry, named_sender
from referee._league.intake.export import InRoster, Upload
from referee._league.intake.ledger import FileRecord
from referee._league.intake.restore import restored
from referee._league.intake.sender import Id, Sender, tidy
from referee._league.intake.websites import WEBSITES, layouts_of
from referee._text import excerpt, printable

SOURCES = (*WEBSITES, "plain")
_SECOND_COPY = re.compile(r"(.+?)(?: ?\(\d+\)|-\d+)")
_SPARE = "not needed: a receipt, a teammate's copy, or a file that another replaces"
_IDLE = "not what plays: the bot neither is nor imports it"
_MAX_DEPTH = 2  # of exports within the folder


class FolderReader:
    """Accounts for every file, in `entries` or in `unentered`.

    `source` is the config's, if it gives one.
    """

    def __init__(self, shown: str, origin: str, source: str, in_roster: InRoster) -> None:
        self._shown, self._origin, self._source = shown, origin, source
        self._in_roster = in_roster
        self._websites = [name for name in WEBSITES if source in ("", name)]
        self.entries: list[Entry] = []
        self.unentered: list[FileRecord] = []
        self.notices: list[str] = []

    def read(self, folder: Path) -> None:
        self._read(folder, "")
        if self._source in WEBSITES and self.entries and not any(e.website for e in self.entries):
            self.notices.append(f"{self._shown} holds nothing that is laid out as {self._source}'s")

    def _read(self, folder: Path, export: str) -> None:
        everything = contents(folder, self._origin)
        if everything and {"moodle", "brightspace"} & {*layouts_of(everything[0].parent.name)}:
            everything = [everything[0].parent]  # one person's folder, and no mere wrapper
        paths = [path for path in everything if not path.is_symlink()]
        before = len(self.entries)
        layouts = {path: layouts_of(path.name) for path in paths}
        for name in self._websites:
            # A name that fits two layouts is left, since a student chooses how theirs ends.
            own = [path for path in paths if self._source or layouts[path] in ([], [name])]
            try:
                found = WEBSITES[name].read(own, self._in_roster)
            except (RefereeError, OSError) as error:
                raise RefereeError(f"{self._origin}: {self._place(export)}: {error}") from None
            self.entries += [self._entry(upload, name, export) for upload in found]
            taken = {path for path in paths if found and path.name == WEBSITES[name].own_file}
            self._leave(taken, export, "the website's own file")
            taken.update(path for upload in found for path in upload.paths)
            paths = [path for path in paths if path not in taken]
        could_enter = [p for p in paths if p.is_dir() or p.suffix == ".py" or archive_stem(p)]
        exports = [path for path in could_enter if self._is_export(path, export)]
        # Among plain submissions, it could be one student's way to hand in for the others.
        if self._source or exports == could_enter:
            for path in exports:
                self._read(path, f"{export}/{path.name}".lstrip("/"))
                paths.remove(path)
        paths += [path for path in everything if path.is_symlink()]
        self._plain(paths, exports, export, private=bool(export) or len(self.entries) > before)

    def _is_export(self, path: Path, within: str) -> bool:
        """Whether a folder or archive holds a website's files, and is no one student's bot."""
        if within.count("/") + bool(within) >= _MAX_DEPTH or layouts_of(path.name):
            return False
        names: list[tuple[str, ...]] = []
        with suppress(OSError, zipfile.BadZipFile, ValueError, NotImplementedError):
            if path.is_dir():
                names = [p.relative_to(path).parts for p in [*path.glob("*"), *path.glob("*/*")]]
            for archive in filter(archive_stem, path.glob("*") if path.is_dir() else [path]):
                with zipfile.ZipFile(archive) as opened:
                    names += [tuple(name.split("/")) for name in opened.namelist()]
        return (
            not any(len(parts) == 1 and parts[0] in ENTRY_FILES for parts in names)
            and any(
                {*layouts_of(part)} & {*self._websites} for parts in names for part in parts[:2]
            )
            and not self._in_roster(archive_stem(path) or path.name)
        )

    def _entry(self, upload: Upload, website: str, export: str) -> Entry:
        sender = upload.sender
        name = sender.team if sender.is_team else " & ".join(map(str, sender.authors))
        entrant, kept, idle = restored(name, upload)
        files = {path: _hashes(path) for path in upload.paths}
        spare = [path for path in files if kept and path not in kept]
        unused = {file: _SPARE for path in spare for file in files[path]}
        for file in idle:
            place = (
                f"{upload.folder.name}/{file}"
                if upload.folder
                else upload.files.get(file, Path(file)).name
            )
            unused[place] = _IDLE
        return Entry(
            entrant=replace(entrant, origin=self._origin),
            sender=sender,
            source=upload.paths[-1].name,
            website=website,
            folder=self._shown,
            export=export,
            files={name: hash for hashes in files.values() for name, hash in hashes.items()},
            unused=unused,
            paths=() if self._source else upload.paths,
            idle=idle,
            doubt=upload.doubt,
            serial=upload.serial,
            late=upload.late,
            private=True,
        )

    def _plain(self, paths: list[Path], exports: list[Path], export: str, private: bool) -> None:
        entrants = submissions_among(paths, self._origin)
        names = {entrant.name for entrant in entrants.values()}
        # GitHub Classroom names each repository for the assignment, and then a login or team.
        hyphenated = [path.name for path in entrants if path.is_dir() and "-" in path.name]
        start = os.path.commonprefix(hyphenated)  # noqa: RUF071
        cuts = [hyphen.end() for hyphen in re.finditer("-", start)]
        for path, entrant in entrants.items():
            copy = _SECOND_COPY.fullmatch(entrant.name)
            first = copy[1] if copy and copy[1] in names else ""
            doubt = self._doubt(path, exports) or (
                first and f"it may be a second upload by {first}"
            )
            if entrant.problem and entrant.problem.stray:
                if (name := entrant.name.partition(".")[0]) in names:
                    outcome = f"not entered: {entrant.problem.reason}"
                    self.notices.append(f"{tidy(path.name)} is {outcome}")
                    self._leave([path], export, outcome)
                    continue
                entrant = replace(entrant, name=name)
            endings = tuple(path.name[cut:] for cut in cuts if path.name.startswith(start))
            entry = Entry(
                entrant=entrant,
                sender=named_sender(entrant.name, "any", endings),
                source=tidy(path.name),
                folder=self._shown,
                export=export,
                files=_hashes(path),
                paths=(path,) if doubt and layouts_of(path.name) else (),
                doubt=doubt,
                likely=first,
                private=private or bool(doubt),
            )
            self.entries.append(entry)
        if others := [path for path in paths if path not in entrants]:
            self._leave(others, export, f"not entered: {NO_SUBMISSION}")
            listed = excerpt(", ".join(path.name for path in others), 400)
            self.notices.append(
                f"Not entered from {self._place(export)}: {listed} ({NO_SUBMISSION})"
            )

    def _doubt(self, path: Path, exports: list[Path]) -> str:
        """Why a path may be no plain submission."""
        remedy = 'if the folder holds exports, give it a "source"'
        if path in exports:
            return f"it holds a website's files, but lies among plain submissions ({remedy})"
        if self._source != "plain" and (layouts := layouts_of(path.name)):
            sources = " or ".join(f'"source: {s}"' for s in dict.fromkeys([*layouts, "plain"]))
            return (
                f"it is named like a file from {layouts[0]}, but may be none (to settle that for "
                f"the whole folder, give it {sources})"
            )
        return ""

    def _leave(self, paths: Iterable[Path], export: str, outcome: str) -> None:
        files = (file for path in paths for file in _hashes(path).items())
        self.unentered += [
            FileRecord(folder=self._shown, export=export, file=file, sha256=sha256, outcome=outcome)
            for file, sha256 in files
        ]

    def _place(self, export: str) -> str:
        return f"{self._shown}/{export}".rstrip("/")


def kept_plain(entry: Entry, senders: Mapping[Id, Sender]) -> list[Entry]:
    """The entry, or its files as plain submissions if `senders` has one of them by its name."""
    if not any(Id.of("any", submission_name(path)) in senders for path in entry.paths):
        return [entry]
    entrants = submissions_among(list(entry.paths), entry.entrant.origin)
    spare = {k: v for path in entry.paths if path not in entrants for k, v in _hashes(path).items()}
    return [
        replace(
            entry,
            entrant=replace(entry.entrant, name=own.name, bot=own.bot, problem=own.problem),
            sender=senders.get(Id.of("any", own.name)) or named_sender(own.name),
            source=tidy(path.name),
            website="",
            files=_hashes(path) | spare,
            unused=dict.fromkeys(spare, _SPARE),
            idle=(),
            doubt="",
        )
        for path, own in entrants.items()
    ]


def _hashes(path: Path) -> dict[str, str]:
    """The SHA-256 of a file, or of each in a folder. An empty or vast folder has none."""
    with suppress(Fault, OSError):
        if not path.is_symlink() and (found := list_files([path], ()).files):
            names = (printable(file.relative_to(path.parent).as_posix()) for file in found)
            return dict(zip(names, map(digest_of, found), strict=True))
    return {printable(path.name): ""}
