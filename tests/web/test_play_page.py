import signal
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from referee import read_games
from tests.machine import eventually
from tests.playing import bot
from tests.web.awkward import HOSTILE, TALKER


def choices(page):
    """The buttons that answer the referee, once it is asking."""
    page.wait_for_selector("#controls[aria-busy=false]")
    return page.locator(".actions button:visible:enabled").evaluate_all("b => b.map(b => b.id)")


def click_to_the_end(page, *preferred):
    clicked = set()
    while "again" not in (offered := choices(page)):
        word = next((word for word in [*preferred, *offered] if word in offered), "showable button")
        page.click(f"#{word} >> nth=0")
        clicked.add(word)
    return clicked


def waiting(condition="True"):
    """Lines for a bot, which then moves only once the test has made the file `go`."""
    go = str(Path("go").absolute())
    return f"while {condition} and not os.path.exists({go!r}): time.sleep(0.01)\n"


def enabled(page, row):
    return page.locator(f"#{row} :enabled").evaluate_all("chips => chips.map(c => +c.value)")


def test_a_whole_game_is_played_by_clicking_then_logged_and_counted_once(page, serve, cli):
    page.goto(serve("--rules", "{dice: 2}").url)
    assert choices(page) == ["bid"]
    expect(page.locator("#rivals bdi")).to_have_text("bluffer")
    expect(page.locator("#rivals").get_by_label("hidden die")).to_have_count(2)
    expect(page.locator("#help")).to_be_visible()
    expect(page.locator("#help")).to_contain_text("Each player starts with 2 dice")
    expect(page.locator("#ones")).to_contain_text("1s are wild")
    assert click_to_the_end(page, "liar") == {"bid", "liar", "next"}
    [game] = read_games("runs/play")
    won = game.ranks[0] == 1
    expect(page.locator(".finish")).to_have_text("You win." if won else "bluffer wins.")
    expect(page.locator("#history section")).to_have_count(len(game.rounds))
    assert "1 game verified" in cli("replay", "runs/play", "--verify").stdout
    page.reload()
    assert choices(page) == ["again"]
    expect(page.locator("#help")).to_be_hidden()
    record = f"{won:d} won · {not won:d} lost"
    expect(page.locator("#record")).to_have_text(record)
    with page.expect_popup() as replay:
        page.click("#review")
    expect(replay.value.locator(".seat bdi")).to_have_text(["human", "bluffer"])
    expect(replay.value.locator("#reviewed")).to_be_visible()
    page.evaluate("void (performance.now = () => 1)")  # or a busy machine could part two presses
    page.press("#again", "Enter")
    expect(page.locator("#bid")).to_be_visible()
    assert choices(page) == ["bid"]
    page.keyboard.press("Enter")
    assert choices(page) == ["bid"]
    page.goto(serve().url)
    expect(page.locator("#record")).to_have_text(record)
    expect(page.locator("#help")).to_be_visible()  # the rules are new
    page.click("#forget")
    page.keyboard.press("Enter")  # the safe button has the focus
    page.reload()
    expect(page.locator("#record")).to_have_text(record)
    expect(page.locator(".move")).to_have_count(0)
    page.click("#forget")
    page.click("#reset")
    expect(page.locator("#record")).to_have_text("0 won · 0 lost")
    page.context.add_cookies([{"name": "referee_record", "value": "7.2.ab12", "url": page.url}])
    for _ in range(2):  # the record that release 1 kept in a cookie is taken over once
        page.reload()
        expect(page.locator("#record")).to_have_text("7 won · 2 lost")


def test_only_legal_raises_can_be_built_and_a_reload_resumes(page, serve, write):
    write("bidder.py", "from referee import Bid\ndef act(view): return Bid(5, 3)")
    page.goto(serve("bidder.py").url)
    choices(page)
    assert enabled(page, "faces") == [2, 3, 4, 5, 6]
    page.dblclick("#bid")
    assert choices(page) == ["bid", "liar"]
    page.reload()
    choices(page)
    expect(page.locator(".move")).to_have_count(2)
    expect(page.locator("#own .cup")).to_match_aria_snapshot(
        "\n".join(f'- img "{face}"' for face in (2, 2, 3, 5, 5))
    )
    expect(page.locator(".odds .share")).to_have_text("5%")
    assert (enabled(page, "quantities"), enabled(page, "faces")) == ([*range(3, 11)], [1, 4, 5, 6])
    page.click("#faces [value='5']")
    expect(page.locator("#bid")).to_contain_text("21% likely")
    page.keyboard.press("ArrowDown")
    assert enabled(page, "faces") == [1]
    page.keyboard.press("ArrowUp")
    expect(page.locator("#faces [aria-pressed=true]")).to_have_attribute("value", "5")
    expect(page.locator("#liar")).to_contain_text("95% likely right")
    page.keyboard.press("l")
    assert choices(page) == ["next"]
    expect(page.get_by_label("hidden die")).to_have_count(0)
    expect(page.locator("#losses")).to_contain_text("bidder loses 1 die for a false bid")
    page.evaluate("void (performance.now = () => 1)")  # or a busy machine could part two presses
    page.keyboard.press("Space")
    expect(page.locator("#centre")).to_contain_text("Round 2")
    choices(page)
    made = page.locator(".move").count()
    expect(page.locator("#bid")).to_be_focused()
    for key in ("Space", "Enter"):
        page.keyboard.press(key)
        assert "bid" in choices(page)
        assert page.locator(".move").count() == made


def test_calza_and_show_have_controls_and_names_stay_text_on_a_phone(page, serve, write):
    write("talker.py", TALKER)
    talker = f"{{name: '{HOSTILE}', command: python talker.py}}"
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(serve("odds", talker, "--rules", "{dice: 2, calza: any, show: true, points: 1}").url)
    expect(page.locator("#help")).to_contain_text("rerolls the rest")
    page.click("#understood")
    assert click_to_the_end(page, "calza") >= {"calza", "showable button"}
    expect(page.locator("#rivals bdi")).to_have_text(["odds", HOSTILE])
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("#review")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_under_talk_the_person_hears_the_bots_and_is_heard(page, serve, write):
    write("echo.py", bot("return view.legal_bids[0], '<img src=x>' + view.moves[-1].note"))
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(serve("echo.py", "--rules", "{talk: true}", "--isolation", "none").url)
    page.click("#understood")
    choices(page)
    page.keyboard.type("tlucky 骰子\n")
    expect(page.locator("#centre .aloud")).to_have_text("echo: <img src=x>lucky 骰子")
    expect(page.locator("#centre .aloud")).to_be_in_viewport(ratio=1)
    choices(page)
    page.click("#liar")
    assert choices(page) == ["next"]
    expect(page.locator("#history .talk")).to_have_text(["lucky 骰子", "<img src=x>lucky 骰子"])


def test_typing_while_a_slow_bot_moves_never_makes_a_move(page, serve, write):
    move = "return LIAR if len(view.moves) > 1 else view.legal_bids[0]"
    write("slow.py", bot(waiting("view.round == 0") + move))
    flags = "--rules", "{talk: true}", "--limits", "{move: 60s}", "--isolation", "none"
    page.goto(serve("slow.py", *flags).url)
    box, line = page.locator("#say"), " l c lucky call "
    for moves, asked in ((2, ["bid", "liar"]), (4, ["next"])):
        choices(page)
        Path("go").unlink(missing_ok=True)
        page.click("#bid")
        expect(page.locator("#waiting")).to_have_text("slow is thinking…")
        box.click()  # it is still empty when the bot's move arrives
        Path("go").touch()
        assert choices(page) == asked
        page.keyboard.type(line)
        expect(box).to_have_value(line)
        assert (choices(page), page.locator(".move").count()) == (asked, moves)
    expect(page.locator("#history .talk")).to_have_text([line.strip()])
    page.click("#next")
    choices(page)
    made = page.locator(".move").count()
    box.press("Enter")  # the line was begun on another screen
    expect(page.locator("#bid")).to_be_focused()
    expect(box).to_have_value(line)
    assert page.locator(".move").count() == made


def test_a_line_outlives_a_pass_and_going_out_is_counted_and_logged_unasked(page, serve, write):
    move = "return LIAR if view.bid and view.bid.quantity > 1 else view.legal_bids[0]"
    write("meek.py", bot(move))
    write("slow.py", bot(waiting("not view.counts[0]") + move))
    rules = "{dice: 1, calza: any, talk: true}"
    server = serve("meek.py", "slow.py", "--rules", rules, "--limits", "{move: 60s}")
    page.goto(server.url)
    choices(page)
    page.click("#bid")
    assert choices(page) == ["pass", "calza"]
    page.fill("#say", "kept")
    page.click("#pass")
    choices(page)
    page.click("#quantities [value='3']")
    page.click("#faces [value='6']")
    page.click("#bid")
    assert choices(page) == ["next"]
    expect(page.locator("#history .talk")).to_have_text(["kept"])
    expect(page.locator("#losses")).to_contain_text("are out")
    expect(page.locator("#record")).to_have_text("0 won · 1 lost")
    page.goto("about:blank")
    server.send_signal(signal.SIGINT)
    eventually(lambda: "finishing your game" in server.stderr.readline())
    Path("go").touch()
    assert server.wait(30) == 130
    assert [game.ranks[0] for game in read_games("runs/play")] == [3]


def test_the_controls_stay_in_view_and_in_place_at_a_full_table(page, serve):
    page.goto(serve(*["odds"] * 9, "--isolation", "none").url)
    page.click("#understood")
    for width, height in [(1366, 650), (1280, 800), (360, 640)]:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("scrollTo(0, 0)")
        boxes = []
        for word in ("bid", "liar", "next"):
            choices(page)
            if word == "liar":
                expect(page.locator("#rivals .seat").last).to_be_in_viewport(ratio=0.9)
            boxes.append(page.locator(".actions").bounding_box())
            if page.is_visible(f"#{word}:enabled"):
                page.click(f"#{word}")
        assert boxes[0] == boxes[1] == boxes[2]
        assert boxes[0]["y"] + boxes[0]["height"] <= height


def test_a_second_tab_is_told_of_a_move_that_came_late_and_follows_the_record(page, serve):
    page.goto(serve("--rules", "{dice: 3, show: true, points: 1}").url)
    stale, opening = page.context.new_page(), page.request.get(f"{page.url}position").text()
    stale.route("**/position", lambda route: route.fulfill(body=opening))
    stale.goto(page.url)
    choices(stale)
    choices(page)
    page.click("#faces [value='5']")
    page.click("#bid")
    expect(page.locator("#showable button").last).to_be_focused()  # the cup's only 5
    click_to_the_end(page, "liar")
    stale.click("#bid")
    expect(stale.locator("#refused")).to_be_in_viewport()
    assert choices(stale) == ["again"]
    expect(stale.locator("#record")).to_have_text(page.inner_text("#record"))
    assert "1" in stale.inner_text("#record")


def test_a_slow_bot_is_seen_to_think_and_its_crash_is_told_afterwards(page, serve, write, cli):
    write("slow.py", bot(waiting() + "{}['x']"))
    page.goto(
        serve("slow.py", "--name", "ann", "--limits", "{move: 60s}", "--isolation", "none").url
    )
    choices(page)
    page.click("#faces [value='4']")
    page.keyboard.press("Enter")
    expect(page.locator("#waiting")).to_have_text("slow is thinking…")
    expect(page.locator("#own .speech").get_by_label("4")).to_be_visible()
    expect(page.locator("#own .turn")).to_have_count(0)
    Path("go").touch()
    told = "KeyError: 'x' (slow.py, line 6)"
    expect(page.locator("#faults")).to_contain_text(told)
    assert told in cli("replay", "runs/play", "--game", 1).stdout
    assert next(read_games("runs/play")).players == ("ann", "slow")


def test_a_suspended_stopped_or_restarted_server_is_reported(page, serve):
    first = serve()
    page.set_viewport_size({"width": 375, "height": 500})
    page.goto(first.url)
    choices(page)
    page.evaluate("scrollTo(0, 200)")
    first.send_signal(signal.SIGSTOP)
    try:
        page.click("#bid")
        expect(page.locator("#trouble")).to_be_in_viewport(ratio=1, timeout=30_000)
    finally:
        first.send_signal(signal.SIGCONT)
    choices(page)
    expect(page.locator("#trouble")).to_be_hidden()
    first.send_signal(signal.SIGINT)
    first.wait(30)
    page.click(".actions .primary:visible")
    expect(page.locator("#trouble")).to_be_in_viewport(ratio=1)
    serve("--port", str(urlsplit(first.url).port), "--rules", "{sides: 8}")
    expect(page.locator("#faces button")).to_have_count(8, timeout=30_000)
    expect(page.locator("#trouble")).to_be_hidden()
    expect(page.locator("#restarted")).to_be_in_viewport(ratio=1)
