"""One Chromium for all the tests of a process, since starting it costs more than most of them."""

import asyncio
import shutil
from contextlib import contextmanager
from functools import cache

import pytest
from playwright.sync_api import Browser, expect, sync_playwright

from tests.helpers import need

# The headless shell is Chromium without its windows and toolbars, and takes a quarter of the time.
_NAMES = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
CHROMIUM = next(filter(shutil.which, _NAMES), _NAMES[0])
expect.set_options(timeout=30_000)

_shared_pages = {}  # by the function that made each


@cache
def _launch():
    """The browser, and Playwright's event loop. Both end with this process."""
    playwright = sync_playwright().start()
    flags = ["--disable-gpu", "--disable-quic"]
    browser = playwright.chromium.launch(executable_path=shutil.which(CHROMIUM), args=flags)
    return browser, asyncio.get_running_loop()


@pytest.fixture
def browser():
    need(CHROMIUM)
    browser, loop = _launch()
    # Playwright leaves its loop marked as running, which would keep other tests from starting one.
    asyncio._set_running_loop(loop)
    yield browser
    for context in browser.contexts:
        if all(page.context != context for page in _shared_pages.values()):
            context.close()
    asyncio._set_running_loop(None)


@contextmanager
def shared_page(browser, make_page):
    """The page that `make_page(browser)` made once. Using it again costs half of a new one."""
    if make_page not in _shared_pages:
        _shared_pages[make_page] = make_page(browser)
    page = _shared_pages[make_page]
    size = page.viewport_size
    yield page
    page.goto("about:blank")
    page.set_viewport_size(size)


@contextmanager
def listening(page, **listeners):
    for event, listener in listeners.items():
        page.on(event, listener)
    yield
    for event, listener in listeners.items():
        page.remove_listener(event, listener)


@pytest.fixture
def visit(browser):
    """Opens a file in a real browser, and fails on any console error or any other request."""
    trouble = []
    listeners = {
        "console": lambda message: trouble.append(message.text),
        "pageerror": lambda error: trouble.append(error),
        "request": lambda sent: sent.is_navigation_request() or trouble.append(sent.url),
    }

    def visit(file, link=""):
        page.goto(file.as_uri() + link)
        return page

    with shared_page(browser, Browser.new_page) as page, listening(page, **listeners):
        yield visit
    assert not trouble
