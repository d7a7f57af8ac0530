"""Making and opening large studies in each way that a manager can, and the pages of such studies."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import msgspec
from urllib3 import encode_multipart_formdata

from annotator.formats.tables import write_csv
from benchmarks.speed.copies import copied_turns
from benchmarks.speed.results import Row
from benchmarks.speed.workload import SEED, study_file
from benchmarks.waiting.installations import LARGE, Installations, Site
from benchmarks.waiting.people import working
from benchmarks.waiting.watching import memory_peaks, time_pages
from evaluation.protocol.design import HUMAN, MAX_SYSTEMS, Design, Sampling, ScenarioEntry, StudyFile, System
from evaluation.protocol.sampling import Turn, sample

FEW, SOME, MANY = 3000, 30_000, 98_000
MEGABYTES = 500
DASHBOARD = 300  # milliseconds
SETUP_PAGE = 500


def _during(site: Site, what: str, work: Callable[[], object]) -> Iterator[Row]:
    began = time.perf_counter()
    with memory_peaks(site) as peaks, working(site.people) as waits:
        work()
    seconds = time.perf_counter() - began
    yield waits.worst(f"while {what}")
    figures = f"{seconds:.0f} s, {max(peaks):.0f} MB"
    yield Row("The time that took, and the largest process so far", figures, f"{MEGABYTES} MB", max(peaks) < MEGABYTES)


def _post(site: Site, path: str, **fields: str | tuple[str, bytes]) -> None:
    """A file is its name and its content."""
    site.manager.send("POST", f"{site.pages}/{path}", *encode_multipart_formdata(fields))
    site.wait_for_jobs()


def _newest(site: Site) -> int:
    return int(site.manager.call("GET", f"{site.api}/studies/")["results"][-1]["id"])


def _require(site: Site, pk: int, state: str, size: int) -> None:
    study = site.manager.call("GET", f"{site.api}/studies/{pk}/")
    if (study["state"], study["scenarios"], study["problems"]) != (state, size, []):
        raise RuntimeError(f"The study should be {state}, with {size:,} scenarios: {study}")


def _open(site: Site, size: int) -> None:
    pk = _newest(site)
    _post(site, f"studies/{pk}/setup/review/", open="")
    _require(site, pk, "open", size)


def _by_api(site: Site, file: bytes, size: int) -> None:
    site.manager.send("POST", f"{site.api}/studies/", file)
    pk = _newest(site)
    site.manager.call("PATCH", f"{site.api}/studies/{pk}/", {"state": "open"})
    _require(site, pk, "open", size)


def _upload(site: Site, outputs: bytes) -> None:
    setup = f"studies/{_newest(site)}/setup"
    _post(site, f"{setup}/systems/", upload="", file=("first.csv", outputs))
    site.manager.send("GET", f"{site.pages}/{setup}/outputs/")
    site.wait_for_jobs()
    if b"Use these outputs" not in site.manager.send("GET", f"{site.pages}/{setup}/outputs/"):
        raise RuntimeError("The outputs have no preview.")
    _post(site, f"{setup}/outputs/", system="first")


def _by_wizard(site: Site, outputs: bytes, size: int) -> None:
    _post(site, "studies/new/", name="By the wizard", split="all", count=str(size), seed=str(SEED))
    _upload(site, outputs)
    _open(site, size)


def _copy(site: Site, size: int) -> None:
    _post(site, f"studies/{_newest(site)}/copy/", copy="")
    _require(site, _newest(site), "draft", size)


def _delete(site: Site) -> None:
    _post(site, f"studies/{_newest(site)}/setup/review/", delete="")


def _grow(site: Site, outputs: bytes, size: int) -> None:
    pk = _newest(site)
    _post(site, f"studies/{pk}/setup/scenarios/", split="all", count=str(size), seed="1")
    _upload(site, outputs)
    if (found := site.manager.call("GET", f"{site.api}/studies/{pk}/")["scenarios"]) != size:
        raise RuntimeError(f"The draft should have {size:,} scenarios, not {found:,}.")


def _dashboard(site: Site, pk: int, what: str) -> Row:
    site.manager.send("GET", f"{site.pages}/studies/{pk}/")
    site.wait_for_jobs()  # the page is slowest once it has all its figures
    return time_pages(site, f"Dashboard and its poll, {what}", [f"studies/{pk}/", f"studies/{pk}/?live"], DASHBOARD)


def _texts(turns: Sequence[Turn]) -> list[str]:
    return sorted({turn.text for turn in turns if len(turn.text) > 20})


def _outputs(turns: Sequence[Turn], size: int) -> bytes:
    rng, texts = random.Random(size), _texts(turns)
    rows = ((turn.game, turn.utterance, rng.choice(texts)) for turn in sample(turns, size, SEED))
    return write_csv(["game", "utterance", "text"], rows)


def _largest_file(turns: Sequence[Turn]) -> bytes:
    rng, texts = random.Random(SEED), _texts(turns)
    names = [f"model-{number}" for number in range(MAX_SYSTEMS - 1)]
    scenarios = tuple(
        ScenarioEntry(turn.game, turn.utterance, dict(zip(names, rng.sample(texts, len(names)), strict=True)))
        for turn in sample(turns, MANY, SEED)
    )
    systems = (System(HUMAN, "corpus"), *(System(name, "upload") for name in names))
    design = Design(Sampling("all", MANY), systems, controls=10)
    return msgspec.json.encode(StudyFile(name="The largest", design=design, scenarios=scenarios))


def _three_sizes(site: Site, turns: Sequence[Turn]) -> Iterator[Row]:
    few, some = (msgspec.json.encode(study_file(turns, size)) for size in (FEW, SOME))
    yield _dashboard(site, site.made["judged"], f"{FEW:,} judged scenarios")
    yield from _during(site, f"the API makes and opens {FEW:,} scenarios", partial(_by_api, site, few, FEW))
    yield _dashboard(site, _newest(site), f"{FEW:,} unjudged scenarios")
    yield from _during(site, f"the API makes and opens {SOME:,}", partial(_by_api, site, some, SOME))
    yield from _during(site, "it is copied", partial(_copy, site, SOME))
    outputs = _outputs(turns, MANY)
    yield from _during(site, f"the copy grows to {MANY:,} and gets outputs", partial(_grow, site, outputs, MANY))
    yield from _during(site, "the copy is deleted", partial(_delete, site))
    work = partial(_by_wizard, site, outputs, MANY)
    yield from _during(site, f"the wizard makes and opens {MANY:,}", work)


def _twelve_systems(site: Site, turns: Sequence[Turn]) -> Iterator[Row]:
    what = f"{MAX_SYSTEMS} systems and {MANY:,} scenarios"
    file = ("study.json", _largest_file(turns))
    yield from _during(site, f"a file of {what} is loaded", partial(_post, site, "studies/new/", study_file=file))
    pk = _newest(site)
    steps = [f"studies/{pk}/setup/{step}/" for step in ("scenarios", "systems", "evaluators", "review")]
    title = "Its steps Scenarios, Systems, Evaluators and Open; its preview"
    yield time_pages(site, title, [*steps, f"studies/{pk}/preview/"], SETUP_PAGE)
    yield from _during(site, "it is opened", partial(_open, site, MANY))
    yield _dashboard(site, pk, f"{MANY:,} unjudged scenarios")
    yield time_pages(
        site, "The study list, the home page and the judging page", ["studies/", "", f"judge/{pk}/"], DASHBOARD
    )
    yield from _during(site, "it is copied", partial(_copy, site, MANY))
    yield from _during(site, "the copy is deleted", partial(_delete, site))


def measure(installations: Installations) -> Iterator[Row]:
    turns = copied_turns(installations.workload.turns, LARGE)
    with installations.serving(LARGE) as site:
        yield from _three_sizes(site, turns)
        yield from _twelve_systems(site, turns)
