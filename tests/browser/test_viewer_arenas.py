"""The replay component in other worlds than the MDC's. Directions and colours are read from screenshots."""

from itertools import combinations, product

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from msgspec.structs import replace
from playwright.sync_api import expect

from annotator.formats.files import walk
from annotator.formats.gathering import gather
from annotator.world.arena import Arena, Paint
from annotator.world.blocks import from_blocks
from annotator.world.game import Backdrop, Message, Place, Pose
from annotator.world.roles import Roles
from annotator.world.scene import build_scene
from tests.browser.viewer_harness import WORKER_IS_IDLE, Harness, area, centre
from tests.corpora import corpus_path

ROLES = Roles("Instructor", "Follower")
PAINTS = tuple(map(Paint, ("red", "green", "yellow", "blue", "white", "black")))
FAR = Arena((1000, 63, -2000), (1008, 70, -1994), PAINTS, north="-z")
MIDDLE = (1004, -1997)
# Written out from a map, so that no code under test says what to expect. North: the (x, z) steps north and east.
MAPS = {"-z": ((0, -1), (1, 0)), "+x": ((1, 0), (0, 1)), "+z": ((0, 1), (-1, 0)), "-x": ((-1, 0), (0, -1))}


def scene_of(arena, start, events=(), target=None):
    return build_scene(events, target, Backdrop(arena, ROLES, start))


def weathervane(north):
    """Red is north of yellow, and green is east of it."""
    steps = zip((*MAPS[north], (0, 0)), ("red", "green", "yellow"), strict=True)
    world = {(MIDDLE[0] + 2 * x, 63, MIDDLE[1] + 2 * z): colour for (x, z), colour in steps}
    return scene_of(replace(FAR, north=north), world)


def unit(vector):
    return vector / np.hypot(*vector)


def on_the_dial(page, direction):
    """Which way the first pane's compass says that it is, as (rightwards, downwards)."""
    rose = page.locator(".viewer-rose").first
    boxes = (rose.get_by_text(direction[0].upper()).bounding_box(), rose.locator("circle").bounding_box())
    letter, middle = (np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]) for box in boxes)
    return unit(letter - middle)


def assert_east_is_east(viewer, case):
    pixels = viewer.pixels()
    north, east = (unit(centre(pixels, colour) - centre(pixels, "yellow")) for colour in ("red", "green"))
    assert north @ on_the_dial(viewer.page, "north") > 0.85, case
    assert east @ on_the_dial(viewer.page, "east") > 0.85, case
    assert north[0] * east[1] - north[1] * east[0] > 0.5, case  # east is clockwise from north, as on any map
    return north


@pytest.fixture(scope="module")
def shared_viewer(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield Harness(page)
    expect(page.locator(".viewer.flat")).to_have_count(0)
    page.close()
    assert faults == []


@pytest.fixture
def viewer(shared_viewer):
    shared_viewer.page.evaluate("delete document.documentElement.dataset.theme")
    shared_viewer.load(weathervane("-z"))
    shared_viewer.click("Orbit")
    return shared_viewer


@pytest.fixture
def flat_viewer(new_page):
    return Harness(new_page())


def test_east_is_east_from_every_side_and_views_open_facing_north(viewer):
    for north, view in zip(MAPS, ("Top", "Top", "Orbit", "Orbit"), strict=True):
        viewer.load(weathervane(north))
        viewer.click(view)
        assert assert_east_is_east(viewer, (north, view))[1] < -0.7
    for turn in range(3):
        for _ in range(7):
            viewer.page.keyboard.press("Shift+ArrowRight")
        assert_east_is_east(viewer, turn)


def test_east_is_east_in_the_plans_whichever_way_the_builder_faces(flat_viewer):
    for north, yaw in product(MAPS, (None, 90, -170)):
        pose = None if yaw is None else Pose(1000.5, 63, -1999.5, yaw, 0)
        flat_viewer.load(replace(weathervane(north), start_pose=pose))
        assert_east_is_east(flat_viewer, (north, yaw))


def test_real_iglu_targets_lie_the_way_that_their_instructions_say(viewer):
    material = gather(walk(corpus_path("iglu-sample.tar.gz")))
    arena = material.corpora["iglu"].arena
    games = {game.id: game for game in material.games}
    # The word in the instruction, the colour that it asks for, and one that was there before.
    cases = [
        ("CQ-game-3310", "east", "green", "purple"),
        ("CQ-game-6890", "west", "yellow", "green"),
        ("CQ-game-7470", "south", "green", "red"),
        ("CQ-game-6630", "north", "blue", "green"),
        ("CQ-game-2550", "right", "purple", "yellow"),
        ("CQ-game-3010", "left", "red", "green"),
    ]
    for name, word, new, old in cases:
        game = games[name]
        assert word in game.events[0].text.lower()
        viewer.load(scene_of(arena, from_blocks(game.start), game.events[:1], from_blocks(game.blocks)))
        viewer.click("Top")
        _, target = np.array_split(viewer.pixels(), 2, axis=1)
        shown = unit(centre(target, new) - centre(target, old))
        if word in ("left", "right"):  # of someone who faces north
            assert on_the_dial(viewer.page, "north")[1] < -0.99
            assert shown[0] * (1 if word == "right" else -1) > 0.7, name
        else:
            assert shown @ on_the_dial(viewer.page, word) > 0.7, name


def test_what_was_drawn_ahead_is_not_shown_for_another_arena(viewer):
    scene = weathervane("-z")
    repainted = replace(scene, arena=replace(FAR, colours=(Paint("red", shade="#3579e0"), *PAINTS[1:])))
    viewer.settle()
    viewer.expect(scene)
    viewer.page.evaluate(WORKER_IS_IDLE)
    viewer.load(repainted)
    pixels = viewer.pixels()
    assert area(pixels, "red") == 0 < area(pixels, "blue")


@pytest.mark.parametrize(("colour", "theme"), list(product(("white", "black"), ("light", "dark"))))
def test_white_and_black_blocks_stand_out_in_both_themes(viewer, colour, theme):
    viewer.page.evaluate("(theme) => document.documentElement.dataset.theme = theme", theme)
    small = Arena((0, 0, 0), (4, 4, 4), PAINTS)
    viewer.load(scene_of(small, {}))
    bare = viewer.pixels()
    viewer.load(scene_of(small, {(x, 0, 2): colour for x in (1, 2, 3)}))
    below_the_caption = abs(viewer.pixels() - bare)[40:]
    assert (below_the_caption.max(axis=-1) > 50).sum() > 300


def test_thousands_of_blocks_in_a_large_cube_are_drawn_with_their_colours(viewer):
    cube = Arena((0, 0, 0), (31, 31, 31), PAINTS)
    walls = [(x, y, z) for x, y, z in cube.cells() if {x, z} & {0, 31}]
    target = {cell: "blue" if cell[1] % 8 < 4 else "red" for cell in walls}
    built = {cell: colour for cell, colour in target.items() if cell[1] < 24}
    viewer.load(scene_of(cube, built, [Place("green", (5, 24, 0))], target))
    for pixels in np.array_split(viewer.pixels(), 2, axis=1):
        assert min(area(pixels, "red"), area(pixels, "blue")) > 3000
    expect(viewer.page.locator("figcaption").first).to_contain_text("2977 blocks · 992 to place, 1 wrong")


def test_each_of_32_colours_has_its_own_shade_and_letter(flat_viewer):
    page = flat_viewer.page
    odd = (
        "red",
        "rose",
        "Light_Blue",
        "grey",
        "gray",
        "ink",
        "floor",
        "__proto__",
        'a "b"] c',
        "أحمر",
        "红",
        "inherit",
    )
    paints = (*map(Paint, odd), Paint("green", 3, "#123456"), *(Paint(f"wool {number}") for number in range(19)))
    arena = Arena((0, 0, 0), (7, 0, 3), paints)
    flat_viewer.load(scene_of(arena, dict(zip(arena.cells(), arena.names, strict=True))))
    page.keyboard.press("Shift+L")

    expect(page.locator(".viewer-plan text")).to_have_count(32)
    letters = page.locator(".viewer-plan text").all_text_contents()
    fills = page.locator(".viewer-plan .block").evaluate_all("all => all.map(one => getComputedStyle(one).fill)")
    shades = [np.array(fill[4:-1].split(","), dtype=int) for fill in fills]
    assert len(set(letters)) == 32
    assert letters[:5] == ["R", "O", "L", "G", "Y"]
    assert [fills[index] for index in (0, 2, 12)] == ["rgb(220, 63, 58)", "rgb(173, 216, 230)", "rgb(18, 52, 86)"]
    assert min(np.linalg.norm(one - other) for one, other in combinations(shades, 2)) > 40
    expect(page.locator(".viewer-inventory li > :first-child")).to_have_text(letters)
    expect(page.locator(".viewer-inventory [data-colour=green]")).to_contain_text("2 green")
    strokes = "async (all) => { const { letterPaths } = await import('/js/viewer/worker/letters.js');"
    drawn = page.evaluate(strokes + "return all.map((letter) => letterPaths(letter, 1).join(' ')) }", letters)
    assert len(set(drawn) - {""}) == 32
    results = Axe().run(page, context="main", options={"preload": False})
    assert results.violations_count == 0, results.generate_report()


def test_the_words_follow_the_corpus_and_a_builder_with_no_pose_is_not_offered(flat_viewer):
    page = flat_viewer.page
    events = [Message("Kim", "one more", "architect"), Place("white", (1004, 64, -1997))]
    scene = scene_of(FAR, {(1004, 63, -1997): "black"}, events)
    flat_viewer.load(scene)
    description, views = page.locator(".viewer-description"), page.get_by_role("group", name="View")
    expect(description).to_contain_text("Built: 1 white, 1 black, in 2 layers. North is -z, and east is +x")
    expect(views.get_by_role("button")).to_have_text(["Orbit", "Top"])
    expect(page.locator(".viewer-plan > div")).to_have_text(["Ground", "Layer 2"])
    expect(page.locator(".viewer-plan .builder")).to_have_count(0)
    expect(page.locator(".chat-speaker")).to_have_text("Kim · Instructor")

    flat_viewer.load(replace(scene, start_pose=Pose(1001.5, 63, -1996.5, -90, 0)))
    expect(description).to_contain_text("the Follower stands, facing east. Last move: placed white 3 ahead, in layer 2")
    expect(views.get_by_role("button")).to_have_text(["Orbit", "Top", "Follower's"])
    assert "Builder" not in page.locator("main").inner_html()


def test_a_game_with_no_world_can_come_between_games_that_have_one(viewer):
    before = viewer.pixels()
    chat = build_scene([Message("Guide", "Bonjour", "architect")], None, Backdrop(None))
    viewer.expect(chat)
    viewer.load(chat)
    expect(viewer.page.locator(".viewer")).to_be_hidden()
    expect(viewer.page.locator(".chat p")).to_have_text("Bonjour")
    viewer.load(weathervane("-z"))
    viewer.page.evaluate("new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))")
    assert np.array_equal(viewer.pixels(), before)
