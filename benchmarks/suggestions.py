"""Times suggesting again, over HTTP, through a whole review of the MSDC's longest dialogue.

Usage: python -m benchmarks.suggestions MSDC
"""

import argparse
import json
import statistics
import time
from pathlib import Path
from secrets import token_hex
from typing import Any
from urllib.request import Request, urlopen

from benchmarks.editor_site import longest_dialogue, serving
from benchmarks.inputs import run

CSRF = "c" * 32


def review(address: str, cookies: dict[str, str], gold: set[tuple[str, str]]) -> list[tuple[float, float]]:
    """Accept or reject every suggestion in reading order. Milliseconds to save each, and to get the update."""
    cookie = "; ".join(f"{name}={value}" for name, value in (cookies | {"blocktalk_csrf": CSRF}).items())

    def call(path: str, body: object = None) -> tuple[Any, float]:
        headers = {"Cookie": cookie, "X-CSRFToken": CSRF, "Content-Type": "application/json"}
        began = time.perf_counter()
        with urlopen(Request(address + path, json.dumps(body).encode() if body else None, headers)) as response:
            return json.load(response), 1000 * (time.perf_counter() - began)

    times: list[tuple[float, float]] = []
    while True:
        state, _ = call("")
        if not (waiting := [link for link in state["graph"]["links"] if link["origin"] == "suggested"]):
            return times
        link = min(waiting, key=lambda link: int(link["target"][1:]))
        kept = [link | {"origin": "accepted"}] if (link["source"], link["target"]) in gold else []
        patch = {"remove": {"links": [link]}, "add": {"links": kept}}
        edit = {"key": token_hex(8), "base": state["revision"], "patch": patch, "summary": "Decided"}
        _, saving = call("revisions/", edit)
        update, suggesting = call("suggestions/")
        times.append((saving, suggesting))
        if any(part["links"] for part in update["patch"].values()):
            changes = {"key": token_hex(8), "base": update["revision"], "patch": update["patch"], "by_parser": True}
            call("revisions/", edit | changes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("msdc", type=Path, help="The folder with the MSDC's dialogue JSON.")
    longest = longest_dialogue(parser.parse_args().msdc)
    gold = {(f"u{link['x']}", f"u{link['y']}") for link in longest["relations"]}
    with serving([longest]) as (url, cookies, [graph]):
        (_, first), *times = review(f"{url}/api/v1/projects/main/graphs/{graph}/", cookies, gold)
    print(f"The first update, which loads the weights: {first:.0f} ms. The other {len(times)}:")
    for name, each in (("Suggesting", [t[1] for t in times]), ("Saving, then suggesting", list(map(sum, times)))):
        high = statistics.quantiles(each, n=20)[-1]
        print(f"{name}: median {statistics.median(each):.0f} ms, 95% within {high:.0f} ms, worst {max(each):.0f} ms")


if __name__ == "__main__":
    run(main)
