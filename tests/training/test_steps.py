"""`export --table steps`"""

import numpy as np
import pytest

from referee import RefereeError, read_games
from referee._game.rng import Rng
from referee._game.state import GameState
from referee._jobs.steps import write_steps
from referee._runs.log import Log
from referee.batch import decode, observe
from tests.playing import bot, log, tournament


def steps_of(source, here, entrant=None):
    write_steps(Log(source), here / "steps.npz", entrant)
    with np.load("steps.npz") as saved:
        return dict(saved)


def test_the_actions_play_the_logged_games_again(here):
    rules = {"preset": "perudo", "show": True, "dice": 2, "talk": True}
    run = tournament("odds", "bluffer", "random", seats=3, rules=rules, games=3, isolation="none")
    steps = steps_of(run.folder, here)
    rows = (dict(zip(steps, row, strict=True)) for row in zip(*steps.values(), strict=True))
    for number, game in enumerate(read_games(run), 1):
        state = GameState(game.rules, 3)
        for round in game.rounds:
            state.deal(round.dice)
            while state.prompt:
                row, view = next(rows), state.view(state.seat, Rng())
                assert all(np.array_equal(row[key], part) for key, part in observe(view).items())
                assert (row["game"], row["entrant"]) == (number, game.players[state.seat])
                assert row["reward"] == 2 - game.ranks[state.seat]
                answer = decode(view, row["action"])
                if state.prompt == "show":
                    state.show(answer, round.moves[len(state.moves)].cup)
                else:
                    (state.act if state.prompt == "act" else state.answer_offer)(answer)
        assert tuple(state.rounds) == game.rounds
    assert next(rows, None) is None


def test_one_entrants_steps_leave_out_its_faults(here, write, cli):
    write("shaky.py", bot("1 / (view.round != 1)"))
    run = tournament({"bot": "shaky.py", "name": "Zoë"}, "odds", isolation="none")
    said = cli("export", "run0", "--table", "steps", "--entrant", "Zoë", "--out", "new/z.npz")
    own = [
        move.type
        for game in read_games(run)
        for round in game.rounds
        for move in round.moves
        if game.players[move.seat] == "Zoë"
    ]
    with np.load("new/z.npz") as steps:
        assert list(steps["entrant"]) == ["Zoë"] * (len(own) - own.count("fault"))
        assert "fault" in own and f"Wrote {len(steps['action'])} steps" in said.stdout
    assert sorted(path.name for path in (here / "new").iterdir()) == [".referee-written", "z.npz"]


def test_what_cannot_be_exported_is_refused_and_the_old_file_stays(here):
    five, three = (
        log(tournament("odds", "bluffer", rules={"dice": dice}, isolation="none"))
        for dice in (5, 3)
    )
    (here / "good.jsonl").write_bytes(five)
    steps_of("good.jsonl", here)
    old = (here / "steps.npz").read_bytes()
    for lines, entrant, complaint in [
        (five + three, None, "bad.jsonl:5: .* other sizes than those of line 1"),
        (five, "ods", 'did you mean "odds"'),
        (five.replace(b'["bid",0,', b'["bid",0,99', 1), None, "bad.jsonl:1: round 1"),
        (b"", None, "no games"),
    ]:
        (here / "bad.jsonl").write_bytes(lines)
        with pytest.raises(RefereeError, match=complaint):
            steps_of("bad.jsonl", here, entrant)
    assert (here / "steps.npz").read_bytes() == old


@pytest.mark.parametrize("flags", ["--table steps --out games.jsonl", "--out steps.npz"])
def test_steps_and_an_archive_go_together(cli, flags):
    assert "--table steps" in cli("export", "games.jsonl", *flags.split(), status=2).stderr
