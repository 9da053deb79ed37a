import json
import re
from itertools import accumulate

import pytest
from playwright.sync_api import expect

from referee import read_games
from referee._game.story import tell
from referee._game.words import count_text, finish_text, percent
from referee._jobs.move_costs import review_game
from referee._presets import referee_rules
from referee._runs.results import read_results
from referee._web.report import write_report
from referee._web.viewer import game_json, page_game, with_private_text
from tests.llm.server import ChatServer, sensible
from tests.playing import bot, tournament
from tests.web.awkward import HOSTILE, TALKER

FACES = "seats => seats.map(s => [...s.querySelectorAll('.cup .die')].map(d => +d.dataset.face))"
SLIDE_TO = """steps => steps.map(step => {
    position.value = step;
    position.dispatchEvent(new Event("input"));
    return centre.textContent;
})"""
LABELS = """viewer.steps.flatMap((_, step) => {
    show(step);
    return [...document.querySelectorAll("#viewer .truth")].map(label => {
        const bid = label.closest(".move, .centre").querySelector(".bid");
        const met = seats.querySelectorAll(`.cup [data-face="${bid.lastChild.dataset.face}"]`);
        return [label.matches(".true"), met.length >= Number(bid.firstChild.textContent)];
    });
})"""
LETTER_TOPS = """name => [0, 2].map(place => {
    const letter = new Range();
    letter.setStart(name.firstChild, place);
    letter.setEnd(name.firstChild, place + 1);
    return letter.getBoundingClientRect().top;
})"""
CLIPPED_NAMES = """[...document.querySelectorAll("bdi")]
    .filter(name => name.scrollWidth > name.clientWidth + 1).map(name => name.textContent)"""


def visit(page, run, link=""):
    page.goto((run.folder / "report.html").absolute().as_uri() + link)


def cups(page):
    return [tuple(cup) for cup in page.locator(".seat").evaluate_all(FACES)]


def test_every_preset_is_drawn_as_the_referee_tells_it(page, here):
    for rules in [*({"preset": name} for name in referee_rules()), {"sides": 12, "calza": "turn"}]:
        run = tournament("odds", "bluffer", "random", seats=3, games=3, rules=rules | {"dice": 2})
        game = next(read_games(run.folder))
        visit(page, run, "#game=1")
        assert cups(page) == list(game.rounds[0].dice)
        rounds = list(tell(game))
        reveals = [*accumulate(len(told.moves) + 1 for told in rounds)]
        centres = page.evaluate(SLIDE_TO, [step - 1 for step in reveals])
        assert all(count_text(told) in text for told, text in zip(rounds, centres, strict=True))
        assert finish_text(game.players, game.ranks) in centres[-1]
        last = rounds[-1]
        assert cups(page) == [a + b for a, b in zip(last.cups, last.shown, strict=True)]
        assert page.locator(".die.counts").count() == last.record.count
        assert page.inner_text("#centre .highest b") == str(last.highest_true.quantity)


def test_a_link_opens_its_move_and_keys_go_on_from_there(page, here):
    run = tournament("odds", "bluffer")
    told = list(tell(list(read_games(run.folder))[2]))[1].moves
    visit(page, run, "#game=3&round=2&move=1")
    expect(page.locator(".move")).to_have_count(1)
    expect(page.locator(".move .share")).to_have_text(percent(told[0].chances[told[0].move.seat]))
    expect(page.locator(".move .truth")).to_contain_text(str(told[0].true).lower())
    for key, link in [
        ("ArrowRight", "round=2&move=2"),
        ("ArrowLeft", "round=2&move=1"),
        ("Shift+ArrowRight", "round=3&move=0"),
        ("v", "round=3&move=0&seat=0"),
    ]:
        page.keyboard.press(key)
        assert page.evaluate("location.hash") == f"#game=3&{link}"
    page.keyboard.press("p")
    expect(page.locator("#play")).to_have_text("Pause")
    expect(page.locator(".move").nth(1)).to_be_visible()
    assert page.evaluate("location.hash == link.hash")
    for picker, choice in (("#game", "1"), ("#seat", "1")):
        page.select_option(picker, choice)
        page.press(picker, "ArrowRight")
    assert page.evaluate("location.hash") == "#game=1&round=1&move=2&seat=1"
    visit(page, run, "#game=77&round=x")
    expect(page.locator("#absent")).to_contain_text("referee replay RUN --game 77 --html")


def test_one_seats_view_hides_other_cups_notes_and_truth_until_the_call(page, write):
    write("talker.py", TALKER)
    run = tournament({"name": HOSTILE, "command": "python talker.py"}, "bluffer")
    game = next(read_games(run.folder))
    told = next(tell(game)).moves
    visit(page, run, "#game=1&round=1&move=1")
    expect(page.locator(".seat bdi").first).to_have_text(HOSTILE)
    expect(page.locator(".move q")).to_have_text(f"{HOSTILE} I hold {list(told[0].cups[0])}")
    expect(page.locator(".board")).to_contain_text(HOSTILE)
    expect(page.locator("img")).to_have_count(0)
    page.select_option("#seat", "1")
    assert cups(page) == [(0,) * 5, told[0].cups[1]]
    expect(page.locator(".move .share")).to_have_text(percent(told[0].chances[1]))
    expect(page.locator(".move q, .truth")).to_have_count(0)
    visit(page, run, f"#game=1&round=1&move={len(told)}&seat=1")
    expect(page.locator("#centre .ending")).to_be_visible()
    assert cups(page) == list(told[0].cups)


def test_talk_is_heard_from_every_seat_but_a_faults_message_is_not(page, cli, write):
    write(
        "loud.py", bot(f"if view.round: return Bid(99, 2)\nreturn view.legal_bids[0], {HOSTILE!r}")
    )
    run = tournament("loud.py", "odds", games=2, rules={"talk": True}, isolation="none")
    cli("replay", run.folder, "--game", 1, "--html", "--seat", "odds")
    path = run.folder.absolute() / "game-1-seat-1.html"
    page.goto(path.as_uri() + "#game=1&round=1&move=1")
    expect(page.locator("#viewer q")).to_have_text([HOSTILE] * 2)
    assert "99×2" not in path.read_text("utf-8")


def test_a_fault_and_a_cell_of_the_heat_map_lead_to_their_games(page, write):
    write("wild.py", bot("if view.round == 1: return Bid(99, 2)"))
    run = tournament("odds", "bluffer", "wild.py")
    visit(page, run)
    page.click("#faults a")
    expect(page.locator(".move").last).to_contain_text("Fault: illegal")
    expect(page.locator(".move q")).to_contain_text("99×2 is too high")
    page.click("#heat td[data-games] >> nth=0")
    expect(page.locator(".move")).to_have_count(0)
    assert {*page.locator(".seat bdi").all_inner_texts()} == {r.name for r in run.ratings[:2]}
    page.press("#heat [tabindex]", "ArrowDown")
    for key in ("ArrowDown", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#game :checked")).to_contain_text(f"wild lost to {run.ratings[0].name}")
    assert page.is_checked("#lost")
    assert all("wild lost to" in text for text in page.locator("#game option").all_inner_texts())


def test_a_move_opens_on_a_second_press_on_back_and_on_reload(page, write):
    write("wild.py", bot("if view.round == 1: return Bid(99, 2)"))
    visit(page, tournament("odds", "wild.py", isolation="none"))
    fault, start = page.locator(".move .fault"), page.get_attribute("#link", "href")
    for _ in range(2):
        page.click("#faults a")
        expect(fault).to_be_in_viewport()
        page.evaluate("scrollTo(0, 0)")
    page.reload()
    expect(fault).to_have_count(1)
    page.go_back()
    expect(page.locator("#link")).to_have_attribute("href", start)
    page.go_forward()
    expect(fault).to_have_count(1)


def test_a_cell_whose_loss_did_not_fit_gives_the_reason_in_view(page, here, monkeypatch):
    run = tournament("odds", "bluffer", games=20)
    path = run.folder / "report.html"
    held = json.loads(re.search(r'id="games">(.*?)</script>', path.read_text("utf-8"))[1])
    all_games = len(json.dumps(held, separators=(",", ":"), ensure_ascii=False).encode())
    room_for_one = path.stat().st_size - all_games + all_games * 3 // 2 // len(held)
    monkeypatch.setattr("referee._web.report.PAGE_BYTES", room_for_one)
    write_report(read_results([run.folder]), path)
    page.set_viewport_size({"width": 360, "height": 500})
    visit(page, run)
    page.click("#heat td[data-games] >> nth=0")
    expect(page.locator("#readout")).to_contain_text("size limit, and has no room for any of those")
    expect(page.locator("#readout")).to_be_in_viewport(ratio=1)
    page.click("#readout a")
    expect(page.locator("#centre")).to_be_in_viewport()


def test_ten_seats_and_wide_tables_keep_their_names_legible_on_a_phone(page, here):
    bots = [{"name": f"{n} is a team with a long name {n}", "bot": "odds"} for n in range(10)]
    page.set_viewport_size({"width": 360, "height": 700})
    with pytest.warns(UserWarning, match="seating"):
        run = tournament(*bots, seats=10, games=10, rules={"points": 1})
    visit(page, run, "#game=1&round=1&move=9")
    expect(page.locator(".speech .bid")).to_have_count(9)
    for name in page.locator(".seat bdi").all():
        assert name.bounding_box()["width"] > 80
        assert name.bounding_box()["height"] < 40
    table = page.locator("#deception .datatable")
    expect(table).to_have_class(re.compile("more-right"))
    table.locator("tbody td").last.scroll_into_view_if_needed()
    expect(table.locator("tbody th").last).to_be_in_viewport(ratio=0.9)
    expect(table).to_have_class(re.compile("more-left"))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    # The live screen plays games on the same table.
    page.evaluate("playGame(document.querySelector('.felt'), GAMES[0], {speed: 1000})")
    expect(page.locator(".finish")).to_contain_text("Finishing order")


@pytest.mark.parametrize(("format", "pairings"), [("knockout", 3), ("swiss", 4), ("gauntlet", 0)])
def test_a_formats_own_result_is_shown_and_fits_a_phone(page, here, format, pairings):
    run = tournament({"name": "w" * 100, "bot": "odds"}, "bluffer", "random", format=format)
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, run, "#game=1&round=1&move=1")
    expect(page.locator("#standings table")).to_contain_text("bluffer")
    expect(page.locator(".pairing")).to_have_count(pairings)
    expect(page.locator("section").first).to_have_id("standings")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate(CLIPPED_NAMES) == []
    place = page.locator("#forward").bounding_box()
    for _ in range(15):
        page.keyboard.press("ArrowRight")
        assert page.locator("#forward").bounding_box() == place
    if format == "gauntlet":
        page.click("#heat td:text-is('·') >> nth=0")
        expect(page.locator("#readout")).to_contain_text("never met. To have them play, run")


def test_an_exported_game_lists_its_costly_moves_and_faults_for_the_seat_seen(page, cli, write):
    write("wild.py", bot("if view.round == 2: return Bid(99, 2)"))
    run = tournament("wild.py", "random", isolation="none")
    page.set_viewport_size({"width": 360, "height": 700})
    assert "game-4.html" in cli("replay", run.folder, "--game", 4, "--html").stdout
    page.goto((run.folder / "game-4.html").absolute().as_uri())
    game = list(read_games(run.folder))[3]
    assert cups(page) == list(game.rounds[0].dice)
    by_seat = [[r for r in review_game(game, seat) if r.costly] for seat in (0, 1)]
    assert all(by_seat)
    for seen, costly in {"0": by_seat[0], "1": by_seat[1], "": by_seat[0] + by_seat[1]}.items():
        page.select_option("#seat", seen)
        costly.sort(key=lambda review: -review.cost)
        costs = [f"\N{MINUS SIGN}{100 * review.cost:.1f}" for review in costly]
        assert page.locator("#mistakes b").all_inner_texts() == costs
        marked = page.locator("#rounds .costly").all_inner_texts()
        assert marked == [str(r + 1) for r in sorted({review.round for review in costly})]
    expect(page.locator("#mistakes")).to_contain_text("wild made a fault")
    page.click("#mistakes a >> nth=0")
    expect(page.locator(".move")).to_have_count(costly[0].move + 1)
    expect(page.locator(".move").last).to_contain_text(f"Better was {costly[0].better}")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_page_for_one_seat_holds_only_what_that_seat_knew(page, cli, write):
    write("talker.py", TALKER)
    run = tournament({"name": "talker", "command": "python talker.py"}, "odds", rules="show")
    cli("replay", run.folder, "--game", 1, "--html", "--seat", "odds")
    path = run.folder.absolute() / "game-1-seat-1.html"
    assert "I hold" not in path.read_text("utf-8")
    page.goto(path.as_uri() + "#game=1&round=1&move=2&seat=0")
    expect(page.locator("#seat option")).to_have_text(["Only odds’s"])
    for round in page.evaluate("GAMES[0].rounds"):
        tables = [round["dice"], *(move["dice"] for move in round["moves"] if "dice" in move)]
        assert not any(face for table in tables for face in table["cups"][0])
        assert not any(move.get("chances", [""])[0] for move in round["moves"])
        assert not any("true" in move.get("now", ()) for move in round["moves"])
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("ArrowLeft")
    last = next(tell(next(read_games(run.folder))))
    assert cups(page) == [a + b for a, b in zip(last.cups, last.shown, strict=True)]


def test_with_rerolls_every_label_agrees_with_the_dice_on_the_table(page, here):
    visit(page, tournament("odds", "bluffer", rules="show"), "#game=1")
    labels = page.evaluate(LABELS)
    assert {said for said, _ in labels} == {True, False}
    assert all(said == found for said, found in labels)


def test_a_bid_that_needed_wild_ones_turns_false_once_ones_are_bid(page, write):
    write("aces.py", bot("if len(view.moves) == 1: return Bid(view.bid.quantity + 1, 1)"))
    write("opener.py", bot("if not view.bid: return Bid(3, 6)"))
    visit(page, tournament("opener.py", "aces.py", rules={"ones": "until_bid"}), "#game=1")
    rounds = page.evaluate("GAMES[0].rounds")
    round = next(n for n, r in enumerate(rounds, 1) if "true_if_wild" in r["moves"][0])
    for move, truth in [(1, "true"), (2, "false"), (3, "false")]:
        page.goto(page.url.partition("#")[0] + f"#game=1&round={round}&move={move}")
        expect(page.locator(".move")).to_have_count(move)
        expect(page.locator(".move .truth").first).to_contain_text(truth)
    assert page.locator(".seat .cup [data-face='6']").count() < 3


def test_heads_of_the_heat_map_stay_upright_and_in_view(page, here):
    names = ["王小明", *(f"student{n:02}" for n in range(24))]
    bots = [{"name": name, "bot": "random"} for name in names]
    page.set_viewport_size({"width": 360, "height": 600})
    visit(page, tournament(*bots, games=2, rules={"dice": 1}))
    page.locator("#heat td").last.evaluate("cell => cell.scrollIntoView(false)")
    for part in ("#heat thead th", "#heat tbody th", "#heat td"):
        expect(page.locator(part).last).to_be_in_viewport(ratio=0.9)
    first, last = page.locator("#heat thead bdi", has_text="王").evaluate(LETTER_TOPS)
    assert first < last


def test_a_calza_out_of_turn_leaves_the_turn_where_it_was(page, write):
    write("eager.py", bot(top="def on_calza_offer(view): return True"))
    run = tournament("odds", "bluffer", "eager.py", seats=3, games=3, rules={"calza": "any"})
    number, game = next(
        (n, g) for n, g in enumerate(read_games(run.folder), 1) if g.players[2] == "eager"
    )
    visit(page, run, f"#game={number}&round=1&move=1")
    expect(page.locator(".seat.active bdi")).to_have_text(game.players[1])
    page.keyboard.press("ArrowRight")
    expect(page.locator(".move").last).to_contain_text("eagerCalza!Out of turn")


@pytest.mark.filterwarnings("ignore:.*(will make|has no budget):UserWarning")
def test_a_models_whole_reasoning_is_shown_as_text_for_a_declined_calza_too(page, cli, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    thoughts = f"{HOSTILE}\n" + "Let me think.\n" * 40
    with ChatServer() as server:
        server.after_start_up(lambda request: f"{thoughts}\n{sensible(request)}")
        rules = {"dice": 1, "calza": "any"}
        run = tournament(server.entrant(), "odds", "random", seats=3, games=3, rules=rules)
    number = next(n for n, g in enumerate(read_games(run.folder), 1) if g.players[0] == "llm")
    visit(page, run, f"#game={number}&round=1&move=1")
    assert page.text_content("#reasoning blockquote").startswith(thoughts)
    assert page.locator("blockquote").evaluate("quote => quote.scrollHeight == quote.clientHeight")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#reasoning li").first).to_contain_text(f"declines calza{HOSTILE}")
    expect(page.locator("#usage")).to_contain_text("llm")
    page.select_option("#seat", "1")
    expect(page.locator("blockquote, img")).to_have_count(0)
    assert f"| {HOSTILE}" in cli("replay", run.folder, "--game", number).stdout
    game = list(read_games(run.folder))[number - 1]
    for seat, of in ((1, None), (None, ["odds"])):
        drawn = with_private_text(
            page_game(number, game, seat=seat), game, {}, of=of, run=run.folder
        )
        assert b"think" not in game_json(drawn)
