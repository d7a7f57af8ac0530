"""A browser that reaches only this machine, and one stopwatch for every tool's pages."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Request, sync_playwright

from benchmarks.speed.client import HOST, Client
from benchmarks.speed.tool import Screen, Tool

CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")  # or else Playwright's own
# Names are refused in the browser itself. Intercepting requests would turn its cache off.
_FLAGS = (
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}",
    "--no-proxy-server",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    # As on a machine with no GPU. Otherwise whole pages are painted by the emulated one, which no browser chooses.
    "--disable-gpu-compositing",
    # Under remote control, an `Error` records its whole stack, and V8 parses each script in it again for the line
    # numbers. That more than doubles the time for Plotly to start, and no user pays it.
    "--js-flags=--no-enable-lazy-source-positions",
)
# It looks at every frame. A message posted from a frame arrives once that frame has been painted. The watch starts
# with the navigation, or with the last key or click, which may have been on the page before.
_STOPWATCH = """(() => {
  if (window !== top || !location.host) return;
  const epoch = (time) => performance.timeOrigin + time;
  const lap = window.stopwatch = { item: null };
  for (const type of ["keydown", "click"]) {
    addEventListener(type, (event) => { sessionStorage.began = epoch(event.timeStamp) }, true);
  }
  const afterPaint = (name, item) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      lap[name] = epoch(performance.now()) - (sessionStorage.began ?? epoch(0));
      lap[`${name}Item`] = item;
    };
    port2.postMessage(null);
  };
  let drawing = null;
  const look = () => {
    const item = String((READY) || "");
    if (item && item !== lap.item) afterPaint("ready", drawing = lap.item = item);
    if (drawing && (DRAWN)) afterPaint("drawn", drawing), drawing = null;
    requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
})()"""
# After each key, `painted` is a promise of the milliseconds from the press to the next painted frame.
KEY_WATCH = """() => addEventListener("keydown", ({ timeStamp }) => {
  window.painted = new Promise((resolve) => requestAnimationFrame(() => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(performance.now() - timeStamp);
    port2.postMessage(null);
  }));
}, { capture: true })"""
_TIMEOUT_MS = 180_000


@contextmanager
def chromium(path: str | None) -> Iterator[Browser]:
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=_FLAGS)


class Visit:
    """One person's visit to a page, with an empty cache."""

    def __init__(self, browser: Browser, tool: Tool, person: Client, screen: Screen) -> None:
        origin = f"http://{HOST}:{tool.port}"
        self.page = browser.new_page(viewport={"width": 1366, "height": 768})
        context = self.page.context
        context.set_default_timeout(_TIMEOUT_MS)
        context.add_cookies([{"name": name, "value": value, "url": origin} for name, value in person.cookies.items()])
        context.add_init_script(_STOPWATCH.replace("READY", screen.ready).replace("DRAWN", screen.drawn))
        self._requests: list[Request] = []
        context.on("requestfinished", self._note)
        self._item = ""
        self.page.goto(origin + screen.path, wait_until="commit")

    def _note(self, request: Request) -> None:
        self._requests.append(request)

    @property
    def received(self) -> int:
        """The bytes on the wire so far, with headers, and with what the page's workers fetched."""
        sizes = [request.sizes() for request in self._requests.copy()]
        return sum(size["responseHeadersSize"] + size["responseBodySize"] for size in sizes)

    def lap(self) -> tuple[float, float]:
        """The milliseconds until the next item could be worked on, and until its 3D view was drawn."""
        finished = "last => window.stopwatch?.drawnItem && stopwatch.drawnItem !== last && stopwatch"
        lap = self.page.wait_for_function(finished, arg=self._item, polling=100).json_value()
        self._item = lap["drawnItem"]
        return lap["ready"], lap["drawn"]

    def close(self) -> None:
        self.page.context.close()
