"""One running server, as teams and strangers meet it."""

import csv
import json
import signal
import socket
import subprocess
from itertools import count

import pytest

from benchmarks.served import Served, quick_bot, until
from referee._jobs.kit.wheel import zipped
from referee._serve.limits import MAX_UPLOAD
from tests.machine import need, need_sandbox

NUMBERS = count()
SWELLING = zipped({"bot.py": b"x", "big": bytes(51 * 2**20)})


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    need_sandbox()
    home = tmp_path_factory.mktemp("contest")
    (home / "contest.yaml").write_text("bots: [odds]\ngames: 2\nisolation: none\n")
    (served := Served(home)).start()
    yield served
    served.stop(signal.SIGKILL)
    assert not any(word in served.log.read_text() for word in ("Traceback", "/team/"))


@pytest.fixture
def link(served):
    return served.join(f"team-{next(NUMBERS)}")


def test_submit_and_curl_get_one_verdict_and_a_refusal_leaves_the_last_version(
    served, link, write, cli
):
    write("mine.py", "from lore import act\n")
    write("lore.py", quick_bot(0.4))
    write("unrelated.py", "SECRET = 1\n")
    accepted = json.loads(cli("submit", "mine.py", "--to", served.url + link, "--json").stdout)
    assert (accepted["accepted"], accepted["version"]) == (True, 1)
    assert all(check["passed"] for check in accepted["checks"])
    assert list(accepted)[-1] == "message"  # where a terminal still shows it
    assert not list(served.folder.rglob("unrelated.py"))

    write("typo.py", "def act(view):\n    return veiw.legal_actions[0]\n")
    said = cli("submit", "typo.py", "--to", served.url + link, status=1).stdout
    assert "NameError" in said and "remedy:" in said and "Version 1 plays on" in said

    write("broken.py", "def act(view:\n")
    curl = [need("curl"), "-s", "--noproxy", "*", "-F", "file=@broken.py", served.url + link]
    refused = json.loads(subprocess.run(curl, capture_output=True).stdout)
    assert refused.keys() == accepted.keys()
    assert (refused["accepted"], refused["version"]) == (False, None)
    assert "SyntaxError" in refused["checks"][0]["message"]
    assert until(lambda: served.state(link)["place"])["version"] == 1


def test_submit_says_when_nothing_was_delivered_and_never_quotes_the_link(served, write, cli):
    write("mine.py", quick_bot(0.4))
    said = cli("submit", "mine.py", "--to", f"{served.url}/team/{'7' * 32}", status=2).stderr
    assert "not delivered" in said and "7" * 32 not in said


def test_an_upload_is_sandboxed_though_the_config_trusts_its_own_bots(served, link):
    verdict = served.hand_in(link, f"open({str(served.folder / 'contest.json')!r})\n").json
    assert not verdict["accepted"] and "FileNotFoundError" in verdict["message"]


@pytest.mark.parametrize(
    ("name", "content", "status", "why"),
    [
        ("bot.py", b" \n", 400, "empty"),
        ("bot.py.txt", b"x", 415, ".py"),
        ("bot.zip", b"not a zip", 200, "damaged"),
        ("bot.zip", zipped({"../bot.py": b"x"}), 200, "outside its folder"),
        ("bot.zip", SWELLING, 200, "limit of 50MB"),
        ("bot.zip", zipped({"inner.zip": SWELLING}), 200, "limit of 50MB"),
    ],
    ids=["empty", "unknown kind", "damaged", "escaping", "swelling", "nested"],
)
def test_what_is_no_bot_is_refused_with_the_cause(served, link, name, content, status, why):
    answer = served.hand_in(link, content, name)
    assert (answer.status, answer.json["accepted"]) == (status, False)
    assert why in answer.json["message"]


@pytest.mark.parametrize("expect", [{}, {"Expect": "100-continue"}])
def test_too_large_an_upload_is_refused_before_it_is_sent(served, link, expect):
    answer = served.ask("POST", link, headers={"Content-Length": str(2 * MAX_UPLOAD)} | expect)
    assert answer.status == 413 and "10MB" in answer.json["message"]


def test_a_client_that_sends_too_large_an_upload_all_the_same_reads_its_refusal(served, link):
    assert "10MB" in served.hand_in(link, bytes(3 * MAX_UPLOAD), "bot.zip").json["message"]


def test_clients_that_never_finish_a_request_hold_up_nobody(served, link):
    slow = [socket.create_connection(("127.0.0.1", served.port)) for _ in range(100)]
    for client in slow:
        client.sendall(f"POST {link} HTTP/1.1\r\nContent-Length: 999\r\n\r\nhalf".encode())
    assert served.state(link)["uploads"] == []
    for client in slow:
        client.close()


def test_no_address_serves_a_file_of_the_folder_or_another_teams_page(served, link):
    until(lambda: served.get("/").status == 200)
    token = link.rpartition("/")[2]
    for path in (
        *("/contest.json", "/links.csv", "/league.json", "/site/index.html", "/feedback/odds.html"),
        *("/entrants/..%2F..%2Fcontest.json", "/entrants/..", "/starters/..%2Fcontest.json"),
        *(f"{link}/../../links.csv", f"{link}/uploads/1", f"{link}0", f"{link[:-1]}/state"),
        *(f"/organiser/{token}", f"/organiser/{token}/state", "/team/%C3%A9", "/final/1.json"),
    ):
        assert served.get(path).status == 404, path
    for path in ("/", "/screen", "/screen.json", "/ratings.json", "/join", link):
        answer = served.get(path)
        assert token.encode() not in answer.body
        assert answer.headers["Referrer-Policy"] == "no-referrer"


def test_links_are_written_for_their_owner_alone_and_a_reissued_one_replaces_the_old(served):
    old = served.join("=1+1")
    number = served.state(served.organiser)["teams"][-1]["number"]
    new = served.post(f"{served.organiser}/teams/{number}/reissue").json["teams"][-1]["link"]
    sheet = served.folder / "links.csv"
    until(lambda: new in sheet.read_text("utf-8-sig"))
    assert [*csv.DictReader(sheet.open(encoding="utf-8-sig"))][-1] == {"name": "'=1+1", "link": new}
    assert served.get(old).status == 404
    assert served.state(new.removeprefix(served.url))["name"] == "=1+1"
    for name in ("links.csv", "organiser-link.txt", "contest.json"):
        assert (served.folder / name).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("header", [{"X-Forwarded-For": "192.0.2.9"}, {"Host": "example.org"}])
def test_only_the_servers_own_machine_is_told_the_join_code(served, header):
    assert served.get("/screen.json").json["code"]
    assert served.ask("GET", "/screen.json", headers=header).json["code"] is None
