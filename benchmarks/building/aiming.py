"""Finding where to click, in the picture that the building controls have drawn. The browser tests do it too."""

import json

import numpy as np
from playwright.sync_api import Page

from annotator.world.blocks import Cell

STRIDE = 8  # pixels between the places that are tried

_EAVESDROP = """{
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (frame) {
    window.lastFrame = frame;
    post.call(this, frame);
  };
}"""
_SWEEP = """async ([stride, picking]) => {
  const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
  const module = (file) => import(loaded.find((name) => name.endsWith(`/viewer/${file}.js`)));
  const [{ rayThrough }, { castRay }] = await Promise.all(["camera", "picking"].map(module));
  const { left, top, width, height } = document.querySelector(".viewer-surface").getBoundingClientRect();
  const { panes, shot, look } = lastFrame;
  const spots = {};
  for (let y = Math.ceil(top) + 1; y < top + height; y += stride) {
    for (let x = Math.ceil(left) + 1; x < left + width; x += stride) {
      const place = [(2 * (x - left)) / width - 1, 1 - (2 * (y - top)) / height];
      const hit = castRay(rayThrough(place, shot, width / height), panes[0].picture.world, look.arena);
      if (picking ? hit?.block : hit) (spots[picking ? hit.cell : hit.beside] ??= []).push([x, y]);
    }
  }
  return JSON.stringify(spots);
}"""


def watch_frames(page: Page) -> None:
    """Before the page is opened. It then keeps what it last gave the worker to draw."""
    page.add_init_script(_EAVESDROP)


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
