import pytest

from referee._league.similarity.code import source_hashes
from tests.machine import ROOT

PYTHON = (
    "LIMIT = 3\ndef act(view):\n    n = len(view.dice)\n    return view.legal_actions[n > LIMIT]\n"
)
C = "int pick(int n) { return n > 3; }\n"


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


def test_copies_are_listed_with_evidence_and_the_starter_is_set_apart(season):
    starter = (ROOT / "referee/_cli/starters/python/@module@.py.in").read_text("utf-8")
    season.hand_in(
        original=1,
        renamed=season.code(1).replace("view", "table"),
        rewritten=season.code(1) + "\ndef unused(): pass\n",
        honest=2,
        lazy=starter,
        idle=starter,
        borrower="from referee_bots.uniform import act as theirs\ndef act(v): return theirs(v)\n",
        lender="from referee_bots import uniform\ndef act(v): return uniform.act(v)\n",
    )
    assert season.update(games=2).copies == 3
    pairs, apart = season.text("copies.txt").split("Set apart")
    assert "a lead and not a verdict" in pairs
    assert "original and renamed\n  the same code" in pairs
    assert "original and rewritten\n  the same move in all" in pairs
    assert not any(name in pairs for name in ("honest", "lazy", "borrower"))
    assert "lazy, version 1: the same code as the starter" in apart
    assert "borrower, version 1: the same moves as random" in apart
