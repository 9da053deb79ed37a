# ruff: noqa: F811 (the fixture `page` is imported)
import json
import re
import shutil
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from referee import update_league
from referee._config.keywords import as_terms
from tests.llm.server import ChatServer, sensible
from tests.web.conftest import page, tab  # noqa: F401 (fixtures)

SECRETIVE = """\
def act(view):
    if view.round == 1:
        raise ValueError("exception-of-{0}")
    return view.legal_actions[0], "note-of-{0}"
"""


@pytest.fixture
def played(season, write):
    rows = "90417,student01,<b>Ace</b>\n90418,student02,../Deuce\n90419,student03,\n"
    write("roster.csv", "id,name,alias\n" + rows)
    season.hand_in(**{f"student0{n}": SECRETIVE.format(n) for n in (1, 2, 3)})
    season.update(roster="roster.csv", rules={"dice": 3, "talk": True})
    return season


def test_the_site_holds_aliases_and_nothing_private(played):
    site = played.files("site/**/*")
    everything = " ".join(site) + b" ".join(site.values()).decode()
    record = json.loads(played.text("runs/0001/run.json"))
    deals = re.findall(r'"deal":"(\w+)"', played.text("runs/0001/games.jsonl"))
    for secret in ("student0", "9041", "exception-of", "note-of", str(record["seed"]), *deals):
        assert secret not in everything
    assert "&lt;b&gt;Ace" in everything
    assert "<b>Ace" not in everything
    links = re.findall(r'href="(entrants/[^"]+)"', played.text("site/index.html"))
    assert len(links) == 4
    assert all(f"site/{link}" in site for link in links)


def test_feedback_holds_its_owners_faults_and_nothing_of_a_rivals(played):
    html = played.text("feedback/student01.html")
    assert "exception-of-1" in html
    assert "student01.py&#34;, line 3" in html
    assert "note-of-1" in html
    assert not re.search("student0[23]|9041[89]|(exception|note)-of-[23]", html)


def test_a_plain_folders_file_names_stay_off_the_site(season):
    season.hand_in(onestudent_20261234=1)
    alias = next(row.alias for row in season.update().ratings if row.name != "odds")
    site = season.files("site/**/*")
    assert f"site/entrants/{alias}.html" in site
    assert not re.search("onestudent|20261234", " ".join(site) + b" ".join(site.values()).decode())


def test_a_page_under_a_name_goes_when_its_entrant_gets_an_alias(season, write):
    season.hand_in(student01=1)
    season.update(aliases=False)
    assert "site/entrants/student01.html" in season.files()
    write("league/site/CNAME", "example.com")
    write("roster.csv", "name,alias\nstudent01,Ace\n")
    season.update(roster="roster.csv")
    assert set(season.files("site/*/*")) == {"site/entrants/Ace.html", "site/entrants/odds.html"}
    assert "site/CNAME" in season.files()


def visit(page, season, path):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((season.folder / path).absolute().as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def signed(number):
    return f"{number:+}".replace("-", "\N{MINUS SIGN}")


def test_feedback_opens_alone_on_a_phone_with_the_crash_first(played, page):
    (played.folder / "feedback/student01.html").rename(played.folder / "sent.html")
    visit(page, played, "sent.html")
    expect(page.locator("#next .message")).to_be_in_viewport()
    expect(page.locator("#next")).to_contain_text("referee check YOUR_BOT")
    page.get_by_role("link", name="Watch it").click()
    expect(page.locator("#moves")).to_contain_text("exception-of-1")


def test_a_phone_goes_to_a_loss_whose_link_lasts_as_long_as_the_game(season, page):
    season.hand_in(a=5, b=1)
    season.update(games=12, aliases=False)
    visit(page, season, "site/index.html")
    page.get_by_role("link", name="a", exact=True).click()
    hardest = page.locator("#rivals tbody tr").first
    rival = hardest.locator("bdi").inner_text()
    hardest.get_by_role("link", name="Watch a loss").click()
    expect(page.locator("#game :checked")).to_contain_text(f"a lost to {rival}")
    page.click("#forward")
    table = page.inner_html("#seats")
    season.hand_in(c=2)
    season.update()
    page.reload()
    assert page.inner_html("#seats") == table
    season.hand_in(a=3)
    season.update()
    page.reload()
    expect(page.locator("#absent")).to_contain_text("That game is gone")


def test_a_version_is_marked_with_the_change_that_it_brought_and_when(season, page):
    for uploads in ({"a": 5, "b": 1}, {"a": 0}, {"c": 2}, {"a": "def act(view)"}):
        season.hand_in(**uploads)
        season.update(games=12)
    first, second, now = (int(r["elo"]) for r in season.sheet("history.csv") if r["name"] == "a")
    assert len({first, second, now}) == 3
    visit(page, season, "feedback/a.html")
    expect(page.locator("#next h3")).to_contain_text("version 2 is still playing")
    expect(page.locator("#history p").first).to_contain_text("first rated at update 2")
    expect(page.locator(".chart .version")).to_have_text([f"v2{signed(second - first)}", "v1"])
    expect(page.locator(".chart .now")).to_have_text(str(now))
    expect(page.locator("#versions tbody tr").first).to_contain_text(signed(second - first))


def test_the_site_and_feedback_mark_the_ties_that_a_report_does(season, cli):
    season.hand_in(a=1, b=1, c="def act(view): 1 / 0")
    season.update(games=40, aliases=False)
    cli("report", season.folder / "runs/0001")

    def tied(path):
        return re.findall(
            r'<bdi>(\w+)(?:@1)?</bdi>(?:</a>)? <span class="tag">≈', season.text(path)
        )

    ratings = json.loads(season.text("ratings.json"))["ratings"]
    expected = [r["name"] for r in ratings[:-1] if r["better_than_next"] < 0.975]
    assert tied("site/index.html") == tied("runs/0001/report.html") == expected
    assert re.search(r'id="ties">.*<bdi>a</bdi>', season.text("feedback/b.html"))
    assert 'id="ties"' not in season.text("feedback/c.html")


def test_a_line_is_followed_by_touch_on_a_scale_that_stragglers_do_not_crush(season, page):
    season.hand_in(**{f"s{n}": n % 3 for n in range(8)})
    season.update(rules={"dice": 1})
    season.hand_in(crasher="def act(view): 1 / 0")
    season.update()
    visit(page, season, "site/index.html")
    expect(page.locator("#history .lede")).to_contain_text("1 entrant is below the scale")
    lines = page.locator("#lines")
    lines.click(position={"x": lines.bounding_box()["width"] - 1, "y": 1})
    expect(page.locator("#follow :checked")).to_contain_text("1. ")
    page.select_option("#follow", "7")
    followed = page.get_attribute("#followed", "points")
    assert followed == page.get_attribute("[data-place='7']", "points")


def test_a_path_on_the_authors_computer_is_told_as_they_wrote_it(season):
    season.hand_in(a="T = '/home/x/a.json'\ndef act(view): open(T)", b="open('/home/x/b.json')")
    season.update()
    assert "directory: &#39;/home/x/a.json&#39;" in season.text("feedback/a.html")
    assert "open(&#39;/home/x/b.json&#39;)" in season.text("feedback/b.html")
    assert all(b"File &#34;/" not in page for page in season.files("feedback/*").values())


def test_advice_is_found_once_with_a_lost_game_and_the_grade_follows(season, page, monkeypatch):
    season.hand_in(a=7, b=9)
    season.update(games=50, aliases=False, grades={"games": 40, "scale": {"b": 50, "odds": 80}})
    written = season.files()
    visit(page, season, "feedback/a.html")
    advice = json.loads(season.text("advice.json"))["a@1"]["advice"]
    expect(page.locator("#advice h3")).to_have_text(advice["change"])
    expect(page.locator("#advice h3")).to_be_in_viewport()
    expect(page.locator("#grade")).to_contain_text(
        re.compile(r"Your grade: \d+.*Your bot won", re.S)
    )
    page.click("#advice a")
    expect(page.locator("#game :checked")).to_contain_text("a lost to")
    expect(page.locator(".move")).to_have_count(advice["example"]["move"])
    expect(page.locator(".move bdi").last).to_have_text("a")
    with monkeypatch.context() as patched:
        patched.delattr("referee._league.advice.advise")
        season.update()
    assert season.files() == written
    (season.folder / "advice.json").write_text("{")
    update_league("league.yaml", out=season.folder, workers=2)
    assert season.files() == written


def test_under_scoring_a_gauntlets_pages_give_scores_with_intervals(season, page):
    season.hand_in(a=1, b=2)
    season.update(format="gauntlet", scoring=[3, 1])
    ratings = json.loads(season.text("ratings.json"))["ratings"]
    visit(page, season, "site/index.html")
    scores = [f"{r['score']:.2f}" for r in ratings if r["name"] != "odds"]
    expect(page.locator(".board .elo")).to_have_text(scores)
    visit(page, season, "feedback/a.html")
    expect(page.locator(".facts")).to_contain_text(re.compile(r"Score.*\d\.\d\d \(\d"))
    expect(page.locator("#rivals tbody")).to_contain_text(re.compile(r"\d+% \(\d+ to"))


def test_the_published_terms_are_the_submissions_and_feedbacks_command_takes_them(season, cli):
    season.hand_in(a=1, b=2)
    season.update(seats=3, games=3, bots=[{"folder": "in", "limits": {"move": "9s"}}, "odds"])
    assert as_terms(season.folder) == as_terms("league.yaml")
    assert "9s a move" in season.text("site/index.html")
    shutil.copy(season.folder / "site/terms.yaml", ".")
    hint = re.search("referee (compare .*?)</code>", season.text("feedback/a.html"))[1]
    command = hint.replace("NEW_BOT", "in/a.py").replace("OLD_BOT", "in/a.py").split()
    assert json.loads(cli(*command, "--max-games", 1, "--json", "--workers", 1, status=1).stdout)


def test_an_export_leaves_no_trace_on_the_site_and_its_author_is_told_what_plays(season, write):
    write("in/surnamegiven_70101_5001_bot.py", season.code(1))
    write("in/surnamegiven_70101_5002_homework.ipynb", "{}")
    season.update()
    site = season.files("site/**/*")
    assert not re.search(
        "surname|70101|homework", " ".join(site) + b" ".join(site.values()).decode()
    )
    assert re.search(
        'id="remarks".*homework.ipynb', season.text("feedback/surnamegiven.html"), re.S
    )


HASTY = """\
from referee import LIAR

def act(view):
    return LIAR if view.bid else max(view.legal_bids, key=view.chance), "said-by-{}"
"""


def test_advice_quotes_nothing_that_a_rival_said(season):
    season.hand_in(a=HASTY.format("a"), b=HASTY.format("b"))
    season.update(games=50, rules={"dice": 3, "talk": True}, anchor="b", bots=[{"folder": "in"}])
    example = json.loads(season.text("advice.json"))["a@1"]["advice"]["example"]
    assert example["played"] == "liar"  # so the rival had just spoken
    assert set(re.findall(r"said-by-\w", season.text("feedback/a.html"))) == {"said-by-a"}


def test_the_labels_of_the_leaderboards_axis_never_overlap(season, page):
    season.hand_in(a=1, a_name_of_some_length=2)
    season.update(games=40, aliases=False)
    season.hand_in(a=3)
    season.update()
    page.goto((season.folder / "site/index.html").absolute().as_uri())
    for width in (360, 1020, 1100, 1400):
        page.set_viewport_size({"width": width, "height": 700})
        boxes = [label.bounding_box() for label in page.locator(".axis span:visible").all()]
        assert len(boxes) > 1
        assert all(one["x"] + one["width"] < other["x"] for one, other in pairwise(boxes))


@pytest.mark.filterwarnings("ignore:.*will make:UserWarning")
def test_a_models_reasoning_is_in_its_runs_viewer_and_nowhere_on_the_site(season, page, cli):
    with ChatServer() as server:
        server.after_start_up(lambda request: f"private-thoughts\n{sensible(request)}")
        season.update(bots=[server.entrant(), "odds"], rules={"dice": 1})

    def reasoning_at_each_move():
        page.wait_for_selector("#viewer")
        return page.evaluate("viewer.steps.map((_, n) => (show(n), reasoning.textContent))")

    cli("report", season.folder / "runs/0001")
    visit(page, season, "runs/0001/report.html")
    assert "private-thoughts" in reasoning_at_each_move()[-1]
    visit(page, season, "site/entrants/llm.html")
    assert set(reasoning_at_each_move()) == {""}
    assert not any(b"private-thoughts" in file for file in season.files("site/**/*").values())


def test_a_gauntlets_share_leads_the_headline_the_board_and_the_history(season, page):
    season.hand_in(a=5, b=7)
    season.update(format="gauntlet", games=20, aliases=False)
    season.hand_in(a=6)
    shares = {name: met.field.score for name, met in season.update().gauntlet.items()}
    assert shares["a"] != shares["b"]
    order = sorted(shares, key=shares.get, reverse=True)
    visit(page, season, "site/index.html")
    expect(page.locator("h1")).to_have_text(
        f"{order[0]} leads, with {shares[order[0]]:.0%} against the field"
    )
    expect(page.locator(".board .elo")).to_have_text([f"{shares[name]:.0%}" for name in order])
    expect(page.locator(".board a bdi").first).to_have_css("text-decoration-line", "underline")
    expect(page.locator("#history h2")).to_have_text("Share won over time")
    expect(page.locator("#field bdi")).to_have_text(["odds"])
    visit(page, season, "feedback/a.html")
    expect(page.locator(".chart .now")).to_have_text(f"{shares['a']:.0%}")
    expect(page.locator(".facts dd").first).to_have_text(f"{order.index('a') + 1} of 2")
    assert float(season.sheet("history.csv")[-1]["score"]) in shares.values()


def test_pages_say_whose_limits_differ_and_when_only_the_limits_changed(season):
    season.hand_in(a=1)
    season.update()
    assert 'id="own-terms"' not in season.text("site/index.html")
    slow = {"bot": "odds", "limits": {"move": "9s"}}
    season.update(bots=[{"folder": "in", "limits": {"move": "2s"}}, slow])
    assert "<li><bdi>odds</bdi>: move 9s</li></ul>" in season.text("site/index.html")
    assert "Its code is the same as that of version 1" in season.text("feedback/a.html")
    assert "It brought" not in season.text("feedback/a.html")
    season.hand_in(a=2)
    season.update()
    assert "It brought" in season.text("feedback/a.html")


def test_feedback_without_a_grade_says_why(season):
    season.hand_in(a=1, broken="def act(view)")
    season.update(grades={"games": 20, "scale": {"odds": 50, "random": 80}})
    assert "None of your uploads has been accepted" in season.text("feedback/broken.html")
    assert "mend the scale" in season.text("feedback/a.html")
