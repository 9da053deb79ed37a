"""`referee solve` and `referee exploit`, as a user runs them."""

import json

import pytest
from click.testing import CliRunner

from referee._cli import referee

SMALL = "{ones: plain, sides: 3}"


def run(*arguments):
    return CliRunner().invoke(referee, arguments, catch_exceptions=False)


def test_solve_takes_the_openers_dice_first():
    two_open, one_opens = (
        json.loads(run("solve", "--rules", SMALL, "--dice", dice, "--json").stdout)
        for dice in ("2,1", "1,2")
    )
    assert two_open.keys() == {"value", "margin"}
    assert two_open["value"] == pytest.approx(1 / 9, abs=1e-4)
    assert one_opens["value"] < 0


def test_solve_gives_the_value_in_words_and_an_opening_for_each_hand():
    text = run("solve", "--rules", "basic").stdout
    assert "Value to the opener: -0.1111" in text
    assert "the opener wins 44.4% of rounds" in text
    assert [line.split()[0] for line in text.splitlines()[-6:]] == list("123456")


def test_exploit_reports_the_same_figure_as_text_and_as_json():
    found = json.loads(run("exploit", "random", "--rules", SMALL, "--json").stdout)
    text = run("exploit", "random", "--rules", SMALL).stdout
    assert found.keys() == {"exploitability", "margin", "method", "losses", "faults"}
    assert f"Exploitability of random: {found['exploitability']:.6f} (exact" in text
    shares = [loss["share"] for loss in found["losses"]]
    assert shares == pytest.approx(sorted(shares, reverse=True))
    assert all(loss["position"] in text for loss in found["losses"])


def test_a_sampled_figure_has_an_interval_and_is_repeatable():
    first, second = (run("exploit", "bluffer", "--samples", "3000").stdout for _ in range(2))
    assert first == second
    assert " ± 0.0" in first


def test_what_a_policy_prints_stays_out_of_the_results_and_its_faults_are_listed(tmp_path):
    bot = tmp_path / "noisy.py"
    bot.write_text(
        "def act(view): return view.legal_bids[0]\n"
        "def policy(view): print('thinking'); return {act(view): 1}\n"
    )
    assert json.loads(run("exploit", str(bot), "--rules", SMALL, "--json").stdout)["faults"] > 0
    assert "it faults (crash): IndexError" in run("exploit", str(bot), "--rules", SMALL).stdout


@pytest.mark.parametrize("command", [("solve",), ("exploit", "random")])
@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--dice", "5,5"), "the limit is"),
        (("--dice", "3"), "as in 2,1"),
        (("--dice", "0,1"), "from 1 to 10"),
        (("--rules", "perudo"), "calza: none"),
    ],
)
def test_a_round_that_cannot_be_studied_is_bad_usage(command, options, complaint):
    result = run(*command, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert complaint in result.stderr
