"""Times the real `import_corpus` command on a new installation, and reports its peak memory. Needs Unix.

Usage: python -m benchmarks.import_corpus PATH...
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.inputs import ROOT

TARGET_SECONDS, TARGET_MB = 20, 500


def measure(title: str, home: str, paths: list[Path], most_seconds: int, most_mb: int) -> bool:
    """Whether the run met both targets."""
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    command = [sys.executable, str(ROOT / "manage.py"), "import_corpus", *map(str, paths)]
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment | {"BLOCKTALK_HOME": home}) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit("The import failed.")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(
        f"{title}: {seconds:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU), peak {megabytes:.0f} MB",
        flush=True,
    )
    return seconds <= most_seconds and megabytes <= most_mb


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="the MDC and the MSDC")
    paths = parser.parse_args().paths
    with TemporaryDirectory() as home:
        titles = ("First import, with the database's creation", "Second import")
        met = [measure(title, home, paths, TARGET_SECONDS, TARGET_MB) for title in titles]
    if not all(met):
        sys.exit(f"Missed the target of {TARGET_SECONDS} s and {TARGET_MB} MB.")


if __name__ == "__main__":
    main()
