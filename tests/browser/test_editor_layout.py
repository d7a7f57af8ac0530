"""The corpus's longest dialogue on a small laptop's screen."""

import pytest
from playwright.sync_api import expect

from tests.browser.editor_site import LONGEST, press
from tests.browser.editor_steps import select_unit
from tests.browser.steps import page_scrolls, serious_violations, wait_until_saved
from tests.corpora import corpus_path

BOXES = """async (screens) => {
  const scroller = document.querySelector("#rows");
  scroller.scrollTop = screens * scroller.clientHeight * 0.9;
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  const screen = scroller.getBoundingClientRect();
  const isShown = (element) => {
    const { top, bottom } = (element.closest(".unit") ?? element).getBoundingClientRect();
    return bottom > screen.top && top < screen.bottom;
  };
  const plain = ({ left, top, right, bottom }) => [left, top, right, bottom];
  const lines = (element) => {
    const range = document.createRange();
    range.selectNodeContents(element);
    return element.closest(".action") ? [element.getBoundingClientRect()] : [...range.getClientRects()];
  };
  const all = (selector) => [...document.querySelectorAll(selector)].filter(isShown);
  const boxes = (selector) => all(selector).map((element) => plain(element.getBoundingClientRect()));
  return {
    labels: boxes(".unit .chip, .unit .flag"),
    texts: all(".unit-text, .unit-speaker").flatMap(lines).map(plain),
    arcs: boxes(".arc"),
    rows: boxes(".unit"),
    ids: all(".unit").map((row) => row.dataset.id),
    screen: boxes("#rows")[0],
  };
}"""
ARROWS_MEET_THEIR_ROWS = """() => {
  const middles = (elements) =>
    elements.map((each) => each.getBoundingClientRect()).map((box) => box.y + box.height / 2).sort((a, b) => a - b);
  const heads = middles([...document.querySelectorAll(".arc-head")]);
  const rows = middles([...document.querySelectorAll(".unit .chip")].map((chip) => chip.closest(".unit").firstChild));
  return heads.length === rows.length && heads.every((y, index) => Math.abs(y - rows[index]) < 3);
}"""

pytest_plugins = ["tests.browser.editor_site"]


@pytest.fixture
def page(editor, new_page):
    corpus_path("msdc")
    return editor.open(new_page(), LONGEST)


def overlap(a, b):
    return min(a[2], b[2]) - max(a[0], b[0]) > 0.5 and min(a[3], b[3]) - max(a[1], b[1]) > 0.5


def test_twenty_units_fit_and_no_label_covers_anything(page):
    seen = set()
    for screens in range(11):
        boxes = page.evaluate(BOXES, screens)
        labels, (_, top, right, bottom) = boxes["labels"], boxes["screen"]
        for index, label in enumerate(labels):
            assert not any(overlap(label, other) for other in labels[:index] + boxes["texts"] + boxes["arcs"])
            assert label[2] <= right
        assert sum(top <= row[1] and row[3] <= bottom for row in boxes["rows"]) >= 20
        seen.update(boxes["ids"])
    assert (len(seen), page.locator(".unit .chip").count()) == (186, 224)
    assert not page_scrolls(page)


def test_an_arc_that_leaves_the_screen_shows_its_far_end_and_jumps_there(editor, page):
    graph = editor.stored(page)
    units = {unit.id: number for number, unit in enumerate(graph.units)}
    source, target = max(((units[link.source], units[link.target]) for link in graph.links), key=lambda e: e[1] - e[0])
    select_unit(page, target)
    press(page, "ArrowLeft")
    far_end = page.locator("#far-above .far-end.own")
    expect(far_end).to_contain_text(graph.units[source].text)
    far_end.click()
    for keys, number in (("", source), ("]", target), ("[", source)):
        press(page, keys)
        expect(page.locator(".unit.selected .unit-number")).to_have_text(str(number))
        expect(page.locator(".unit.selected")).to_be_in_viewport()


def test_arrows_meet_their_rows_after_a_tall_row_is_rebuilt(shed):
    shed.set_viewport_size({"width": 800, "height": 768})  # unit 3's two chips take a line each
    select_unit(shed, 3)
    for key in ("s", "r"):
        press(shed, key)
        wait_until_saved(shed)
        shed.wait_for_function(ARROWS_MEET_THEIR_ROWS)


def test_axe_finds_nothing_serious_in_either_theme(shed):
    select_unit(shed, 3)
    for theme in ("light", "dark"):
        shed.emulate_media(color_scheme=theme)
        assert serious_violations(shed) == []


def test_a_drag_from_the_edge_of_the_screen_scrolls_nothing(editor, new_page):
    page = editor.edit(new_page(), "parsed")
    page.set_viewport_size({"width": 1366, "height": 520})
    press(page, "End")
    top = page.locator("#rows").bounding_box()["y"]
    boxes = page.locator(".unit-speaker").evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")
    first = next(number for number, box in enumerate(boxes) if box["y"] > top)
    assert first > 3
    page.mouse.move(boxes[first]["x"] + 5, boxes[first]["y"] + 10)
    page.mouse.down()
    page.mouse.move(boxes[first + 4]["x"] + 5, boxes[first + 4]["y"] + 10, steps=8)
    page.mouse.up()
    expect(page.locator(".unit.source .unit-number")).to_have_text(str(first))
    expect(page.locator(".unit.selected .unit-number")).to_have_text(str(first + 4))
