"""A Builder's acts in the 3D view, from screenshots."""

import msgspec
import numpy as np
from playwright.sync_api import expect

from annotator.world.acting import Act
from annotator.world.game import MDC_BACKDROP, Pick, Place, Pose
from annotator.world.scene import build_scene
from annotator.world.shown_acts import show_acts
from tests.browser.viewer_harness import Harness, area, centre

WALL = [Place("orange", (x, y, 0)) for x in (-1, 0, 1) for y in (1, 2, 3)]
SCENE = build_scene([*WALL, Place("green", (0, 4, 0))], None, MDC_BACKDROP, 9, Pose(0.5, 1, -6, yaw=0, pitch=0))
ACTS = [
    Act((Place("blue", (4, 1, -1)),)),  # on the Builder's left
    Act((Place("blue", (-4, 1, -1)),)),
    Act((Place("red", (0, 1, 1)), Place("mauve", (10**6, 1, 0)), Pick("green", (0, 4, 0)))),
    Act(text="Where?"),
]


def test_acts_share_a_still_camera_and_what_is_out_of_sight_is_shown(new_page):
    harness = Harness(new_page(webgl=True))
    page = harness.page
    given = msgspec.json.decode(msgspec.json.encode([SCENE, show_acts(ACTS, SCENE)]))
    page.evaluate("([scene, acts]) => viewer.load(scene, undefined, { acts })", given)

    def show(index):
        page.evaluate("(index) => viewer.showAct(index)", index)
        return harness.pixels()

    left, right, idle = show(0), show(1), show(3)
    assert centre(left, "blue")[0] < centre(left, "green")[0] < centre(right, "blue")[0]
    assert np.allclose(centre(left, "green"), centre(right, "green"), atol=0.01)
    assert np.allclose(centre(left, "green"), centre(idle, "green"), atol=0.01)
    assert (area(left, "mark") > 30, area(idle, "mark")) == (True, 0)
    badges = page.locator(".viewer-x-ray g")
    expect(badges).to_have_count(0)

    hidden = show(2)
    assert 0 < area(hidden, "green") < area(idle, "green") / 2
    assert area(hidden, "red") > 30
    kinds = badges.evaluate_all("all => all.map((each) => `${each.classList} ${each.dataset.colour}`)")
    assert sorted(kinds) == ["added red", "outside mauve"]
    expect(page.locator(".viewer-description")).to_contain_text("Removed green 6 ahead, in layer 4.")

    page.evaluate("([scene, acts]) => viewer.load(scene, undefined, { acts: acts.slice(0, 2), paired: true })", given)
    first, second = np.array_split(harness.pixels(), 2, axis=1)
    assert centre(first, "blue")[0] < centre(first, "green")[0]
    assert centre(second, "blue")[0] > centre(second, "green")[0]
