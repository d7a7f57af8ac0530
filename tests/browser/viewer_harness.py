"""A page that holds only the viewer and its chat, served under the site's content security policy."""

import base64
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import numpy as np

STATIC = Path(__file__).resolve().parents[2] / "static"
ORIGIN = "http://localhost"  # every request is answered by the route below, so nothing listens here
POLICY = "default-src 'self'; img-src 'self' data: blob:; style-src 'self'"
HEADERS = {"Content-Security-Policy": POLICY}
PLOTLY = "/plotly/plotly.min.js"
VIEWER_SHEETS = ("viewer", "viewer-plans", "viewer-legend", "viewer-sizes", "chat")
SHEETS = ("tokens", "base", "layout", "forms", "components", *VIEWER_SHEETS)
PAGE = f"""<!doctype html><html lang="en"><meta charset="utf-8"><title>Viewer</title>
{"".join(f'<link rel="stylesheet" href="/css/{name}.css">' for name in SHEETS)}
<body><main class="row"><div id="viewer"></div><div id="chat"></div></main>"""

START = """async ({ width, height, options }) => {
  const [{ Viewer }, { Chat }] = await Promise.all([import("/js/viewer/viewer.js"), import("/js/viewer/chat.js")]);
  const [box, side] = ["viewer", "chat"].map((id) => document.getElementById(id));
  Object.assign(box.style, { width: `${width}px`, height: `${height}px` });
  Object.assign(side.style, { width: "320px", height: `${height}px` });
  window.viewer = new Viewer(box, options);
  new Chat(side, viewer);
}"""

DECODE = """async (png) => {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (c) => c.charCodeAt(0))]));
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.drawImage(image, 0, 0);
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([context.getImageData(0, 0, image.width, image.height).data]));
  await new Promise((resolve) => reader.addEventListener("load", resolve));
  return [image.width, reader.result.split(",")[1]];
}"""

# Frames are drawn in turn, so an empty one comes back when all before it have.
WORKER_IS_IDLE = """async () => {
  const { paint } = await import("/js/viewer/painter.js");
  await paint({ panes: [], width: 1, height: 1 });
}"""

HUES = {"red": 2, "orange": 30, "yellow": 50, "green": 125, "mark": 186, "blue": 216, "purple": 274}


def serve_static(route):
    """Answers for the whole of ORIGIN, so that a page needs no server."""
    path = urlsplit(route.request.url).path
    if path == "/":
        route.fulfill(body=PAGE, content_type="text/html", headers=HEADERS)
    elif path == PLOTLY:
        route.fulfill(path=files("plotly") / "package_data" / "plotly.min.js")
    elif (STATIC / path[1:]).is_file():
        route.fulfill(path=STATIC / path[1:], headers=HEADERS)
    else:
        route.fulfill(status=404)


class Harness:
    def __init__(self, page, width=600, height=400, **options):
        self.page = page
        self.settings = {"width": width, "height": height, "options": options}
        page.set_viewport_size({"width": width + 330, "height": height})
        page.context.route("**/*", serve_static)
        self.visit()

    def visit(self):
        self.page.goto(ORIGIN)
        self.page.evaluate(START, self.settings)

    def load(self, scene, *step):
        self.page.evaluate("(given) => viewer.load(...given)", [msgspec.json.decode(msgspec.json.encode(scene)), *step])

    def expect(self, scene):
        """The page keeps it as `next`."""
        self.page.evaluate("(scene) => viewer.expect(window.next = scene)", msgspec.to_builtins(scene))

    @property
    def step(self):
        return self.page.evaluate("viewer.step")

    def click(self, name):
        # Forced, because waiting for the button to hold still waits for frames, which are slow here.
        self.page.get_by_role("button", name=name, exact=True).click(force=True)

    def settle(self):
        self.page.wait_for_selector(".viewer-panes[aria-busy=false]")

    def pixels(self):
        """A screenshot of the panes, as rows of (red, green, blue). The browser decodes it."""
        self.settle()
        png = self.page.screenshot(clip=self.page.locator(".viewer-panes").bounding_box())
        width, data = self.page.evaluate(DECODE, base64.b64encode(png).decode())
        return np.frombuffer(base64.b64decode(data), np.uint8).reshape(-1, width, 4)[..., :3].astype(float)


def mask(pixels, colour):
    """Which pixels have this colour's hue, in any shade."""
    red, green, blue = np.moveaxis(pixels, -1, 0)
    hue = np.degrees(np.arctan2(np.sqrt(3) * (green - blue), 2 * red - green - blue))
    return (np.ptp(pixels, axis=-1) > 65) & (abs((hue - HUES[colour] + 180) % 360 - 180) < 9)


def area(pixels, colour):
    return int(mask(pixels, colour).sum())


def centre(pixels, colour):
    """Where a colour is on screen, as (rightwards, downwards)."""
    rows, columns = np.nonzero(mask(pixels, colour))
    assert len(rows) > 30, f"no {colour} is on screen"
    return np.array([columns.mean(), rows.mean()])
