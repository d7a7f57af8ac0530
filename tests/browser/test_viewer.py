"""The replay component alone. Sides are read from screenshots: a mirrored view would corrupt a study unnoticed."""

from itertools import pairwise

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotator.world.game import ARCHITECT, BUILDER, MDC_BACKDROP, Message, Pick, Place, Pose
from annotator.world.scene import build_scene
from tests.browser.viewer_harness import ORIGIN, PLOTLY, STATIC, WORKER_IS_IDLE, Harness, area, centre
from tests.corpora import mdc

# Written out from Minecraft's conventions, so that no code under test says what to expect.
# Yaw: the (x, z) of the Builder, then of cells on their left, on their right and straight ahead.
STANDPOINTS = {
    0: ((0.5, -3.5), (2, 0), (-2, 0), (0, 2)),
    90: ((4.5, 0.5), (0, 2), (0, -2), (-2, 0)),
    180: ((0.5, 4.5), (-2, 0), (2, 0), (0, -2)),
    -90: ((-3.5, 0.5), (0, -2), (0, 2), (2, 0)),
    -20: ((-1.0, -3.5), (2, 0), (-2, 0), (0, 2)),
}

POSE = Pose(0.5, 1, -3.5, 0, 20)
TARGET = {(0, 1, 0): "red", (1, 1, 0): "blue", (0, 2, 0): "yellow"}
GAME = [
    Message(ARCHITECT, "a red one, then <b>blue</b> <img src=x> & yellow", pose=POSE),
    Place("red", (0, 1, 0)),
    Place("green", (-1, 1, 0)),
    Message(ARCHITECT, "no green"),
    Pick("green", (-1, 1, 0)),
    Place("blue", (1, 1, 0)),
    Message(BUILDER, "so?"),
]

COUNT_DRAWS = """() => {
  window.post ??= Worker.prototype.postMessage;
  window.draws = 0;
  Worker.prototype.postMessage = function (frame) { draws++; post.call(this, frame) };
}"""
HOLD_DRAWS = """() => {
  window.post ??= Worker.prototype.postMessage;
  window.held = [];
  Worker.prototype.postMessage = function (frame) { held.push(() => post.call(this, frame)) };
}"""


def mdc_scene(events, target, **options):
    return build_scene(events, target, MDC_BACKDROP, **options)


def signpost(yaw):
    """Red is on the Builder's left, green on their right, and yellow farther ahead."""
    (x, z), *cells = STANDPOINTS[yaw]
    world = {(x, 1, z): colour for (x, z), colour in zip(cells, ("red", "green", "yellow"), strict=True)}
    moves = [Place(colour, cell, pose=Pose(x, 1, z, yaw, 20)) for cell, colour in world.items()]
    return mdc_scene(moves, world)


def assert_left_is_left(pixels, case):
    left, right, ahead = (centre(pixels, colour) for colour in ("red", "green", "yellow"))
    assert left[0] + 10 < ahead[0] < right[0] - 10, case
    # A camera on the far side would hide a mirror. There, what is ahead would be lower on screen.
    assert ahead[1] < (left[1] + right[1]) / 2 - 5, case


@pytest.fixture(scope="module")
def shared_viewer(browser):
    """Starting Plotly on software WebGL takes seconds, so the 3D tests share a page, as a user's scenes do."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield Harness(page)
    page.close()
    assert faults == []


@pytest.fixture
def viewer(shared_viewer):
    shared_viewer.page.evaluate("delete document.documentElement.dataset.theme")
    shared_viewer.load(signpost(0))
    shared_viewer.click("Side by side")
    shared_viewer.click("Orbit")
    return shared_viewer


@pytest.fixture
def flat_viewer(new_page):
    """Without WebGL, which is also quicker for tests that do not look at the 3D view."""
    page = new_page()
    return Harness(page, stepKeys=True)


def test_left_is_left_in_every_view_and_both_panes(viewer):
    for view in ("Orbit", "Top", "Builder's"):
        for yaw in STANDPOINTS:
            viewer.load(signpost(yaw))
            viewer.click(view)
            for pane, pixels in enumerate(np.array_split(viewer.pixels(), 2, axis=1)):
                assert_left_is_left(pixels, (view, yaw, pane))
    expect(viewer.page.locator(".viewer-pane canvas")).to_have_count(2)


def test_real_builders_go_to_the_side_that_the_architect_names(viewer):
    cases = [
        ("B19-A36-C72-1524092884681", "right", (-1, 1, -2), (-2, 1, -2)),
        ("B49-A39-C79-1523769585238", "left", (0, 3, 1), (-1, 3, 1)),
    ]
    for game, side, *cells in cases:
        events = mdc().logs[game]
        moves = [index for index, event in enumerate(events) if not isinstance(event, Message)]
        last, following = next(pair for pair in pairwise(moves) if [events[index].cell for index in pair] == cells)
        said = next(event for event in events[last + 1 : following] if side in event.text.lower())
        viewer.load(mdc_scene(events[: following + 1], None, end_pose=said.pose))
        for view in ("Orbit", "Builder's"):
            viewer.click(view)
            across = []
            for index in (last, following):
                viewer.page.evaluate("(index) => viewer.highlight([index])", index)
                across.append(centre(viewer.pixels(), "mark")[0])
            assert (across[1] - across[0]) * (1 if side == "right" else -1) > 10, (game, view)


def test_the_camera_obeys_and_is_kept_during_playback(viewer):
    page = viewer.page
    scene = signpost(0)
    viewer.load(mdc_scene([*scene.events, Message(BUILDER, "a"), Message(BUILDER, "b")], None), 3)
    opening = viewer.pixels()

    page.mouse.move(300, 200)
    page.mouse.wheel(0, 300)
    page.keyboard.press("Space")
    page.mouse.down()
    page.mouse.move(750, 200, steps=3)  # half a turn
    page.mouse.up()
    turned = viewer.pixels()
    assert centre(turned, "red")[0] > centre(turned, "green")[0]
    assert area(turned, "red") < 0.7 * area(opening, "red")

    page.wait_for_function("() => viewer.step === 5")
    page.keyboard.press(",")
    assert centre(viewer.pixels(), "red") == pytest.approx(centre(turned, "red"), abs=1)

    touch = page.context.new_cdp_session(page)
    for kind, spread in (("touchStart", [40]), ("touchMove", [60]), ("touchEnd", [])):
        points = [{"x": 300 + side * half, "y": 200} for half in spread for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert area(viewer.pixels(), "red") > 1.5 * area(turned, "red")

    viewer.click("Orbit")
    assert centre(viewer.pixels(), "red") == pytest.approx(centre(opening, "red"), abs=1)


def test_the_overlay_follows_the_theme_and_a_burst_of_steps_draws_once(viewer):
    page = viewer.page
    viewer.load(mdc_scene(GAME, TARGET))
    page.keyboard.press("Shift+O")
    light = viewer.pixels()
    assert 30 < area(light, "yellow") < area(light, "red")  # still to place, so drawn small

    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    assert np.percentile(viewer.pixels(), 90) < 128 < np.percentile(light, 50)

    page.evaluate(COUNT_DRAWS)
    page.evaluate("for (const step of [0, 1, 2, 6, 5, 3]) viewer.setStep(step)")
    assert area(viewer.pixels(), "green") > 30
    assert page.evaluate("draws") == 1


def test_an_expected_scene_is_drawn_ahead_and_looks_the_same(viewer):
    page = viewer.page
    viewer.load(signpost(90))
    unexpected = viewer.pixels()
    viewer.load(mdc_scene(GAME, TARGET))
    current = viewer.pixels()

    viewer.expect(signpost(90))
    page.evaluate(WORKER_IS_IDLE)
    assert np.array_equal(viewer.pixels(), current)
    page.evaluate(COUNT_DRAWS)
    page.evaluate("viewer.load(next)")
    assert np.array_equal(viewer.pixels(), unexpected)
    assert page.evaluate("draws") == 0


def test_what_was_drawn_ahead_is_not_shown_for_another_scene_or_view(viewer):
    viewer.expect(signpost(180))
    viewer.load(mdc_scene(GAME, TARGET))
    assert area(viewer.pixels(), "blue") > 30

    viewer.page.evaluate(WORKER_IS_IDLE)
    viewer.page.evaluate("document.querySelector('[title^=\"From above\"]').click(); viewer.load(next)")
    shown = viewer.pixels()
    viewer.load(signpost(0))
    viewer.settle()
    viewer.load(signpost(180))
    assert np.array_equal(viewer.pixels(), shown)


def test_a_scene_is_never_shown_under_the_next_ones_captions(viewer):
    page = viewer.page
    viewer.load(mdc_scene(GAME, TARGET))
    assert area(viewer.pixels(), "blue") > 30
    page.evaluate(HOLD_DRAWS)
    page.evaluate("viewer.setStep(3)")
    page.wait_for_function("() => held.length")
    viewer.load(signpost(0))
    page.evaluate("held.pop()()")  # the last scene's drawing arrives late
    page.wait_for_function("() => held.length")
    page.evaluate("document.querySelector('.viewer-panes').ariaBusy = false")
    assert area(viewer.pixels(), "blue") == 0

    page.evaluate("Worker.prototype.postMessage = post; held.pop()()")
    page.evaluate(WORKER_IS_IDLE)
    assert_left_is_left(viewer.pixels(), 0)


def test_plans_take_over_when_the_browser_withdraws_webgl(new_page):
    viewer = Harness(new_page(webgl=True))
    viewer.load(mdc_scene(GAME, None))
    viewer.settle()
    viewer.page.workers[0].evaluate(
        "import('/js/viewer/worker/canvas.js').then(({ gl }) => gl.getExtension('WEBGL_lose_context').loseContext())"
    )
    expect(viewer.page.locator(".viewer-plan .block")).to_have_count(2)


def test_plans_replace_webgl_and_are_not_mirrored(flat_viewer):
    for yaw in STANDPOINTS:
        flat_viewer.load(signpost(yaw))
        for pixels in np.array_split(flat_viewer.pixels(), 2, axis=1):
            assert_left_is_left(pixels, yaw)
    expect(flat_viewer.page.locator(".viewer-notice")).to_contain_text("No WebGL")


def test_a_browser_that_refuses_webgl_never_downloads_plotly(new_page):
    page, asked = new_page(webgl=True), []
    script = "OffscreenCanvas.prototype.getContext = () => null;" + (STATIC / "js/viewer/worker/canvas.js").read_text()
    page.route("**/worker/canvas.js", lambda route: route.fulfill(body=script, content_type="text/javascript"))
    page.on("request", lambda request: asked.append(request.url))
    Harness(page).load(mdc_scene(GAME, None))
    expect(page.locator(".viewer-plan .block")).to_have_count(2)
    expect(page.locator(".viewer-notice")).to_contain_text("No WebGL")
    assert f"{ORIGIN}/js/viewer/worker/canvas.js" in asked
    assert ORIGIN + PLOTLY not in asked


def test_plans_show_each_layer_when_plotly_cannot_be_fetched(new_page):
    page = new_page(webgl=True)
    page.route(ORIGIN + PLOTLY, lambda route: route.abort())
    viewer = Harness(page)
    viewer.load(mdc_scene([*GAME, Place("purple", (7, 3, 0))], TARGET))
    built, target = (viewer.page.locator(".viewer-pane").nth(n).locator(".viewer-plan") for n in (0, 1))
    expect(built).to_have_text(["Ground", "Layer 2", "Layer 3"])
    expect(built.nth(2).locator(".block[data-colour=purple], .cross, .frame")).to_have_count(3)
    expect(target.nth(1).locator(".block[data-colour=yellow], .dot")).to_have_count(2)


def test_playback_and_chat_keep_in_step(flat_viewer):
    page = flat_viewer.page
    page.clock.install()
    flat_viewer.load(mdc_scene(GAME, TARGET), 0)
    current = page.locator(".chat [aria-current]")

    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)  # or a slow machine would play to the end
    flat_viewer.click("Play")
    page.clock.run_for(2200)
    flat_viewer.click("Pause")
    paused = flat_viewer.step
    page.clock.run_for(5000)
    assert 1 < paused == flat_viewer.step < len(GAME)

    page.keyboard.press("Space")
    page.clock.run_for(5000)
    page.clock.resume()
    expect(current).to_contain_text("so?")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()

    page.get_by_role("slider").fill("3")
    expect(current).to_contain_text("Placed green")
    expect(page.locator(".chat .later")).to_have_count(4)
    expect(page.locator("figcaption").first).to_contain_text("2 to place, 1 wrong")
    expect(page.locator(".viewer-inventory [data-colour=green]")).to_have_text("19 green")
    expect(page.locator(".viewer-description")).to_contain_text("Wrong: green 4 ahead, 1 right, on the ground")

    page.locator(".chat").get_by_text("Removed green").click()
    assert flat_viewer.step == 5
    expect(page.locator(".viewer-inventory [data-colour=green]")).to_have_text("20 green")
    for key, step in (("ArrowLeft", 4), (".", 5), ("<", 0), (",", 0), ("End", 7)):
        page.keyboard.press(key)
        assert flat_viewer.step == step


def test_chat_shows_markup_as_text_and_keeps_the_step_in_view(flat_viewer):
    page = flat_viewer.page
    flat_viewer.load(mdc_scene(GAME * 20, None))
    expect(page.locator(".chat p").first).to_have_text(GAME[0].text)
    expect(page.locator(".chat [aria-current]")).to_be_in_viewport()
    page.evaluate("viewer.setStep(2)")
    expect(page.locator(".chat [aria-current]")).to_be_in_viewport()


def test_tied_alignments_are_announced(flat_viewer):
    # One red block fixes where the target is, but not which of four ways it faces.
    flat_viewer.load(mdc_scene(GAME, TARGET), 2)
    notice = flat_viewer.page.locator(".viewer-notice")
    expect(notice).to_contain_text("fits in 4 ways")
    flat_viewer.page.evaluate("viewer.setStep(6)")
    expect(notice).not_to_contain_text("ways")


def test_a_highlight_and_a_comparison_last_until_the_next_step(flat_viewer):
    page = flat_viewer.page
    flat_viewer.load(mdc_scene(GAME, None))
    titles, frames = page.locator("figcaption strong:visible"), page.locator(".viewer-plan .frame:visible")

    page.evaluate("viewer.highlight([1, 2, 3, 4, 5])")
    expect(frames).to_have_count(3)
    expect(page.locator(".viewer-plan .removed")).to_have_count(1)
    page.keyboard.press(",")
    expect(frames).to_have_count(1)

    page.evaluate("viewer.compare(0, 3)")
    expect(titles).to_have_text(["Before", "After"])
    expect(frames).to_have_count(2)
    page.evaluate("viewer.setStep(viewer.step)")
    expect(titles).to_have_text(["Built"])


def test_choices_are_remembered_and_the_page_passes_axe(flat_viewer):
    page = flat_viewer.page
    flat_viewer.load(mdc_scene(GAME, TARGET))
    flat_viewer.settle()
    for key in ("Shift+L", "Shift+O", "Shift+V"):
        page.keyboard.press(key)
    flat_viewer.visit()
    flat_viewer.load(mdc_scene(GAME, TARGET), 3)
    expect(page.locator("[aria-pressed=true]")).to_have_text(["Builder's", "Overlaid", "Letters"])
    expect(page.locator(".viewer-plan text[data-colour=green]")).to_have_text("G")
    results = Axe().run(page, context="main", options={"preload": False})
    assert results.violations_count == 0, results.generate_report()
