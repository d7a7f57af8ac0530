"""What no edit may do to a graph. What is merely unusual is the editor's to warn about."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from annotator.errors import UserError
from annotator.limits import MAX_LABELS, MAX_LINKS, MAX_UNITS
from annotator.sdrt.adopting import colour_fault
from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.graph import Graph, Span, Unit
from annotator.sdrt.moves import read_moves, spell_moves
from annotator.world.arena import MDC_ARENA, Arena
from annotator.world.game import Event, Message


class CycleError(UserError):
    code = "cycle"


def _refuse_repeats(values: Iterable[Hashable], problem: str) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise UserError(problem.format(value))


def _event(index: int, events: Sequence[Event]) -> Event | None:
    return events[index] if 0 <= index < len(events) else None


def _lies_in_game(span: Span, events: Sequence[Event]) -> bool:
    message = _event(span.event, events)
    return isinstance(message, Message) and 0 <= span.start <= span.end <= len(message.text)


def _check_anchors(unit: Unit, events: Sequence[Event]) -> None:
    if not all(_lies_in_game(span, events) for span in unit.spans):
        raise UserError(f"Unit {unit.id} has a span outside the game's messages.")
    if not unit.is_action:
        return
    moves = read_moves(unit.text)
    if unit.spans or len(moves) != len(unit.moves):
        raise UserError(
            f"Unit {unit.id} has moves, so its text must spell each of them and nothing else."
        )
    for move, index in zip(moves, unit.moves, strict=True):
        event = move if index is None else _event(index, events)
        spelt = spell_moves([move])
        if event is None or isinstance(event, Message) or spell_moves([event]) != spelt:
            raise UserError(f"Unit {unit.id} has the move “{spelt}”, which is not event {index}.")


def _check_labels(graph: Graph) -> None:
    if len(graph.labels) > MAX_LABELS:
        raise UserError(f"The graph would have more than the limit of {MAX_LABELS:,} labels.")
    keys = (label.key for label in graph.labels)
    _refuse_repeats(keys, "Unit {0[0]} has the label “{0[2]:.100}” twice.")
    texts = {unit.id: unit.text for unit in graph.units}
    for label in graph.labels:
        if label.unit not in texts:
            raise UserError(f"A label is on {label.unit}, which is not a unit of the graph.")
        if label.words and not 0 <= label.words[0] < label.words[1] <= len(texts[label.unit]):
            raise UserError(f"Unit {label.unit} has a marked span that does not lie in its text.")
        if label.blocks and not label.words:
            raise UserError(f"Unit {label.unit} points at blocks, which only marked words can do.")


def too_large(units: int, links: int) -> str:
    """Why a graph of this size is refused, if it is."""
    if units > MAX_UNITS:
        return f"more than the limit of {MAX_UNITS:,} units"
    return f"more than the limit of {MAX_LINKS:,} links" if links > MAX_LINKS else ""


def check_graph(graph: Graph, events: Sequence[Event], arena: Arena | None = MDC_ARENA) -> None:
    """Raise a `UserError` that names the first fault, if there is one."""
    if excess := too_large(len(graph.units) + len(graph.groups), len(graph.links)):
        raise UserError(f"The graph would have {excess}.")
    ids = [unit.id for unit in graph.units] + [group.id for group in graph.groups]
    _refuse_repeats(ids, "Two units or groups have the id {}.")
    _refuse_repeats((unit.position for unit in graph.units), "Two units have the position {}.")
    keys = (link.key for link in graph.links)
    _refuse_repeats(keys, "The link {0[2]} from {0[0]} to {0[1]} is there twice.")
    for unit in graph.units:
        _check_anchors(unit, events)
        if None in unit.moves and (fault := colour_fault(unit, arena)):
            raise UserError(f"Unit {unit.id} has {fault}.")
    _check_labels(graph)
    known = set(ids)
    for group in graph.groups:
        if not group.members or not known.issuperset(group.members):
            raise UserError(f"Group {group.id} needs members, all of them in the graph.")
        _refuse_repeats(group.members, "A group holds {} twice.")
    for link in graph.links:
        if missing := {link.source, link.target} - known:
            raise UserError(f"A link ends at {min(missing)}, which is not in the graph.")
        if link.source == link.target:
            raise UserError(f"{link.source} cannot be linked to itself.")
    # Two annotators may have drawn opposite links. They are checked when the dispute is settled.
    settled = (link for link in graph.links if link.origin != "disputed")
    if cycle := find_cycle(settled, graph.groups):
        raise CycleError(f"This would make a cycle: {' → '.join(cycle)}.", cycle=cycle)
