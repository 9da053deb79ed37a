import io
import stat
import tarfile
import zipfile

import pytest

from referee import RefereeError, play
from referee._bots import archives
from referee._bots.archives import unpack
from referee._config.submissions import submissions
from tests.playing import bot, log, tournament


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files, **fields):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            member = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content.encode()))
    return data.getvalue()


both = pytest.mark.parametrize(("name", "pack"), [("a.zip", zipped), ("a.tar.gz", tarred)])


def test_a_classes_zip_of_archives_plays_as_the_folders_would(write, here):
    source = bot("return view.legal_actions[int(open('data/n').read())]")
    for name in ("a", "b", "Zoë"):
        write(f"class/{name}/bot.py", source)
        write(f"class/{name}/data/n", "0")
    write("class/d.py", bot())
    from_windows = zipped({"bot.py": source, "data\\n": "0"})
    from_mac = zipped({"x/bot.py": source, "x/data/n": "0", "__MACOSX/x/._bot.py": ""})
    handed_in = {
        "week 1/a.zip": from_windows,
        "week 1/b.tar.gz": tarred({"./bot.py": source, "./data/n": "0"}),
        "week 1/Zoë/upload.ZIP": from_mac,
        "week 1/d.py": bot(),
    }
    (here / "class.zip").write_bytes(zipped(handed_in))
    runs = [tournament({"folder": f}, games=2, isolation="none") for f in ("class", "class.zip")]
    assert log(runs[0]) == log(runs[1])
    tournament({"folder": "class.zip"}, isolation="none", out=runs[1].folder, resume=True)


@both
def test_an_archive_is_a_bot(here, name, pack):
    (here / name).write_bytes(pack({"bot.py": bot()}))
    assert play([name, "odds"]).players == ("a", "odds")


@both
@pytest.mark.parametrize("path", ["../out", "x/../../out", "/out", "..\\out", "C:/out"])
def test_a_path_that_leaves_the_folder_is_refused(here, name, pack, path):
    (here / name).write_bytes(pack({path: "x"}))
    with pytest.raises(RefereeError, match="outside its folder"):
        unpack(here / name, "a")


def test_no_link_is_made_or_followed(here):
    (here / "outside").mkdir()
    soft, hard, in_zip = tarfile.TarInfo("link"), tarfile.TarInfo("hard"), zipfile.ZipInfo("link")
    soft.type, soft.linkname = tarfile.SYMTYPE, str(here / "outside")
    hard.type, hard.linkname = tarfile.LNKTYPE, str(here / "a.zip")
    in_zip.external_attr = (stat.S_IFLNK | 0o777) << 16
    (here / "a.zip").write_bytes(zipped({in_zip: str(here / "outside"), "link/file": "x"}))
    (here / "a.tgz").write_bytes(tarred({soft: "", hard: "", "link/file": "x"}))
    for name in ("a.zip", "a.tgz"):
        folder = unpack(here / name, "a")
        assert sorted(path.name for path in folder.rglob("*")) == ["file", "link"]
    assert not any((here / "outside").iterdir())


@both
@pytest.mark.parametrize(
    "files", [{"big": "0" * 50_000}, dict.fromkeys("abcdefghijkl", ""), {"d/" * 40 + "x": ""}]
)
def test_an_archive_past_a_limit_is_refused(here, monkeypatch, name, pack, files):
    monkeypatch.setattr(archives, "MAX_BYTES", 40_000)
    monkeypatch.setattr(archives, "MAX_FILES", 10)
    (here / name).write_bytes(pack(files))
    with pytest.raises(RefereeError, match="past the limit"):
        unpack(here / name, "a")


def test_a_bad_archive_leaves_out_its_owner_alone(here):
    good = zipped({"bot.py": bot()})
    handed_in = {"good.zip": good, "cut.zip": good[:60], "deep.zip": zipped({"in.zip": good})}
    (here / "class.zip").write_bytes(zipped(handed_in))
    run = tournament({"folder": "class.zip"}, "odds", games=2, isolation="none")
    assert {rating.name for rating in run.ratings} == {"good", "odds"}
    reasons = (run.folder / "ratings.csv").read_text(encoding="utf-8-sig")
    assert "cut.zip: it is damaged" in reasons and "nested only once" in reasons


@both
@pytest.mark.parametrize("wrapper", ["", "class/"])
def test_a_huge_submission_in_a_classes_archive_stops_no_other(
    here, monkeypatch, name, pack, wrapper
):
    monkeypatch.setattr(archives, "MAX_BYTES", 40_000)
    monkeypatch.setattr(archives, "MAX_FILES", 10)
    files = {f"{who}/bot.py": bot() for who in ("good", "venv", "many", "large", "deep")}
    files |= {f"{folder}/{n}": "" for folder in ("venv/.venv", "many/lib") for n in range(200)}
    files |= {"large/data": "0" * 50_000, "deep/" + "d/" * 40 + "x": ""}
    (here / name).write_bytes(pack({wrapper + path: text for path, text in files.items()}))
    problems = {entrant.name: entrant.problem for entrant in submissions(here / name, "")}
    assert not problems.pop("good") and not problems.pop("venv")
    assert len(problems) == 3 and all("past the limit" in p.reason for p in problems.values())
