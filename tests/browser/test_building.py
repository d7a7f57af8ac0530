"""The building controls on a page of their own, against the pixels that were really drawn."""

from itertools import product
from random import Random

import msgspec
import numpy as np
from playwright.sync_api import expect

from annotator.errors import ConflictError
from annotator.world.arena import MDC_ARENA, Arena, Paint
from annotator.world.blocks import from_blocks, to_blocks
from annotator.world.game import Pick, Place
from annotator.world.perspective import from_view, to_view
from benchmarks.building.aiming import press, settle, spot_of, spots, watch_frames
from evaluation.protocol.game_rules import require_possible
from tests.browser.steps import serious_violations
from tests.browser.viewer_harness import ORIGIN, Harness, area, centre, serve_static

pytest_plugins = ["tests.browser.bare_page"]

START = """async ({ arena, start, width, height }) => {
  const sheet = Object.assign(document.createElement("link"), { rel: "stylesheet", href: "/css/building.css" });
  await new Promise((resolve) => Object.assign(document.head.appendChild(sheet), { onload: resolve }));
  const paths = ["building/workbench", "building/rules", "viewer/scene"];
  const [{ Workbench }, { make }, { toWorld }] = await Promise.all(paths.map((path) => import(`/js/${path}.js`)));
  const box = document.getElementById("viewer");
  Object.assign(box.style, { width: `${width}px`, height: `${height}px` });
  window.world = toWorld(start);
  const onMove = (move) => (make(world, move), bench.show(world));
  window.bench = new Workbench(box, { arena, roles: { architect: "A", builder: "B" }, onMove });
  bench.show(world);
}"""
OBSTACLES = """async ([arena, blocks, moves]) => {
  const [{ obstacleTo }, { toWorld }] = [await import("/js/building/rules.js"), await import("/js/viewer/scene.js")];
  return moves.map((move) => obstacleTo(move, toWorld(blocks), arena));
}"""
LOOK_ABOUT = """async () => {
  const { Presence } = await import("/js/play/presence.js");
  const [sent, real, began] = [[], fetch, performance.now()];
  window.fetch = async (_, { body }) => {
    sent.push({ at: performance.now() - began, ...JSON.parse(body) });
    return new Response("");
  };
  let yaw = 0;
  const presence = new Presence("/", () => ({ yaw }));
  const turns = [];
  while (yaw < 40) {
    yaw += 1;
    turns.push(presence.moved());
    await new Promise((resolve) => setTimeout(resolve, 15));
  }
  await Promise.all(turns);
  window.fetch = real;
  return sent;
}"""
MANY = Arena((100, 63, -20), (106, 66, -16), tuple(Paint(f"c{n}", stock=1) for n in range(1, 33)), north="-z")


class Bench(Harness):
    def __init__(self, page, arena=MDC_ARENA, start=(), width=640, height=480):
        self.page = page
        page.set_viewport_size({"width": width, "height": height})
        page.context.route("**/*", serve_static)
        watch_frames(page)
        page.goto(ORIGIN)
        page.evaluate(START, msgspec.to_builtins({"arena": arena, "start": start, "width": width, "height": height}))
        settle(page)

    @property
    def world(self):
        return from_blocks(self.page.evaluate("[...world.values()]"))

    @property
    def pose(self):
        return self.page.evaluate("bench.pose")


def test_from_every_side_the_poses_left_is_the_screens_and_the_builder_stands_where_the_viewer_does(new_page):
    blocks = {"red": (3, 1, 0), "blue": (-3, 1, 0), "green": (0, 1, 3), "purple": (0, 1, -3)}
    bench = Bench(new_page(webgl=True), start=[(*cell, colour) for colour, cell in blocks.items()])
    page = bench.page
    sides = []
    for turn in ("", "a", "a", "a", "d d Shift+ArrowLeft Shift+ArrowLeft"):
        press(page, turn)
        pose, pixels = bench.pose, bench.pixels()
        told = {to_view(cell, pose["yaw"]): colour for colour, cell in blocks.items()}
        left, right, near, far = (told[view] for view in ((-3, 1, 0), (3, 1, 0), (0, 1, -3), (0, 1, 3)))
        rightwards, downwards = (sorted(blocks, key=lambda each: centre(pixels, each)[n]) for n in (0, 1))
        assert (rightwards[0], rightwards[-1], downwards[0], downwards[-1]) == (left, right, far, near)
        assert area(pixels, near) > 1.3 * area(pixels, far)
        feet = np.array([pose["x"], pose["y"], pose["z"]])
        assert min(blocks, key=lambda each: np.linalg.norm(blocks[each] - feet)) == near
        sides.append(near)

        before = bench.world
        press(page, "3 ArrowLeft ArrowLeft ArrowDown Space")
        assert bench.world.items() - before.items() == {(from_view((-2, 1, -1), pose["yaw"]), "yellow")}
        press(page, "x ArrowUp ArrowRight ArrowRight")
        assert bench.world == before
    assert sides == ["purple", "red", "green", "blue", "red"]  # walking left leads to what was on the left


def test_a_click_or_a_tap_builds_where_the_preview_is_and_a_drag_builds_nothing(new_page):
    bench = Bench(new_page(webgl=True, has_touch=True), height=600)
    page = bench.page
    assert set(spots(page)) == set(product(range(-5, 6), [1], range(-5, 6)))
    spot = spot_of(page, (2, 1, -2))
    page.mouse.move(*spot)
    ghost = page.locator(".ghost").bounding_box()
    page.mouse.dblclick(*spot)
    assert bench.world == {(2, 1, -2): "red"}
    page.mouse.move(0, 0)
    panes = page.locator(".viewer-panes").bounding_box()
    promised = [ghost[at] + ghost[side] / 2 - panes[at] for at, side in (("x", "width"), ("y", "height"))]
    assert np.allclose(centre(bench.pixels(), "red"), promised, atol=3)

    page.get_by_role("button", name="blue").tap()
    page.touchscreen.tap(*spot_of(page, (2, 2, -2)))
    page.touchscreen.tap(*spot_of(page, (2, 2, -3)))
    page.mouse.click(*spot_of(page, (2, 1, -2), picking=True), button="right")
    page.get_by_role("button", name="Pick up").tap()
    page.touchscreen.tap(*spot_of(page, (2, 2, -2), picking=True))
    assert bench.world == {(2, 2, -3): "blue"}
    expect(page.get_by_role("button", name="blue")).to_contain_text("19")
    press(page, "u u 1")
    assert bench.world == {(2, 1, -2): "red", (2, 2, -2): "blue", (2, 2, -3): "blue"}

    yaw = bench.pose["yaw"]
    page.mouse.move(300, 300)
    page.mouse.down()
    page.mouse.move(350, 300, steps=2)
    page.mouse.up()
    assert (len(bench.world), bench.pose["yaw"]) == (3, yaw + 20)

    # On a phone the view closes in on what is built, and widens when that reaches its edge.
    page.evaluate("Object.assign(document.getElementById('viewer').style, { width: '375px', height: '440px' })")
    page.evaluate("bench.show(world)")
    assert np.ptp(spots(page, picking=True)[2, 2, -2][:, 0]) >= 32
    assert (-5, 1, -4) not in spots(page)
    page.evaluate("world.set('-4,1,-3', [-4, 1, -3, 'green']), bench.show(world)")
    assert (-5, 1, -4) in spots(page)


def test_any_world_can_be_built_in_by_keyboard_and_without_webgl(new_page):
    bench = Bench(new_page(), MANY, [(103, 63, -18, "c5")], width=900, height=700)
    page = bench.page
    status, notice = page.locator(".building-status"), page.get_by_role("alert")
    page.get_by_role("button", name="Letters").focus()
    press(page, "Tab")
    expect(status).to_have_text("c5: column 4, row 3, on the ground.")
    press(page, "Space")
    expect(notice).to_have_text("There is a block there already.")
    press(page, "w w 3 2 Space")
    expect(notice).to_have_text("A block must go on the floor or against another block.")
    press(page, "s Space ArrowRight Space")
    expect(notice).to_have_text("No block of that colour is left. Pick one up first.")
    press(page, "] Enter ArrowUp ArrowUp ArrowUp")
    expect(status).to_have_text("That is the edge. Empty: column 5, row 5, layer 2.")
    assert bench.world == {(103, 63, -18): "c5", (103, 64, -18): "c32", (104, 64, -18): "c1"}  # east is on the right
    press(page, "a 7")
    expect(page.locator(".viewer-description")).to_contain_text(
        "The floor has 5 columns, counted from your left, and 7 rows, counted from you. You face east."
    )

    settle(page)
    plan = page.locator("[data-layer='63']").bounding_box()
    side = plan["width"] / 7  # with a margin of one cell
    page.mouse.click(plan["x"] + 1.5 * side, plan["y"] + 1.5 * side)
    assert bench.world[106, 63, -20] == "c7"  # the far left corner, which is the north-east
    assert serious_violations(page) == []
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("1–32")


def test_the_page_refuses_a_move_exactly_as_the_server_does(bare_page):
    arena = Arena((0, 1, 0), (2, 3, 2), (Paint("red", stock=2), Paint("blue", stock=9), Paint("grey")))
    random = Random(0)
    cells = list(product(range(-1, 4), range(5), range(-1, 4)))
    moves = [kind(colour, cell) for kind in (Place, Pick) for colour in (*arena.names, "pink") for cell in cells]
    words = set()
    for size in (0, 3, 8):
        world = {cell: random.choice(arena.names) for cell in random.sample(list(arena.cells()), size)}
        expected = []
        for move in moves:
            try:
                require_possible(move, world, arena)
                expected.append("")
            except ConflictError as error:
                expected.append(str(error))
        assert bare_page.evaluate(OBSTACLES, msgspec.to_builtins([arena, to_blocks(world), moves])) == expected
        words.update(expected)
    assert len(words) == 8


def test_a_moving_camera_sends_four_poses_a_second_at_most_and_stores_the_last(bare_page):
    sent = bare_page.evaluate(LOOK_ABOUT)
    times = [each["at"] for each in sent if each.get("passing")]
    assert len(times) > 1
    assert all(at >= 245 * n for n, at in enumerate(times))  # a timer may be late, but is never early
    assert (sent[-1]["pose"], sent[-1].get("passing")) == ({"yaw": 40}, None)
