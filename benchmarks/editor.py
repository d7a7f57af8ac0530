"""Times the editor from a key press to the next painted frame, on the MSDC's longest dialogue and on ten of it.

Usage: python -m benchmarks.editor MSDC [--chromium PATH] [--world]
"""

import argparse
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

LONGEST = "C140-B36-A35"
ROUNDS = 15
# Each round runs these on one unit. Only the last key of each is timed: it is the one that edits.
EDITS = {
    "select": "ArrowDown",
    "relabel": "v",
    "add": "3 x",
    "delete": "Delete",
    "undo": "Control+z",
    "split": "Shift+S Enter",
    "merge": "Shift+M",
}

# A message posted from an animation frame arrives once that frame has been laid out and painted.
WATCH = """() => addEventListener("keydown", ({ timeStamp }) => {
  window.painted = new Promise((resolve) => requestAnimationFrame(() => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(performance.now() - timeStamp);
    port2.postMessage(null);
  }));
}, { capture: true })"""

SCENE = """
import json
from django.test import Client
from annotator.accounts.models import User
from annotator.accounts.projects import first_project
from annotator.discourse.editing import copy_graph
from parser_worker.parsing import parse_games
member = first_project().members.create(user=User.objects.create(username="benchmark"), role="manager")
client = Client()
client.force_login(member.user)
games = list(member.project.games.values_list("pk", flat=True))
parsed = sorted(parse_games(project=member.project, games=games, model="bilstm"), key=lambda each: each.unit_count)
graphs = [copy_graph(member=member, original=each).pk for each in parsed]
print(json.dumps([{name: cookie.value for name, cookie in client.cookies.items()}, graphs]))
"""


def repeated(dialogue: dict[str, Any], times: int) -> dict[str, Any]:
    size = len(dialogue["edus"])
    links = [
        link | {"x": link["x"] + copy * size, "y": link["y"] + copy * size}
        for copy in range(times)
        for link in dialogue["relations"]
    ]
    return {"id": f"times-{times}", "edus": dialogue["edus"] * times, "relations": links}


@contextmanager
def serving(dialogues: list[dict[str, Any]]) -> Iterator[tuple[str, dict[str, str], list[int]]]:
    """A new installation's address, the cookies of its one member, and that member's copies of the parsed graphs."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:
        own = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "BLOCKTALK_URL")}
        environment, manage = own | {"BLOCKTALK_HOME": home}, [sys.executable, "manage.py"]
        file = Path(home, "dialogues.json")
        file.write_text(json.dumps(dialogues))
        subprocess.check_output([*manage, "import_corpus", str(file)], env=environment)
        cookies, graphs = json.loads(subprocess.check_output([*manage, "shell", "-v0", "-c", SCENE], env=environment))
        command = [*manage, "serve", "--no-worker", "--port", str(port)]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout is not None
                server.stdout.readline()  # it says where it is once it listens
                yield f"http://127.0.0.1:{port}", cookies, graphs
            finally:
                server.terminate()


def time_edits(page: Page) -> dict[str, list[tuple[float, float]]]:
    """Milliseconds until the paint, and of the page's own processor time, which a busy machine does not inflate."""
    page.evaluate(WATCH)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def work() -> float:
        metrics = {each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]}
        return float(metrics["TaskDuration"]) * 1000

    # Units of several words, well apart, so that each round can split one and meets no earlier round's edits.
    wordy = page.locator(".unit:not(.action)").filter(has=page.locator(".unit-text", has_text=" "))
    ids = wordy.evaluate_all("rows => rows.slice(4).map(row => row.previousElementSibling.dataset.id)")
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in EDITS}
    for unit in ids[:: len(ids) // ROUNDS][:ROUNDS]:
        page.evaluate("unit => { location.hash = `unit=${unit}` }", unit)
        page.locator(f".unit.selected[data-id={unit}]").wait_for()
        for name, keys in EDITS.items():
            for key in keys.split():
                page.wait_for_timeout(50)
                before = work()
                page.keyboard.press(key)
                milliseconds = page.evaluate("painted"), work() - before
            if not page.locator("#status.refused").count():
                times[name].append(milliseconds)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("msdc", type=Path, help="The folder with the MSDC's dialogue JSON.")
    parser.add_argument("--chromium", default=shutil.which("chromium"))
    parser.add_argument("--world", action="store_true", help="Draw the 3D view too.")
    options = parser.parse_args()
    dialogues = (each for file in options.msdc.glob("*.json") for each in json.loads(file.read_bytes()))
    longest = next(dialogue for dialogue in dialogues if dialogue["id"] == LONGEST)

    with serving([repeated(longest, 1), repeated(longest, 10)]) as (url, cookies, graphs), sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=options.chromium, args=["--enable-unsafe-swiftshader"])
        for graph in graphs:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.context.add_cookies([{"name": name, "value": value, "url": url} for name, value in cookies.items()])
            if not options.world:
                page.route("**/scene/", lambda route: route.abort())
            began = time.perf_counter()
            page.goto(f"{url}/p/main/graphs/{graph}/", wait_until="commit")
            page.locator(".arc").first.wait_for(state="attached")
            opening = time.perf_counter() - began
            print(f"{page.locator('.unit').count()} units: editable {opening:.2f} s after opening, with a cold cache")
            for name, times in time_edits(page).items():
                paint, work = (f"{statistics.median(ms):.0f} / {max(ms):.0f} ms" for ms in zip(*times, strict=True))
                print(f"  {name:8} n = {len(times)}, median / worst: to the paint {paint}, processor time {work}")
            page.close()


if __name__ == "__main__":
    main()
