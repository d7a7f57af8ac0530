"""Measures how long people wait while a manager does large work, and how long the manager's pages take.

It exits with 1 if a target is missed. Needs Linux. See docs/reference/benchmarks.md.
"""

import argparse
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.inputs import MDC_HELP, run
from benchmarks.waiting.installations import Installations

# Each is a module of this package, with a function `measure`.
CASES = [
    "idle",
    "imports",
    "studies",
    "campaigns",
    "campaign_reports",
    "figures",
    "reports",
    "scenes",
    "games",
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.waiting", description=__doc__)
    parser.add_argument("mdc", type=Path, help=MDC_HELP)
    parser.add_argument("msdc", type=Path, help="the folder with the MSDC's dialogue JSON")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES, help="the cases to run")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the filled installations for the next run")
    parser.add_argument("--against", type=Path, help="a checkout of 0.1.0 after `make setup`, to compare with")
    about = "the addresses of a PostgreSQL and a Redis on this machine, to serve with in place of SQLite"
    parser.add_argument("--team", nargs=2, metavar=("POSTGRES", "REDIS"), default=(), help=about)
    options = parser.parse_args()
    met = True
    print("| Measurement | Figures | Target |\n| --- | --- | --- |")
    with TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        installations = Installations(
            options.mdc.resolve(), options.msdc.resolve(), folder, options.against, options.team
        )
        for case in options.only:
            for row in import_module(f"benchmarks.waiting.{case}").measure(installations):
                print(row, flush=True)
                met &= row.met
    sys.exit(not met)


if __name__ == "__main__":
    run(main)
