"""Which units a scheme asks about, and which of its questions they have yet to answer."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from annotator.rubrics.rubric import Criterion
from annotator.rubrics.scheme import Scheme
from annotator.sdrt.graph import Graph, Label, Unit
from annotator.world.game import ARCHITECT, BUILDER, Event, Message
from annotator.world.roles import Role


def speaker_roles(events: Iterable[Event]) -> dict[str, Role]:
    """A speaker who is not here has the role `other`."""
    roles: dict[str, Role] = {ARCHITECT: "architect", BUILDER: "builder"}
    return roles | {event.speaker: event.part for event in events if isinstance(event, Message)}


def asked_units(scheme: Scheme, units: Iterable[Unit], events: Iterable[Event]) -> list[Unit]:
    """A unit goes by its own speaker, even where the game gives its words to another."""
    roles = speaker_roles(events)

    def is_asked(unit: Unit) -> bool:
        if unit.is_action:
            return scheme.actions
        return scheme.speaker in (None, roles.get(unit.speaker, "other"))

    return list(filter(is_asked, units))


def by_unit(labels: Iterable[Label]) -> defaultdict[str, list[Label]]:
    found = defaultdict(list)
    for label in labels:
        found[label.unit].append(label)
    return found


def applies(criterion: Criterion, labels: Iterable[Label]) -> bool:
    """Whether a unit with these labels meets its condition. An answer in dispute may yet stand."""
    if (when := criterion.when) is None:
        return True
    return any((each.criterion, each.value) == (when.criterion, when.option) for each in labels)


def unanswered(
    scheme: Scheme, graph: Graph, events: Sequence[Event]
) -> list[tuple[Unit, Criterion]]:
    """Free text and spans are optional. A suggestion that is left standing is an answer."""
    needed = [each for each in scheme.asked if each.kind not in ("text", "spans")]
    labels = by_unit(graph.labels)
    return [
        (unit, criterion)
        for unit in asked_units(scheme, graph.units, events)
        for criterion in needed
        if applies(criterion, labels[unit.id])
        and all(label.criterion != criterion.name for label in labels[unit.id])
    ]
