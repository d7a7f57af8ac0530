"""Blocktalk against itself: the corpus and 300 scenarios, and ten times the corpus and 30,000."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.speed.api_times import medians, milliseconds
from benchmarks.speed.blocktalk import Blocktalk
from benchmarks.speed.copies import copied_turns, write_copies
from benchmarks.speed.results import Row
from benchmarks.speed.workload import SCENARIOS, Workload, study_file

COPIES, LARGE_STUDY = 10, 30_000
LEEWAY = 1.3  # on "the same" and on "linear"


def _cost(tool: Blocktalk, *arguments: str | Path) -> list[float]:
    return list(tool.inside("speed.command_cost", "report", *map(str, arguments)))


def _compare(what: str, costs: list[list[float]]) -> Iterator[Row]:
    (short, little), (long, much) = costs
    figures = f"{short:.2f} s and {long:.2f} s: {long / short:.1f}×"
    yield Row(f"{what}, time", figures, "linear", long / short <= COPIES * LEEWAY)
    figures = f"{little:.0f} MB and {much:.0f} MB: {much / little:.2f}×"
    yield Row(f"{what}, peak memory", figures, "flat", much / little <= LEEWAY)


def _corpus_rows(small: Blocktalk, large: Blocktalk, copies: list[Path]) -> Iterator[Row]:
    for tool in (small, large):
        tool.run("corpus_stats")  # makes the database
    imports = [_cost(small, "import_corpus", copies[0]), _cost(large, "import_corpus", *copies)]
    few, many = (json.loads(tool.run("corpus_stats", "--json")) for tool in (small, large))
    if many != {name: count * COPIES for name, count in few.items()}:
        raise RuntimeError(f"The large corpus is not {COPIES} times the small one: {many} and {few}.")
    yield from _compare(f"Importing {few['games']:,} and {many['games']:,} games", imports)
    for to, file in (("json", "graphs.json"), ("glozz", "graphs.zip")):
        exports = [_cost(tool, "export", "graphs", "--to", to, "-o", tool.home / file) for tool in (small, large)]
        yield from _compare(f"Exporting {few['graphs']:,} and {many['graphs']:,} graphs as {to}", exports)


def _study_rows(small: Blocktalk, large: Blocktalk) -> Iterator[Row]:
    sizes = f"{SCENARIOS} and {LARGE_STUDY:,} scenarios"
    few, many = (tool.inside("speed.seeding", "count_queries") for tool in (small, large))
    counts = ", ".join(f"{name} {few[name]} and {many[name]}" for name in few)
    yield Row(f"Queries with {sizes}", counts, "the same", few == many)
    tools = {"small": small, "large": large}
    clients = {name: tool.new_evaluator() for name, tool in tools.items()}
    quick, slow = medians({name: tool.begin(clients[name]) for name, tool in tools.items()}).values()
    figures = f"{quick:.1f} ms and {slow:.1f} ms: {slow / quick:.2f}×"
    yield Row(f"Submit and next with {sizes}, median", figures, f"within {LEEWAY}×", slow / quick <= LEEWAY)
    pages = (milliseconds(partial(clients[name].send, "GET", tool.judging.path)) for name, tool in tools.items())
    yield Row(f"The judging page's HTML with {sizes}", " and ".join(f"{ms:.0f} ms" for ms in pages))


def measure(workload: Workload, folder: Path) -> Iterator[Row]:
    small, large = (Blocktalk(folder / name, workload) for name in ("small", "large"))
    yield from _corpus_rows(small, large, write_copies(workload.corpus, folder, COPIES))
    studies = (workload.study, study_file(copied_turns(workload.turns, COPIES), LARGE_STUDY))
    with ExitStack() as running:
        for tool, study in zip((small, large), studies, strict=True):
            running.callback(tool.stop)
            tool.open(study, evaluators=1, finished=len(study.scenarios) * 2 // 3)
        yield from _study_rows(small, large)
