from pathlib import Path

import pytest

from referee import Bid, read_games
from referee._human_session import addressed
from tests.machine import eventually, processes_in
from tests.playing import bot

PIRATES = ("--rules", "pirates", "--seed", 4)


def test_bids_are_taken_as_people_say_them_and_the_log_is_like_any_other(cli, write, here):
    write("caller.py", bot())
    done = cli("play", "caller.py", *PIRATES, input="3 4\ny\n3x4\n\nthree fours\nn\n")
    games = list(read_games("runs/play"))
    assert [game.rounds[0].moves[0].bid for game in games] == [Bid(3, 4)] * 3
    assert {game.players for game in games} == {("human", "caller")}
    assert len({game.deal for game in games}) == 3
    assert "of 3 games. Replay: referee replay runs/play --game 3" in done.stdout
    eventually(lambda: not processes_in(here))
    assert "3 games verified" in cli("replay", "runs/play", "--verify").stdout
    assert "human" in cli("ratings", "runs/play").stdout
    cli("report", "runs/play")
    assert Path("runs/play/report.html").exists()


def test_an_illegal_move_is_explained_and_asked_again(cli):
    said = cli(
        "play", "--seed", 4, input="liar\n1 1\n11 2\nfish\nodds 4 5\n2 5\n1 2\ndudo\n"
    ).stdout
    for explanation in (
        "nobody can call liar before the first bid",
        "no opening on 1s; the lowest legal bid is 1×2",
        "there are 10 dice in play",
        "That is not a move",
        "4×5 is true with chance 54%",
        "1×2 does not raise",
        "Round 2: 9 dice",
    ):
        assert explanation in said
    assert "FAULT" not in said
    assert not Path("runs/play").exists()


def test_a_second_sitting_on_the_same_seed_has_the_same_dice_and_a_log_of_its_own(cli):
    for _ in range(2):
        cli("play", *PIRATES, input="10 6\n")
    assert (
        Path("runs/play/games.jsonl").read_bytes() == Path("runs/play-2/games.jsonl").read_bytes()
    )


def test_the_person_is_asked_to_show_and_offered_calza(cli):
    rules = "{ones: plain, show: true, calza: any, points: 1}"
    said = cli("play", "odds", "odds", "--rules", rules, "--seed", 4, input="1 2\n6\n3\ny\n").stdout
    assert "Type the face of a die in your cup: 2 2 3 5 5" in said
    assert "You     show a 3" in said
    assert "You     call calza" in said


def test_the_terminal_says_when_ones_turn_plain_and_who_sheds(cli):
    rules = "{ones: until_bid, loss: shed, dice: 1}"
    said = cli("play", "odds", "--rules", rules, "--seed", 4, input="rules\n2 1\nn\n").stdout
    assert "The first player to have no dice wins" in said
    assert "(1s are no longer wild)" in said
    assert "You lose the round for a false bid and keep 1 die." in said
    assert "odds puts a die aside and finishes in place 1." in said


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["human", "human"], "one human seat"),
        (["--name", " "], "--name must"),
        (["odds"] * 10, "9 bots"),
        (["--port", 8000], "needs --web"),
        (["blufer"], "bluffer"),
    ],
)
def test_a_table_that_cannot_be_set_is_refused(cli, arguments, error):
    assert error in cli("play", *arguments, status=2).stderr
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("told", "said"),
    [
        ("You loses 1 die and is out.", "You lose 1 die and are out."),
        ("You wins. Finishing order: 1. You, 2. has", "You win. Finishing order: 1. You, 2. has"),
        (
            "You puts a die aside and finishes in place 1.",
            "You put a die aside and finish in place 1.",
        ),
        ("odds loses 1 die and has 2.", "odds loses 1 die and has 2."),
    ],
)
def test_the_person_is_spoken_to_in_the_second_person(told, said):
    assert addressed(told) == said


def test_under_talk_the_person_speaks_and_hears(cli, write):
    write("echo.py", bot('return LIAR, "\\x1b[2J" + view.moves[-1].note + "?"'))
    typed = f"say {'x' * 201}\nSay I have Five\n3 4\nn\n"
    said = cli("play", "echo.py", "--rules", "{points: 1, talk: true}", input=typed).stdout
    assert "the limit is 200" in said and 'I have Five?"' in said and "\x1b" not in said
    assert next(read_games("runs/play")).rounds[0].notes[0] == (0, "I have Five")
