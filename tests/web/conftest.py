import signal
import subprocess

import pytest
from playwright.sync_api import sync_playwright

from tests.machine import REFEREE, need

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


# Not for the whole session: Playwright keeps an event loop running in the thread that uses it.
@pytest.fixture(scope="module")
def tab():
    """One page for a module's tests, since each new one starts a process; and its troubles."""
    chromium, trouble = need("chromium"), []

    def requested(request):
        if not request.url.startswith(("file:", "data:", "http://127.0.0.1:")):
            trouble.append(request.url)

    def refused(text):  # by a server that the test has stopped, or has sent a stale move
        return any(why in text for why in ("net::ERR_CONNECTION", "net::ERR_EMPTY", "of 409"))

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        context = browser.new_context(reduced_motion="reduce")
        context.on("request", requested)
        context.on("console", lambda said: refused(said.text) or trouble.append(said.text))
        context.on("weberror", lambda failure: trouble.append(failure.error))
        context.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        yield context.new_page(), trouble


@pytest.fixture
def page(tab):
    """A page that fails its test on a console message, a dialog or an outside request."""
    page, trouble = tab
    trouble.clear()
    page.set_viewport_size({"width": 1280, "height": 720})
    yield page
    for other in page.context.pages[1:]:
        other.close()
    if page.url.startswith("http"):  # or the play page would go on asking its server
        page.goto("about:blank")
        page.context.clear_cookies()
    assert trouble == []


@pytest.fixture
def serve(here):
    """Start `referee play --web`. Gives the process, with its `url`."""
    servers = []

    def serve(*arguments):
        command = [*REFEREE, "play", "--web", "--seed", "4", *arguments]
        server = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        servers.append(server)
        server.url = server.stdout.readline().split()[-1]
        return server

    yield serve
    for server in servers:
        server.send_signal(signal.SIGINT)  # nothing, if it has stopped
        assert "Traceback" not in server.communicate(timeout=30)[1]
        assert server.returncode == 130
