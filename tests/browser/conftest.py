"""BLOCKTALK_SLOW=SEED delays pages, scripts and the API's replies at random, which brings out races."""

import os
import re
from random import Random

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.timing import slow_down, wait_for_scripts
from tests.chromium import WEBGL, find_chromium

ELSEWHERE = re.compile(r"(?!data:|blob:|https?://(127\.0\.0\.1|localhost)[:/])")
NO_WEBGL = "delete window.OffscreenCanvas"
SLOW = os.environ.get("BLOCKTALK_SLOW")

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    # Module scope, because Playwright's event loop must be gone before Django's own tests run.
    with sync_playwright() as playwright:
        path = find_chromium(playwright)
        if not path:
            pytest.fail("No Chromium was found. `make test` installs one.")
        launched = playwright.chromium.launch(executable_path=path, args=list(WEBGL))
        yield launched
        launched.close()


@pytest.fixture
def new_page(browser, monkeypatch, request):
    """Opens a page as a new visitor. A script error, a CSP violation or a request to another host fails the test."""
    contexts, faults = [], []
    wait_for_scripts(monkeypatch, browser)

    def open_page(webgl=False, **options):
        """Software 3D takes seconds to start, so the replay is drawn as 2D plans unless a test asks for it."""
        context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **options})
        if not webgl:
            context.add_init_script(NO_WEBGL)
        if SLOW:
            slow_down(context, Random(f"{SLOW} {request.node.name} {len(contexts)}"))
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.on("request", lambda request: ELSEWHERE.match(request.url) and faults.append(request.url))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
