"""The demo's game, and a crowd room from its form to its codes."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import join, serious_violations
from tests.server import Server

QUEUE = "from evaluation.play.models import Visitor; print(Visitor.objects.exclude(seen=None).count())"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("rooms")) as running:
        yield running


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_crowd_room(manager):
    manager.get_by_role("navigation", name="Project").get_by_role("link", name="Play").click()
    manager.get_by_role("link", name="New room").click()
    expect(manager.get_by_label("grounded")).to_be_hidden()
    manager.get_by_text("Questions after each game").click()
    manager.get_by_label("A person builds for systems").check()
    expect(manager.get_by_label("grounded")).to_be_checked()
    expect(manager.locator("#preview")).to_contain_text("How clear were the instructions?")
    manager.get_by_label("Two people").check()
    manager.get_by_label("Name", exact=True).fill("Pairs <b>")
    manager.get_by_text("Instructions, consent and the warm-up").click()
    manager.get_by_role("textbox", name="Consent text").fill("May **we**?")
    manager.get_by_label("Start with a warm-up").uncheck()
    manager.get_by_text("A crowd link, such as").click()
    manager.get_by_label("Admit anyone with the crowd link").check()
    manager.get_by_role("group", name="Finished").get_by_label("Completion code").fill("FIN1SHED")
    press(manager, "Open the room")
    expect(manager.get_by_role("alert")).to_contain_text("Games a person: Give a number")
    assert serious_violations(manager) == []
    manager.get_by_label("Games a person").fill("1")
    manager.get_by_role("button", name="Open the room").dblclick()
    return manager.locator("#room-link").inner_text().partition("?")[0]


def test_the_demo_is_one_click_away_and_two_workers_play_for_their_codes(server, new_page):
    manager = join(new_page(), server.first_link, "maya")
    manager.locator(".next-steps li", has_text="Demo room").get_by_role("link", name="Play").click()
    expect(manager.get_by_role("heading", name="You are the Builder")).to_be_visible()
    expect(manager.locator("#messages li").first).to_be_visible()
    manager.go_back()
    expect(manager.get_by_role("link", name="Go back to it")).to_be_visible()
    link = open_crowd_room(manager)

    def arrive(name):
        page = new_page()
        page.goto(f"{link}?workerId={name}")
        press(page, "Start")
        page.get_by_label("I have read this").check()
        press(page, "Go on")
        press(page, "Find a partner")
        return page

    gone = arrive("gone")
    expect(manager.get_by_text("Waiting: P1 (gone)")).to_be_visible()
    assert serious_violations(gone) == []
    gone.wait_for_event("response")  # so that no request to wait is under way, to arrive after the leaving
    gone.goto("about:blank")
    ann = arrive("ann")
    expect(ann.locator("#time-left")).to_contain_text("remain")
    assert server.python(QUEUE) == "1"
    ann.reload()
    bob = arrive("bob")
    for page in (ann, bob):
        expect(page.get_by_role("timer")).to_contain_text(":")
    ann.get_by_label("Your message").fill("This is too hard")
    press(ann, "Send")
    expect(bob.locator("#messages")).to_contain_text("This is too hard")
    expect(manager.get_by_role("button", name="Stop game 1")).to_be_visible()
    press(ann, "Give up…")
    ann.get_by_role("dialog").get_by_role("button", name="Give up").click()
    for page in (ann, bob):
        page.get_by_role("link", name="Continue").click()
    expect(bob.get_by_text("Your partner gave up")).to_be_visible()
    for question in ("understand each other", "again"):
        bob.get_by_role("group", name=question).get_by_label("3").check()
    press(bob, "Send, and go on")
    press(ann, "Go on without answering")
    for page in (ann, bob):
        expect(page.locator(".completion-code")).to_have_text("FIN1SHED")
    manager.get_by_role("link", name="Game 1").click()
    expect(manager.get_by_text("This is too hard")).to_be_visible()
    expect(manager.get_by_text("demo, played")).to_be_visible()
