"""A page with no server, from which scripts' modules can be imported. Tests name this module in `pytest_plugins`."""

import pytest

from tests.browser.viewer_harness import ORIGIN, serve_static


@pytest.fixture(scope="module")
def bare_page(browser):
    page = browser.new_page()
    page.route("**/*", serve_static)
    page.goto(ORIGIN)
    yield page
    page.close()
