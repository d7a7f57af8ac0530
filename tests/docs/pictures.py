"""Follows docs/tutorial.md in a browser, on a new installation, and takes the manual's pictures.

Usage: python -m tests.docs.pictures

Only the demo's model-written games are loaded, so no corpus sentence can reach a picture.
"""

import io
import random
import re
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from annotator.world.perspective import to_view
from parser_worker.ml.literal import following
from parser_worker.ml.literal.reading import LastMove, Stance
from tests.browser import editor_steps as editor
from tests.browser.campaign_steps import create_campaign, open_first_assignment
from tests.browser.judging_steps import answer, wait_for_scenario
from tests.browser.steps import invite, join, wait_until_saved
from tests.browser.test_playing import COLOURS, STEPS, messages, next_instruction
from tests.chromium import WEBGL, find_chromium
from tests.server import PASSWORD, ROOT, Server

SCENARIOS = 8
BLOCKS_IN_PICTURE = 5
WINDOW = {"width": 1366, "height": 768}


def take(page, name, height=WINDOW["height"]):
    page.mouse.move(0, 0)
    picture = Image.open(io.BytesIO(page.screenshot(clip={"x": 0, "y": 0, **WINDOW, "height": height})))
    small = picture.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    small.save(ROOT / "docs" / "images" / f"{name}.png", optimize=True)


def follow(page, *links):
    for name in links:
        page.get_by_role("link", name=name, exact=True).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def wait_for_world(page):
    page.locator(".viewer-panes[aria-busy=false] canvas").first.wait_for()


def sign_in(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    page.get_by_role("heading", name="Your work").wait_for()


def sign_out(page):
    press(page, "Sign out")
    page.get_by_role("button", name="Sign in").wait_for()


def watch_a_game(manager):
    follow(manager, "Replay a game")
    wait_for_world(manager)
    manager.keyboard.press("Home")
    manager.keyboard.press("ArrowRight")
    manager.wait_for_url("**#step=1")


def play_a_game(manager, server):
    """The literal Builder reads the messages, and its moves are made with the keys."""
    follow(manager, "Home")
    with manager.expect_request(lambda sent: sent.url.endswith("/presence/") and "yaw" in sent.post_data) as sent:
        manager.locator(".next-steps li", has_text="Demo room").get_by_role("link", name="Play").click()
        messages(manager).first.wait_for()
        manager.keyboard.press("s")
    pose = sent.value.post_data_json["pose"]
    stance = Stance(pose["x"], pose["z"], pose["yaw"])
    world, cursor, last = {}, (0, 1, 0), None
    while len(world) < BLOCKS_IN_PICTURE:
        sentence = next_instruction(server, manager).rpartition(". ")[2]
        instruction = re.search(r"\b(put|place|stack|add|make|build|remove|move)\b.*", sentence)[0]  # without praise
        for placed, colour, cell in following.follow(instruction, world, last, stance):
            view = to_view(tuple(to - at for to, at in zip(cell, cursor, strict=True)), pose["yaw"])
            walk = "".join(keys[steps > 0] * abs(steps) for keys, steps in zip(STEPS, view, strict=True))
            for key in [*walk.split(), str(COLOURS.index(colour) + 1), "Space" if placed else "x"]:
                manager.keyboard.press(key)
            world = {at: each for at, each in (world | {cell: colour}).items() if placed or at != cell}
            cursor, last = cell, LastMove(placed, colour, cell)
    next_instruction(server, manager)
    wait_for_world(manager)
    take(manager, "game")
    follow(manager, "Home")


def open_study(manager):
    follow(manager, "Studies", "New study")
    manager.get_by_label("Name", exact=True).fill("Pilot")
    manager.get_by_label("Scenarios", exact=True).fill(str(SCENARIOS))
    press(manager, "Sample scenarios")
    for model in ("grounded", "planner"):
        press(manager, f"Add {model}")
        expect(manager.get_by_role("row", name=model)).to_contain_text(f"{SCENARIOS} of {SCENARIOS}")
    take(manager, "systems", 480)
    follow(manager, "Evaluators")
    manager.get_by_label("Evaluators a scenario").fill("2")
    press(manager, "Save, and preview")
    press(manager, "Open the study")
    expect(manager.locator("#judged")).to_have_text(f"0 of {2 * SCENARIOS}")


def opinion_of(name):
    """Chance decides, whatever the system, so that the pictures flatter none."""

    def opinion(text):
        is_careless = random.Random(name + text).random() < 0.15
        chance = random.Random(name + text[::-1] if is_careless else text)
        [act] = chance.choices(["Instruct B", "Describe Target", "Other"], [6, 2, 1])
        [correctness] = chance.choices(["Full", "Partial", "None"], [5, 2, 2])
        return act, correctness

    return opinion


def judge(page, name):
    page.locator(".row", has_text="Pilot").get_by_role("link", name="Start judging").click()
    for number in range(1, SCENARIOS + 1):
        wait_for_scenario(page, number)
        if (name, number) == ("anna", 3):
            wait_for_world(page)
            wait_until_saved(page)
            take(page, "judging")
        answer(page, opinion_of(name))
    wait_until_saved(page)


def read_study_report(manager):
    manager.bring_to_front()
    expect(manager.locator("#judged")).to_have_text(f"{2 * SCENARIOS} of {2 * SCENARIOS}")
    press(manager, "Close")
    follow(manager, "Report")
    manager.locator("[data-chart] svg").first.wait_for()
    take(manager, "report")


def hand_in(page, confirmation):
    page.keyboard.press("Control+Enter")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status").filter(has_text=confirmation)).to_be_visible()


def annotate_carefully(page):
    open_first_assignment(page)
    editor.unit_row(page, 0).wait_for()
    page.keyboard.press("Shift+r")
    wait_for_world(page)
    take(page, "editor")
    page.keyboard.press("Enter")
    page.keyboard.press("Shift+u")
    editor.relabel_link(page, 1, "Comment")
    wait_until_saved(page)
    hand_in(page, "You have submitted")


def annotate_hastily(page):
    open_first_assignment(page)
    editor.unit_row(page, 0).wait_for()
    hand_in(page, "You have submitted")


def review(manager):
    manager.reload()
    press(manager, "Review")
    wait_for_world(manager)
    take(manager, "review")
    settled = manager.get_by_text("No dispute is left.")
    for _ in range(manager.locator(".unit").count()):
        if not settled.is_visible():
            manager.keyboard.press("2")
    expect(settled).to_be_visible()
    wait_until_saved(manager)
    hand_in(manager, "You have approved")


def read_campaign_report(manager):
    follow(manager, "Download approved graphs")
    manager.go_back()
    follow(manager, "Report")
    manager.locator("[data-chart] svg").first.wait_for()
    take(manager, "campaign-report")


def follow_the_tutorial(browser, server):
    manager = join(browser.new_page(viewport=WINDOW), server.first_link, "maya")
    take(manager, "home", 480)
    watch_a_game(manager)
    play_a_game(manager, server)
    links = invite(manager, "annotator", 2)
    open_study(manager)

    private = browser.new_page(viewport=WINDOW)
    for link, name in zip(links, ("anna", "ben"), strict=True):
        judge(join(private, link, name), name)
        sign_out(private)
    read_study_report(manager)

    create_campaign(manager, "anna", "ben", split="demo", name="Pilot graphs")
    for name, annotate in (("anna", annotate_carefully), ("ben", annotate_hastily)):
        sign_in(private, name)
        annotate(private)
        sign_out(private)
    review(manager)
    read_campaign_report(manager)


def main():
    expect.set_options(timeout=60_000)
    with TemporaryDirectory() as home, Server(home, fresh=True, DATABASE_URL="") as server:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=find_chromium(playwright), args=list(WEBGL))
            follow_the_tutorial(browser, server)
        server.run("export", "study", "Pilot", "-o", f"{home}/results/")
        print(server.run("recompute", f"{home}/results/bundle.zip"))


if __name__ == "__main__":
    main()
