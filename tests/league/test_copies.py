import pytest

from referee._jobs.new import LANGUAGES, starter_files
from referee._league.similarity.code import source_hashes
from referee._league.similarity.statements import house_bot_in
from tests.machine import ROOT

PYTHON = (
    "LIMIT = 3\ndef act(view):\n    n = len(view.dice)\n    return view.legal_actions[n > LIMIT]\n"
)
C = "int pick(int n) { return n > 3; }\n"
SAME = "  the same code, apart from names"
WEAK = "; weak evidence, since simple bots often move alike"


def hashes(name, text):
    return list(source_hashes({name: text.encode()}).values())


@pytest.mark.parametrize(
    ("name", "original", "other", "same"),
    [
        ("a.py", PYTHON, '"""Mine."""\n' + PYTHON.replace("view", "v").replace("LIMIT", "K"), True),
        ("a.py", PYTHON, PYTHON.replace("(view)", "(view: object)").replace("\n", " # hm\n"), True),
        ("a.py", PYTHON, PYTHON.replace("3", "4"), False),
        ("a.py", PYTHON, PYTHON.replace("dice", "moves"), False),
        ("a.c", C, "/* mine */ int f(int k)\n{\n  return k > 3; // hm\n}", True),
        ("a.c", C, C.replace(">", "<"), False),
    ],
)
def test_code_is_compared_apart_from_names_and_comments(name, original, other, same):
    assert (hashes(name, original) == hashes(name, other)) == same


STARTER = (ROOT / "referee/_jobs/starters/python/@module@.py.in").read_text("utf-8")
ELABORATE = (
    "def act(view):\n    x = 0\n"
    + "".join(f"    x += len(view.dice){' + x' * n}\n" for n in range(16))
    + "    return view.legal_actions[x % 7 % len(view.legal_actions)]\n"
)


def test_copies_are_listed_in_groups_with_the_strongest_evidence_first(season, write):
    cut = STARTER.partition("    def on_round_end")[0]
    season.hand_in(
        **{f"copy{n}": season.code(1).replace("view", f"v{n}") for n in range(3)},
        rewritten=season.code(1) + "\nassert act\n",
        honest=2,
        near1=season.code(3),
        near2=season.code(3).replace("0.26", "0.260001"),
        tuned1=ELABORATE,
        tuned2=ELABORATE.replace("% 7", "% 5"),
        lazy=cut,
        idle=cut.replace("0.4", "0.3"),
        slack=cut.replace("0.4", "0.3"),
        still=cut,
        borrower="from referee_bots.uniform import act as theirs\ndef act(v): return theirs(v)\n",
        lender="from referee_bots import uniform\ndef act(v): return uniform.act(v)\n",
        thief="from referee_bots.champion import Champion as Bot\n",
        heir=PYTHON,
    )
    write("2025/alumnus.py", PYTHON.replace("LIMIT", "K"))
    write("2025/another.py", "raise SystemExit\n")
    bots = [{"folder": "2025", "reference": True}, {"folder": "in"}, "odds"]
    assert season.update(games=2, format="gauntlet", bots=bots).copies == 5
    groups, apart = season.text("copies.txt").split("Set apart")
    assert [text.splitlines()[:2] for text in groups.strip().split("\n\n")[2:]] == [
        ["thief", "  the same move as the house bot champion in all 155 positions"],
        [
            "2025/alumnus.py (a reference) and heir",
            SAME + " and comments: 3 statements beyond the starter",
        ],
        [
            "copy0; copy1; copy2 and rewritten",
            SAME + " and comments: 2 statements beyond the starter",
        ],
        ["tuned1 and tuned2", SAME + ", comments and constants: 18 statements beyond the starter"],
        ["near1 and near2", "  the same move in all 155 common positions" + WEAK],
    ]
    assert all(
        f"{name}, version 1: the same code as the starter" in apart for name in ("lazy", "idle")
    )
    assert "borrower, version 1: the same moves as random" in apart
    assert "alumnus" not in season.versions()
    assert season.sheet("intake.csv")[0]["outcome"].startswith("a reference")


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("from referee_bots import master\n", "imports the house bot master"),
        ("import referee_bots.reader as r\n", "imports the house bot reader"),
        ("from referee_bots.odds import act\n", ""),
        (ELABORATE * 2, ""),
    ],
)
def test_a_strong_house_bot_is_found_in_the_code(code, found):
    assert house_bot_in({"bot.py": code.encode()}) == found


def test_a_house_bots_source_is_found_under_other_names_and_constants():
    paths = (ROOT / "bots/referee_bots/champion").glob("*.py")
    text = "\n".join(path.read_text("utf-8") for path in paths).replace("referee_bots", "mine")
    disguised = text.replace("view", "seen").replace("0.5", "0.51")
    assert house_bot_in({"bot.py": disguised.encode()}).endswith("of the house bot champion")


@pytest.mark.parametrize(
    ("name", "extra", "what"),
    [
        ("test_bot.py", "def test_it():\n    assert 1 + 1 == 2\n", "the same code, apart"),
        ("train.py", "print(sum(range(9)))\n", "the same code in some files"),
    ],
)
def test_another_file_beside_a_copy_does_not_hide_it(season, write, monkeypatch, name, extra, what):
    monkeypatch.setattr("referee._league.similarity.copies.baselines", lambda *_: {})
    write("in/a/bot.py", ELABORATE)
    write("in/b/bot.py", ELABORATE)
    write(f"in/b/{name}", extra)
    [notice] = season.update().notices
    assert f"a and b: {what}" in notice and notice in season.text("notices.txt")
    assert "weak" not in season.text("copies.txt")


@pytest.mark.parametrize("lang", [lang for lang in LANGUAGES if lang != "python"])
def test_sharing_a_starters_files_is_no_copy(season, write, monkeypatch, lang):
    monkeypatch.setattr("referee._league.similarity.copies.baselines", lambda *_: {})
    for number, name in enumerate("ab"):
        write(f"in/{name}/bot.py", season.code(number))  # so that no compiler is needed
        for file, content in starter_files(lang).items():
            if file != "bot.yaml":
                write(f"in/{name}/{file}", content.decode())
    assert season.update().copies == 0
