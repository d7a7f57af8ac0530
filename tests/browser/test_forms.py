"""What `site.js` and the server do for every form: double clicks, Back, and a second tab."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import join
from tests.server import PASSWORD, Server


@pytest.fixture(scope="module")
def server(tmp_path_factory, browser):
    with Server(tmp_path_factory.mktemp("forms"), "--no-worker") as running:
        with browser.new_context() as context:
            join(context.new_page(), running.first_link, "maya")
        yield running


def sign_in(page, server):
    page.goto(f"{server.url}/sign-in/")
    page.get_by_label("Username").fill("maya")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Sign out").wait_for()
    return page


def test_a_double_click_makes_one_link_even_if_it_ends_on_the_next_page(server, new_page):
    page = sign_in(new_page(), server)
    page.goto(f"{server.project_url}/people/")
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    button = page.get_by_role("button", name="Make links")
    button.dblclick()
    link = page.locator(".invitation").inner_text()
    button.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.reload()
    assert (len(posts), page.get_by_role("button", name="Revoke").count()) == (1, 1)

    newcomer = new_page()
    newcomer.goto(link)
    newcomer.get_by_label("Username").fill("noor")
    newcomer.get_by_label("Password", exact=True).fill(PASSWORD)
    newcomer.get_by_label("Password again").fill(PASSWORD)
    newcomer.get_by_role("button", name="Join").dblclick(delay=50)
    expect(newcomer.get_by_role("heading", name="Your work")).to_be_visible()


def test_reloading_after_a_lost_answer_shows_the_one_token(server, new_page):
    page = sign_in(new_page(), server)
    page.goto(f"{server.url}/account/")

    def lose_answer(route):
        route.fetch()  # it follows the redirect too, so the token has been shown once, to nobody
        route.fulfill(status=504, content_type="text/html", body="The proxy gave up.")

    page.route("**/account/", lose_answer, times=1)
    page.get_by_label("Name", exact=True).fill("lost")
    page.get_by_role("button", name="Make a token").click()
    page.get_by_text("The proxy gave up.").wait_for()
    page.reload()
    expect(page.get_by_text("Copy it now")).to_be_visible()
    assert page.locator("form", has_text="lost").count() == 1


def test_a_form_works_after_signing_in_again_in_another_tab_and_again_after_back(server, new_page):
    page = sign_in(new_page(), server)
    page.goto(f"{server.url}/projects/")
    other = page.context.new_page()
    other.goto(server.url + "/account/")
    other.get_by_role("button", name="Sign out").click()
    other.get_by_label("Username").wait_for()
    sign_in(other, server)
    for slug in ("next", "next-2"):
        page.get_by_label("Name").fill("Next")
        page.get_by_role("button", name="Start project").click()
        page.wait_for_url(f"**/p/{slug}/")
        page.go_back()


def test_a_form_is_not_sent_as_someone_who_has_since_signed_in_from_another_tab(server, new_page):
    page = sign_in(new_page(), server)
    page.goto(f"{server.project_url}/people/")
    page.get_by_role("button", name="Make links").click()
    link = page.locator(".invitation").inner_text()
    page.goto(f"{server.url}/account/")
    other = page.context.new_page()
    other.goto(f"{server.url}/account/")
    other.get_by_role("button", name="Sign out").click()
    other.get_by_label("Username").wait_for()
    join(other, link, "omar")
    page.get_by_label("Name", exact=True).fill("meant for maya")
    page.get_by_role("button", name="Make a token").click()
    expect(page.get_by_role("heading", name="Someone else is signed in")).to_be_visible()
    other.goto(f"{server.url}/account/")
    assert "meant for maya" not in other.locator("main").inner_text()


def test_a_page_that_back_brings_from_memory_can_be_sent_again(server, new_page):
    page = sign_in(new_page(), server)
    page.goto(f"{server.project_url}/studies/new/")
    sent = []
    page.route("**/new/", lambda route: (sent.append(route.request), route.fulfill(status=204)))
    showing = "new FormData(document.querySelector('main form')).get('showing')"
    page.get_by_label("Name", exact=True).fill("Pilot")
    page.get_by_role("button", name="Sample scenarios").click(no_wait_after=True)
    expect(page.get_by_role("button", name="Sampling…")).to_be_disabled()
    before = page.evaluate(showing)
    # Playwright switches the browser's back-forward cache off, so its event is sent by hand.
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    assert page.evaluate(showing) != before
    with page.expect_response("**/new/"):
        page.get_by_role("button", name="Sample scenarios").click(no_wait_after=True)
    assert len(sent) == 2
