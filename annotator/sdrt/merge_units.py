"""One segmentation from several: it has every boundary that anyone drew."""

from collections import defaultdict, deque
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import count, pairwise

from msgspec.structs import replace

from annotator.sdrt.anchoring import anchor
from annotator.sdrt.graph import Graph, Unit
from annotator.sdrt.matching import Extent, content, extents
from annotator.world.game import Event


def unused_id(wanted: str, taken: Container[str]) -> str:
    if wanted not in taken:
        return wanted
    numbered = (f"{wanted[:56]}-{number}" for number in count(2))
    return next(name for name in numbered if name not in taken)


def _head(unit: Unit, length: int) -> Unit:
    """The unit's first moves or characters. Speech has yet to be anchored."""
    if unit.is_action:
        return replace(unit, text=", ".join(content(unit)[:length]), moves=unit.moves[:length])
    last = [index for index, char in enumerate(unit.text) if not char.isspace()][length - 1]
    return replace(unit, text=unit.text[: last + 1], spans=())


def _pieces(units: Mapping[Extent, Unit]) -> list[Extent]:
    pieces = [extent for extent in units if extent.start == extent.end]
    for action in (False, True):
        of_kind = (extent for extent in units if extent.action == action)
        cuts = {offset for extent in of_kind for offset in (extent.start, extent.end)}
        pieces += [Extent(action, start, end, 1) for start, end in pairwise(sorted(cuts))]
    return sorted(pieces)


def _in_order(pieces: Mapping[Extent, Unit], graphs: Iterable[Graph]) -> dict[Extent, Unit]:
    """Speech and moves interleaved as each graph has them.

    People's splits get their positions independently. If those clash or cross, they are given anew.
    """
    starting = {(piece.action, piece.start): piece for piece in pieces if piece.start < piece.end}
    after = defaultdict(set)
    for graph in graphs:
        spans = extents(graph).values()
        own = (each if each in pieces else starting[each.action, each.start] for each in spans)
        for earlier, later in pairwise(own):
            after[later].add(earlier)
    queues = [deque(each for each in pieces if each.action == action) for action in (False, True)]
    done: dict[Extent, Unit] = {}

    def turn(queue: deque[Extent]) -> tuple[bool, float]:
        must_wait = not after[queue[0]] <= done.keys()
        return must_wait, pieces[queue[0]].position

    while waiting := [queue for queue in queues if queue]:
        piece = min(waiting, key=turn).popleft()
        done[piece] = pieces[piece]
    if all(one.position < other.position for one, other in pairwise(done.values())):
        return done
    return {piece: replace(done[piece], position=float(index)) for index, piece in enumerate(done)}


def merge_units(graphs: Mapping[str, Graph], events: Sequence[Event]) -> dict[Extent, Unit]:
    """The units in reading order. `cut_by` marks those whose start is not everybody's boundary."""
    known: dict[Extent, Unit] = {}
    starts: dict[tuple[bool, int], dict[str, Unit]] = {}
    for name, graph in graphs.items():
        for unit, extent in zip(graph.units, extents(graph).values(), strict=True):
            known.setdefault(extent, unit)
            if extent.start < extent.end:
                starts.setdefault((extent.action, extent.start), {})[name] = unit
    pieces: dict[Extent, Unit] = {}
    taken: set[str] = set()
    for extent in _pieces(known):
        starting = starts[extent.action, extent.start] if extent.start < extent.end else {}
        unit = known.get(extent) or _head(next(iter(starting.values())), extent.end - extent.start)
        cut_by = tuple(starting) if 0 < len(starting) < len(graphs) else unit.cut_by
        pieces[extent] = replace(unit, id=unused_id(unit.id, taken), cut_by=cut_by)
        taken.add(pieces[extent].id)
    pieces = _in_order(pieces, graphs.values())
    if pieces.keys() - known.keys():  # boundaries cross, which leaves pieces that are nobody's unit
        anchored = anchor(Graph(tuple(pieces.values())), events).units
        for extent, unit in zip(list(pieces), anchored, strict=True):
            if extent not in known:
                pieces[extent] = replace(pieces[extent], spans=unit.spans)
    return pieces
