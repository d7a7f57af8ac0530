"""The SVG figure of a very long graph, which repeats the units and links of the corpus's longest."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from random import Random
from statistics import median

from msgspec.structs import replace

from annotator.formats.exporting import select_one
from annotator.formats.writing import Options
from annotator.limits import MAX_LINKS, MAX_UNITS
from annotator.sdrt.graph import Dialogue, Graph, Link, Unit, unit_id
from annotator.sdrt.layout import Layout
from benchmarks.speed.api_times import milliseconds
from benchmarks.speed.results import Row
from benchmarks.waiting.installations import Installations

LONGEST = 2000  # milliseconds
SLACK = 1.5  # how much faster than the units the time may grow
RUNS = 3


def _units(real: Graph, size: int) -> tuple[Unit, ...]:
    repeated = enumerate(islice(cycle(real.units), size))
    return tuple(replace(unit, id=unit_id(place), position=place) for place, unit in repeated)


def _repeated(real: Graph, size: int) -> Graph:
    place = Layout(real).place
    links = []
    for start in range(0, size, len(real.units)):
        for link in real.links:
            source, target = start + place(link.source), start + place(link.target)
            if max(source, target) < size:
                links.append(replace(link, source=unit_id(source), target=unit_id(target)))
    return Graph(_units(real, size), tuple(links))


def _tangled(real: Graph, size: int) -> Graph:
    """As many links for each unit as the limits allow, between any two units."""
    rng = Random(size)
    ends = (sorted(rng.sample(range(size), 2)) for _ in range(size * MAX_LINKS // MAX_UNITS))
    links = (Link(unit_id(source), unit_id(target), "Comment", "drawn") for source, target in ends)
    return Graph(_units(real, size), tuple(dict.fromkeys(links)))


def _draw(graph: Graph) -> None:
    pieces, _ = select_one(Dialogue("long", graph), Options()).export("svg").packed()
    if b"".join(pieces).count(b"<path") != 2 * len(graph.links):
        raise RuntimeError("The figure should have an arc and an arrow for each link.")


def _row(what: str, make: Callable[[int], Graph]) -> Row:
    graphs = map(make, (MAX_UNITS // 10, MAX_UNITS))
    short, long = (median(milliseconds(partial(_draw, graph)) for _ in range(RUNS)) for graph in graphs)
    title = f"The SVG of {MAX_UNITS // 10:,} / {MAX_UNITS:,} units, {what}"
    met = long <= min(LONGEST, 10 * SLACK * short)
    return Row(title, f"{short:,.0f} / {long:,.0f} ms", f"linear, and {LONGEST:,} ms", met)


def measure(installations: Installations) -> Iterator[Row]:
    real = installations.workload.longest.graph
    yield _row("linked as in the corpus", partial(_repeated, real))
    yield _row("with five random links each", partial(_tangled, real))
