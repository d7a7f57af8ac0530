"""Times `import_corpus` on twenty renamed copies of the IGLU sample, which is more than the whole set. Needs Unix.

Usage: python -m benchmarks.import_iglu iglu-sample.tar.gz [--copies N] [--keep ARCHIVE]
"""

import argparse
import io
import re
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.import_corpus import measure

TARGET_SECONDS, TARGET_MB = 120, 500
_NAMED = re.compile(r"game-|initial_world_states/builder-data/")


def _renamed(text: str, copy: int) -> str:
    return _NAMED.sub(rf"\g<0>{copy}x", text)


def _files(sample: Path, copies: int) -> Iterator[tuple[str, bytes]]:
    """One at a time, since a child process's peak memory starts from its parent's."""
    with tarfile.open(sample) as tar:
        for member in tar:
            if not (stream := tar.extractfile(member)):
                continue
            data = stream.read()
            if "clarifying_questions" in member.name:
                header, rows = data.decode().split("\n", 1)
                yield member.name, "\n".join([header, *(_renamed(rows, n) for n in range(copies))]).encode()
            else:
                yield from ((name, data) for name in sorted({_renamed(member.name, n) for n in range(copies)}))


def write_copies(sample: Path, archive: Path, copies: int) -> None:
    sizes = []
    with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
        for name, data in _files(sample, copies):
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
            sizes.append(member.size)
    print(f"Made {len(sizes):,} files of {sum(sizes) / 1e6:,.0f} MB in all.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", type=Path, help="a tar archive of a part of IGLU's single-turn set")
    parser.add_argument("--copies", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="a .tar.gz for the copies, which is used as it is if it exists")
    arguments = parser.parse_args()
    with TemporaryDirectory() as home, TemporaryDirectory() as folder:
        archive = arguments.keep or Path(folder, "copies.tar.gz")
        if not archive.exists():
            write_copies(arguments.sample, archive, arguments.copies)
        titles = ("First import, with the database's creation", "Second import")
        met = [measure(title, home, [archive], TARGET_SECONDS, TARGET_MB) for title in titles]
    if not all(met):
        sys.exit(f"Missed the target of {TARGET_SECONDS} s and {TARGET_MB} MB.")


if __name__ == "__main__":
    main()
