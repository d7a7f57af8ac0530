"""What people do in the discourse editor, by keyboard. Units are numbered from 0, as the page numbers them."""

from playwright.sync_api import expect

from annotator.sdrt.relations import default_relations

KEYS = {relation.name: relation.key for relation in default_relations()}


def unit_row(page, number):
    return page.locator(".unit").filter(has=page.locator(f".unit-number:text-is('{number}')"))


def select_unit(page, number):
    unit_row(page, number).locator(".unit-speaker").click()
    expect(page.locator(".unit.selected .unit-number")).to_have_text(str(number))


def links_into(page, number):
    """(type, origin) of each link into a unit, nearest source first."""
    row = unit_row(page, number)
    row.wait_for()
    found = row.locator(".chip").evaluate_all("chips => chips.map(chip => [chip.dataset.type, chip.dataset.origin])")
    return [tuple(link) for link in found]


def add_link(page, source, target, relation):
    select_unit(page, target)
    page.keyboard.type(f"{'0' if source > target else ''}{abs(target - source)}{KEYS[relation]}")


def relabel_link(page, target, relation):
    """The link from the nearest source."""
    select_unit(page, target)
    page.keyboard.press(KEYS[relation])


def delete_link(page, target):
    """The link from the nearest source."""
    select_unit(page, target)
    page.keyboard.press("Delete")
