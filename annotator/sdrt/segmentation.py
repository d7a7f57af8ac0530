"""Going between a game's events and units, where only one of them is known."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from msgspec.structs import replace

from annotator.sdrt.graph import Graph, Span, Unit, unit_id
from annotator.sdrt.moves import evident_moves, read_moves, spell_moves
from annotator.world.game import BUILDER, Event, Message, Pick, Place

UNKNOWN_SPEAKER = "Unknown"  # of units from a file that names no speakers


def with_builder(units: Iterable[Unit], builder: str) -> tuple[Unit, ...]:
    """With the moves given to `builder`, which is what the corpus calls that role."""
    return tuple(replace(unit, speaker=builder) if unit.is_action else unit for unit in units)


def units_from_events(events: Sequence[Event], builder: str = BUILDER) -> tuple[Unit, ...]:
    """One unit a message, and one for each unbroken run of moves, which is the `builder`'s."""
    units: list[Unit] = []
    runs = groupby(
        enumerate(events), lambda item: item[0] if isinstance(item[1], Message) else None
    )
    for _, group in runs:
        indices, run = zip(*group, strict=True)
        name = unit_id(len(units))
        position = float(len(units))
        if not isinstance(first := run[0], Message):
            units.append(Unit(name, position, builder, spell_moves(run), moves=indices))
        elif first.text.strip():
            whole = Span(indices[0], 0, len(first.text))
            units.append(Unit(name, position, first.speaker, first.text, (whole,)))
    return tuple(units)


def cut_into_units(
    events: Sequence[Event], cuts: Iterable[tuple[int, int]], joined: Container[int]
) -> tuple[Unit, ...]:
    """Units that cover every move and all text, apart from the white space around them.

    Messages are split at `cuts`, each an event and an offset. Chat ends a run of moves, unless the
    next move is in `joined`. An action unit stands where its last move does, as most MSDC ones do.
    """
    offsets = defaultdict(list)
    for index, offset in sorted(cuts):
        offsets[index].append(offset)
    units: list[Unit] = []
    runs: list[list[tuple[int, Place | Pick]]] = []
    interrupted = False
    for index, event in enumerate(events):
        if isinstance(event, Message):
            for span in _spans(index, event, offsets[index]):
                text = event.text[span.start : span.end]
                units.append(Unit("", index, event.speaker, text, (span,)))
                interrupted = True
            continue
        if not runs or (interrupted and index not in joined):
            runs.append([])
        runs[-1].append((index, event))
        interrupted = False
    for run in runs:
        indices, moves = zip(*run, strict=True)
        units.append(Unit("", indices[-1], BUILDER, spell_moves(moves), moves=indices))
    units.sort(key=lambda unit: unit.position)
    return tuple(replace(unit, id=unit_id(n), position=float(n)) for n, unit in enumerate(units))


def _spans(index: int, message: Message, offsets: Sequence[int]) -> Iterator[Span]:
    text = message.text
    ends = list(pairwise([0, *offsets, len(text)]))
    if message.part == "builder" and any(evident_moves(text[a:b]) for a, b in ends):
        ends = [(0, len(text))]  # in dialogue JSON, that part alone would be taken for an action
    for start, end in ends:
        if (part := text[start:end]).strip():
            yield Span(index, end - len(part.lstrip()), start + len(part.rstrip()))


def game_from_units(graph: Graph) -> tuple[list[Event], Graph]:
    """The game that a graph describes when there is no log, and the graph anchored to it."""
    events: list[Event] = []
    units = []
    for unit in graph.units:
        first = len(events)
        if unit.is_action:
            events.extend(read_moves(unit.text))
            units.append(replace(unit, moves=tuple(range(first, len(events)))))
        else:
            events.append(Message(unit.speaker, unit.text))
            units.append(replace(unit, spans=(Span(first, 0, len(unit.text)),)))
    return events, replace(graph, units=tuple(units))
