import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from referee import read_games
from tests.machine import eventually, processes_in
from tests.playing import bot
from tests.web.awkward import TALKER


def fetch(server, route, body=None, **headers):
    connection = HTTPConnection(urlsplit(server.url).netloc)
    body = json.dumps(body) if isinstance(body, dict) else body
    connection.request("GET" if body is None else "POST", route, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def position(server):
    """The next position that asks the person something."""
    return eventually(lambda: (now := json.loads(fetch(server, "/position")[1]))["words"] and now)


def simplest(asked):
    word = asked["words"][-1]
    quantity, face, _ = asked["bids"][0] if word == "bid" else (0, 0, "")
    face = asked["rounds"][-1]["dice"]["cups"][0][0] if word == "show" else face
    return {"turn": asked["turn"], "type": word, "quantity": quantity, "face": face}


@pytest.mark.parametrize("rules", ["{preset: perudo, penalty: die}", "{show: true, penalty: die}"])
def test_nothing_hidden_is_sent_before_the_game_ends(serve, write, rules):
    write("talker.py", TALKER)
    write("wild.py", bot("if view.round == 1: return Bid(99, view.dice[0])"))
    server = serve("wild.py", "python talker.py", "--rules", rules)
    assert fetch(server, "/games/1")[0] == 404
    sent = [position(server)]
    while not sent[-1]["finish"]:
        sent += [json.loads(fetch(server, "/answer", simplest(sent[-1]))[1]), position(server)]
    [game] = read_games("runs/play")
    assert any(round.count is None for round in game.rounds)
    during = json.dumps([asked for asked in sent if not asked["finish"]], ensure_ascii=False)
    assert not any(secret in during for secret in ("I hold", "99×", game.deal))
    assert "99×" in sent[-1]["finish"]["faults"][0]
    for asked in sent:
        for round, logged in zip(asked["rounds"], game.rounds, strict=False):
            called = "end" in round and logged.count is not None
            assert any(map(any, round["dice"]["cups"][1:])) <= called
            for move in round["moves"]:
                assert len(move.get("chances", [])) <= 1 and "dice" not in move
                assert ("true" in move) <= called and "now" not in move
    assert "I hold" in fetch(server, "/games/1")[1]


def test_a_chance_allows_for_the_reroll_and_stays_as_it_was_in_the_history(serve):
    server = serve("odds", "--rules", "{show: true, points: 1}", "--isolation", "none")
    asked = position(server)
    assert asked["rounds"][0]["dice"]["cups"][0] == [2, 2, 3, 5, 5]
    assert [2, 5, "97%"] in asked["bids"]  # one 5 is shown, and nine dice are unseen
    history = []
    for _ in range(3):  # bid, show, and call
        fetch(server, "/answer", simplest(asked))
        asked = position(server)
        figures = [move["chances"] for move in asked["rounds"][0]["moves"] if "bid" in move]
        assert figures[: len(history)] == history
        history = figures
    assert asked["finish"] and len(history) == 2


def test_strangers_and_bad_answers_are_refused_and_change_nothing(serve):
    server = serve()
    asked = position(server)
    good, port = simplest(asked), urlsplit(server.url).port
    assert server.url.startswith("http://127.0.0.1:")
    assert fetch(server, "/", Host=f"localhost:{port}")[0] == 200
    assert fetch(server, "/position", Host=f"elsewhere.invalid:{port}")[0] == 403
    for origin in ("http://elsewhere.invalid", "null", f"http://127.0.0.1:{port + 1}"):
        assert fetch(server, "/answer", good, Origin=origin)[0] == 403
    for body in ("", "[", b'{"turn":"\xff"}', {"type": "bid"}, good | {"face": "2"}):
        assert fetch(server, "/answer", body)[0] == 400
    assert fetch(server, "/answer", " " * 2000)[0] == 413
    for change in ({"turn": "old"}, {"face": 1}, {"quantity": 11}, {"type": "liar"}):
        assert fetch(server, "/answer", good | change)[0] == 409
    assert position(server) == asked
    with ThreadPoolExecutor(4) as pool:
        statuses = pool.map(lambda _: fetch(server, "/answer", good)[0], range(4))
    assert sorted(statuses) == [200, 409, 409, 409]


def test_ctrl_c_leaves_no_process_and_no_empty_log(serve, write, here, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(here))  # a bot works in a temporary copy
    write("mine.py", bot())
    server = serve("mine.py")
    position(server)
    assert len(processes_in(here)) > 1
    server.send_signal(signal.SIGINT)
    assert server.wait(30) == 130
    eventually(lambda: not processes_in(here))
    assert not Path("runs/play").exists()


def test_a_port_in_use_is_an_error(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in cli("play", "--web", "--port", port, status=2).stderr
