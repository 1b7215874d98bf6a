import os
import shutil
import threading

import pytest
import uvicorn

from hearts_env import Rules
from training.apps.play.server import listen

from .helpers import new_review, played_game

BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture
def serving():
    """A function that serves an app on the loopback, and returns its address."""
    running = []

    def start(app):
        listener = listen(0)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        running.append((server, thread, listener))
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    yield start
    for server, thread, listener in running:
        server.should_exit = True
        thread.join(10)
        listener.close()


@pytest.fixture(scope="session")
def compiled():
    """Compiling the coach's kernels must not count against the time that a page is given."""
    new_review(played_game(Rules(players=6), episode="hand").record(), "pretrained").hand(0)


@pytest.fixture(scope="module")
def browser(compiled):
    wanted = os.environ.get("HEARTS_CHROMIUM")
    names = [wanted] if wanted else ["chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
        give_up("no Chromium: put it on the PATH, or name it in HEARTS_CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=BROWSER_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A tab that fails its test on a script error, or on anything that the page's policy blocks."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    context = browser.new_context(viewport={"width": 1280, "height": 800}, reduced_motion="reduce")
    tab, errors = context.new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
    yield tab
    context.close()
    assert not errors
