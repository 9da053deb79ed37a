"""A whole event in a real browser, from joining to the final."""

from playwright.sync_api import expect, sync_playwright

from benchmarks.served import quick_bot
from referee._jobs.kit.wheel import zipped
from tests.machine import need
from tests.web.conftest import QUIET

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_whole_event(serve, here):
    served = serve("bots: [odds]\ngames: 4\nrules: {talk: true}\ncloses: 2999-01-01T00:00Z\n")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need("chromium"), args=QUIET)
        context, trouble = browser.new_context(reduced_motion="reduce"), []
        context.on("weberror", lambda failure: trouble.append(failure.error))
        context.on("console", lambda said: trouble.append(said.text))
        context.on("dialog", lambda d: d.accept() if d.type == "confirm" else trouble.append(d))
        screen, page = context.new_page(), context.new_page()
        screen.set_viewport_size({"width": 1920, "height": 1080})
        screen.goto(f"{served.url}/screen")
        expect(screen.locator("#clock")).to_contain_text("days left")
        assert "--host 0.0.0.0" in served.log.read_text()
        page.goto(served.url)
        expect(page.locator("main")).to_contain_text("plays in a sandbox")
        play(served, screen, page, here)
        hold_final(served, screen, page)
        follow_on_a_phone(served, page)
        assert trouble == []


def play(served, screen, page, here):
    page.goto(f"{served.url}/join")
    page.get_by_label("Team name").fill(MARKUP)
    page.get_by_label("Join code").fill(screen.inner_text(".code"))
    page.get_by_role("button", name="Join").click()
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("#code")).not_to_have_value("")
    page.get_by_role("button", name="Hand in this code").click()
    expect(page.locator("#verdict")).to_have_text("Accepted as version 1.")
    expect(screen.locator("#news")).to_contain_text(MARKUP)
    page.fill("#code", f"def act(view):\n    raise ValueError({MARKUP!r})\n")
    page.get_by_role("button", name="Hand in this code").click()
    expect(page.locator("#failed")).to_contain_text(f"ValueError: {MARKUP}")
    expect(page.locator("#place")).to_contain_text("Version 1, after 4 games")
    expect(screen.locator("#felt .seat").filter(has_text=MARKUP)).to_be_visible()

    page.goto(served.url + served.join("team-b"))
    (here / "mine.zip").write_bytes(zipped({"mine/bot.py": quick_bot(0.2).encode()}))
    page.set_input_files("#file", here / "mine.zip")
    expect(page.locator("#verdict")).to_have_text("Accepted as version 1.")

    page.goto(served.url)
    expect(page.locator(".board")).to_contain_text(MARKUP)
    served.hand_in(served.join("team-c"), quick_bot(0.6))
    expect(page.locator(".board")).to_contain_text("team-c")  # it has reloaded by itself
    expect(screen.locator("#rows li")).to_have_count(4)
    assert screen.locator("#rows bdi").first.bounding_box()["height"] > 40


def hold_final(served, screen, page):
    page.goto(served.url + served.organiser)
    expect(page.locator("#teams")).to_contain_text(MARKUP)
    page.get_by_role("button", name="Run the final").click()
    expect(page.locator("h1")).to_have_text("Uploads have closed")
    expect(screen.locator("#duel")).to_contain_text("First up · Semi-finals")
    for revealed in (0, 1):
        final = served.get("/screen.json").json["final"]
        (_, (bye, semi)), (_, (last,)) = final["rounds"]
        assert bool(semi["winner"]) == bool(semi["scores"]) == bool(revealed)
        assert last == {
            "names": [bye["winner"], semi["winner"] or ""],
            "scores": [],
            "winner": None,
            "remark": "",
        }
        assert served.state(served.organiser)["final"] == final
        assert served.get(f"/final/{revealed + 1}.json").status == 404
        page.get_by_role("button", name="Reveal this meeting").click()
        expect(screen.locator("#bracket .won")).to_have_count(revealed + 1)
    winner = served.get("/screen.json").json["final"]["last"]["pairing"]["winner"]
    expect(screen.locator(".champion bdi")).to_have_text(winner)
    assert screen.locator("img").count() == page.locator("img").count() == 0


def follow_on_a_phone(served, page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(served.url)
    page.get_by_role("link", name="The final").click()
    expect(page.locator(".champion")).to_be_in_viewport()
    assert page.locator("#bracket bdi").first.bounding_box()["height"] > 14
    assert page.evaluate("document.documentElement.scrollWidth") == 360
