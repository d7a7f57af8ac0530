"""Using the building controls as a person does, for tests and benchmarks to share."""

import json

import numpy as np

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


def settle(page):
    page.wait_for_selector(".viewer-panes[aria-busy=false]")


def spots(page, picking=False):
    """For each cell that a click could fill, or empty, the places on the screen that would do it."""
    settle(page)
    found = json.loads(page.evaluate(_SWEEP, [STRIDE, picking]))
    return {tuple(map(int, cell.split(","))): np.array(places) for cell, places in found.items()}


def middle_of(places):
    return places[np.linalg.norm(places - places.mean(axis=0), axis=1).argmin()].tolist()


def spot_of(page, cell, picking=False):
    return middle_of(spots(page, picking)[cell])


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)
