"""Runs Blocktalk beside Label Studio and Potato, and prints a table. It exits with 1 if a target is missed.

Needs Linux. See docs/reference/benchmarks.md.
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.inputs import MDC_HELP, run
from benchmarks.speed import api_times, crowd, graph_page, growth, judging_page, production, restart
from benchmarks.speed.blocktalk import Blocktalk
from benchmarks.speed.browsing import CHROMIUM, chromium
from benchmarks.speed.label_studio import LabelStudio
from benchmarks.speed.potato import Potato
from benchmarks.speed.results import Row
from benchmarks.speed.workload import Workload

LABEL_STUDIO, POTATO = "label-studio", "potato-annotation"


def _beside_peers(workload: Workload, folder: Path, peers: Path, browser_path: str | None) -> Iterator[Row]:
    with ExitStack() as running:
        blocktalk = running.enter_context(Blocktalk(folder / "blocktalk", workload))
        label_studio = running.enter_context(LabelStudio(folder / LABEL_STUDIO, workload, peers / LABEL_STUDIO))
        potato = running.enter_context(Potato(folder / POTATO, workload, peers / POTATO))
        yield from api_times.measure(blocktalk, label_studio)
        with chromium(browser_path) as browser:
            yield from judging_page.measure(browser, [blocktalk, potato, label_studio])
            yield from graph_page.measure(browser, blocktalk, label_studio)
        yield from restart.measure([blocktalk, potato, label_studio])


def _rows(options: argparse.Namespace, folder: Path) -> Iterator[Row]:
    workload = Workload(options.mdc.resolve(), options.msdc.resolve())
    if options.peers:
        yield from _beside_peers(workload, folder, options.peers.resolve(), options.chromium)
    if options.production:
        yield from production.measure(workload, folder, options.production.resolve(), options.postgres)
    if options.crowd:
        yield from crowd.measure(workload, folder, options.postgres)
    if options.growth:
        yield from growth.measure(workload, folder)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("mdc", type=Path, help=MDC_HELP)
    parser.add_argument("msdc", type=Path, help="the folder with the MSDC's dialogue JSON")
    parser.add_argument("--peers", type=Path, help=f"a folder with the environments {LABEL_STUDIO} and {POTATO}")
    parser.add_argument("--growth", action="store_true", help="compare small and large corpora and studies")
    parser.add_argument("--production", type=Path, help="Label Studio's environment, to run under uWSGI")
    parser.add_argument("--crowd", action="store_true", help="simulate 200 evaluators")
    about = "a PostgreSQL on this machine, in which --production and --crowd make databases (default: %(default)s)"
    parser.add_argument("--postgres", metavar="URL", default="postgres:///postgres", help=about)
    parser.add_argument("--chromium", default=CHROMIUM)
    options, met = parser.parse_args(), True
    if not (options.peers or options.growth or options.production or options.crowd):
        parser.error("choose at least one of --peers, --production, --growth and --crowd")
    if options.production and not (options.production / "bin" / "uwsgi").exists():
        parser.error(f"{options.production} is not a virtual environment with label-studio[uwsgi]")
    for name in (LABEL_STUDIO, POTATO) if options.peers else ():
        if not (options.peers / name / "bin").is_dir():
            parser.error(f"{options.peers / name} is not a virtual environment")
    print("| Measurement | Figures | Target |\n| --- | --- | --- |")
    with TemporaryDirectory() as folder:
        for row in _rows(options, Path(folder)):
            print(row, flush=True)
            met &= row.met
    sys.exit(not met)


if __name__ == "__main__":
    run(main)
