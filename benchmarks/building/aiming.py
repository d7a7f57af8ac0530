"""Finding where to click, by what the building controls' preview shows. The browser tests do it too."""

import json

import numpy as np
from playwright.sync_api import Page

from annotator.world.blocks import Cell

STRIDE = 8  # pixels between the places that are tried

# It moves a pointer all over the pane, and notes what the preview promises at each place.
_SWEEP = """([stride, shiftKey]) => {
  const surface = document.querySelector(".building .viewer-surface");
  const { left, top, right, bottom } = surface.getBoundingClientRect();
  const spots = {};
  for (let clientY = Math.ceil(top) + 1; clientY < bottom; clientY += stride) {
    for (let clientX = Math.ceil(left) + 1; clientX < right; clientX += stride) {
      surface.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY, shiftKey }));
      const cell = surface.nextSibling.querySelector(".preview:not(.barred)")?.dataset.cell;
      if (cell) (spots[cell] ??= []).push([clientX, clientY]);
    }
  }
  surface.dispatchEvent(new PointerEvent("pointerleave"));
  return JSON.stringify(spots);
}"""


def settle(page: Page) -> None:
    page.wait_for_selector(".viewer-panes[aria-busy=false]")


def spots(page: Page, *, picking: bool = False) -> dict[Cell, np.ndarray]:
    """For each cell that a click could fill, or empty, the places on the screen that would do it."""
    settle(page)
    found = json.loads(page.evaluate(_SWEEP, [STRIDE, picking]))
    cells = (json.loads(f"[{key}]") for key in found)
    return {(x, y, z): np.array(places) for (x, y, z), places in zip(cells, found.values(), strict=True)}


def middle_of(places: np.ndarray) -> list[int]:
    return list(map(int, places[np.linalg.norm(places - places.mean(axis=0), axis=1).argmin()]))


def spot_of(page: Page, cell: Cell, *, picking: bool = False) -> list[int]:
    return middle_of(spots(page, picking=picking)[cell])


def press(page: Page, keys: str) -> None:
    for key in keys.split():
        page.keyboard.press(key)
