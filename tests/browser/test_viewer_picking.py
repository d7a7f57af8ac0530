"""Clicks in the 3D view, against the pixels that were really drawn."""

import numpy as np

from annotator.world.game import MDC_BACKDROP, Place, Pose
from annotator.world.scene import build_scene
from tests.browser.viewer_harness import Harness, area, centre

BLOCKS = {"red": [3, 1, 0], "blue": [-3, 1, 1], "green": [0, 3, 2]}
MOVES = [Place(colour, tuple(cell)) for colour, cell in BLOCKS.items()]
SCENE = build_scene(MOVES, None, MDC_BACKDROP, 9, Pose(0.5, 1, -6, yaw=0, pitch=0))


def test_a_click_finds_the_block_that_is_drawn_there_and_a_drag_finds_none(new_page):
    harness = Harness(new_page(webgl=True))
    page = harness.page
    harness.load(SCENE)
    page.evaluate("window.hits = []; viewer.onPick((hit) => hits.push(hit.cell))")
    box = page.locator(".viewer-panes").bounding_box()
    corner = np.array([box["x"], box["y"]])

    page.mouse.move(*corner + centre(harness.pixels(), "red"))
    page.mouse.down()
    page.mouse.move(*corner + centre(harness.pixels(), "red") + (60, 20))
    page.mouse.up()
    turned = harness.pixels()
    for colour in BLOCKS:
        page.mouse.click(*corner + centre(turned, colour))
    assert page.evaluate("hits") == list(BLOCKS.values())

    page.evaluate("(cell) => viewer.point({ cells: [cell], cursor: null })", BLOCKS["red"])
    pointed = harness.pixels()
    assert np.allclose(centre(pointed, "mark"), centre(pointed, "red"), atol=6)
    assert area(pointed, "green") < area(turned, "green") / 4
