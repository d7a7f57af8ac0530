"""The waits while a corpus is imported: new games by the command, and an upload of logs for games that have graphs."""

import tarfile
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path

from urllib3 import encode_multipart_formdata

from benchmarks.speed.api_times import milliseconds
from benchmarks.speed.results import Row
from benchmarks.waiting.installations import LARGE, Installations, Site
from benchmarks.waiting.people import working


def _packed(folder: Path) -> bytes:
    packed = BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        archive.add(folder, "corpus")
    return packed.getvalue()


def _count_games(site: Site) -> int:
    return int(site.manager.call("GET", f"{site.api}/games/")["count"])


def _by_command(site: Site, copies: Sequence[Path]) -> Iterator[Row]:
    before = _count_games(site)
    with working(site.people) as waits:
        taken = milliseconds(lambda: site.tool.run("import_corpus", *copies))
    yield waits.worst(f"while {_count_games(site) - before:,} games are imported")
    yield Row("That import", f"{taken / 1000:.1f} s")


def _by_upload(site: Site, copies: Sequence[Path], msdc: str) -> Iterator[Row]:
    """The graphs come first, so the upload gives each of their games a new version."""
    site.tool.run("import_corpus", *(copy / msdc for copy in copies))
    body, kind = encode_multipart_formdata([("files", (f"{copy.name}.tar.gz", _packed(copy))) for copy in copies])
    with working(site.people) as waits:
        site.manager.send("POST", f"{site.api}/imports/", body, kind)
        site.wait_for_jobs()
    jobs = site.manager.call("GET", f"{site.api}/jobs/")["results"]
    said = max(jobs, key=lambda job: job["id"])["message"].splitlines()[0]
    if "new versions" not in said:
        raise RuntimeError(f"The upload re-anchored no graphs: {said}")
    yield waits.worst(f"while {len(body) / 2**20:,.0f} MB of logs are uploaded and imported, and graphs re-anchored")
    yield Row("That import", said)


def measure(installations: Installations, scales: Sequence[int] = (1, LARGE)) -> Iterator[Row]:
    for scale in scales:
        copies = installations.new_corpus(scale)
        with installations.serving(scale) as site:
            yield from _by_command(site, copies)
        with installations.serving(scale) as site:
            yield from _by_upload(site, copies, installations.workload.corpus[1].name)
