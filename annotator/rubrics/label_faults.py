"""What a scheme does not allow of labels. `sdrt.checks` has what no graph may hold."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence

from msgspec.structs import replace

from annotator.rubrics.answers import MAX_SPANS, MAX_TEXT
from annotator.rubrics.asking import applies, asked_units, by_unit
from annotator.rubrics.scheme import ONE_ANSWER, Scheme
from annotator.sdrt.graph import Graph, Label, Unit
from annotator.wording import listed
from annotator.world.blocks import Cell, World
from annotator.world.game import Event, replay


def unit_name(graph: Graph, unit: Unit) -> str:
    """As the editor numbers it, with its first words."""
    text = " ".join(unit.text.split())
    return f"{graph.units.index(unit)} (“{text[:30]}{'…' * (len(text) > 30)}”)"


def standing_cells(graph: Graph, unit: Unit, events: Sequence[Event], start: World) -> set[Cell]:
    """Filled while the unit was said. One that the game lacks follows the last that it has."""
    earlier = (each for each in reversed(graph.units) if each.position <= unit.position)
    moments = unit.events or next(([max(each.events)] for each in earlier if each.events), [-1])
    return {cell for moment in set(moments) for cell in replay(events[: moment + 1], start)}


def _own_fault(scheme: Scheme, label: Label, unit: Unit) -> str:
    """What is wrong whatever the unit's other labels are."""
    criterion = scheme.by_name.get(label.criterion)
    if criterion is None:
        return f"there is no question “{label.criterion[:60]}” here"
    name = f"“{criterion.label}”"
    if criterion.kind == "text":
        if not label.value.strip() or len(label.value) > MAX_TEXT:
            return f"{name} takes a text of 1 to {MAX_TEXT:,} characters"
    elif label.value not in criterion.labels:
        options = listed(criterion.labels, 30)
        return f"{name} has no option “{label.value[:100]}”. Its options are {options}"
    if criterion.kind != "spans":
        return f"{name} is about the whole unit, and marks no words" if label.words else ""
    if unit.is_action or not label.words or not unit.text[slice(*label.words)].strip():
        return f"{name} must mark some words"
    if label.blocks and criterion.name not in scheme.pointing:
        return f"{name} does not point at blocks"
    if list(label.blocks) != sorted(set(label.blocks)):
        return "a span’s blocks must be sorted, with each there once"
    return ""


def _joint_faults(scheme: Scheme, labels: Sequence[Label]) -> Iterator[tuple[Hashable, str]]:
    """Among one unit's labels. Those in dispute are checked when they are settled."""
    counts = Counter(label.criterion for label in labels if label.origin != "disputed")
    for criterion in scheme.criteria:
        count = counts[criterion.name]
        name = f"“{criterion.label}”"
        if count > 1 and criterion.kind in ONE_ANSWER:
            yield (criterion.name, count), f"{name} takes one answer"
        if count > MAX_SPANS:
            yield (criterion.name, count), f"{name} takes at most {MAX_SPANS} spans"
        if count and criterion.when and not applies(criterion, labels):
            parent = scheme.by_name[criterion.when.criterion].label
            yield criterion.name, f"{name} is asked only if “{parent}” is “{criterion.when.option}”"


def label_faults(
    scheme: Scheme,
    graph: Graph,
    units: Collection[str],
    events: Sequence[Event],
    start: World,
    excused: Collection[Cell] = (),
) -> dict[Hashable, str]:
    """Those of the units with these ids. A fault has the same key in every graph that has it.

    A span may point at the `excused` cells whether or not a block stood there.
    """
    labels = by_unit(label for label in graph.labels if label.unit in units)
    labelled = [unit for unit in graph.units if unit.id in labels]
    asked = {unit.id for unit in asked_units(scheme, labelled, events)}
    faults: dict[Hashable, str] = {}
    for unit in labelled:
        found = dict(_joint_faults(scheme, labels[unit.id]))
        pointed = {cell for label in labels[unit.id] for cell in label.blocks}.difference(excused)
        for cell in sorted(pointed and pointed - standing_cells(graph, unit, events, start)):
            found[cell] = "no block stood at {} {} {} when this was said".format(*cell)
        for label in labels[unit.id]:
            if unit.id not in asked:
                whose = "moves" if unit.is_action else f"the words of {unit.speaker}"
                found[label.key] = f"{whose} are not labelled here"
            elif fault := _own_fault(scheme, label, unit):
                found[label.key] = fault
        for key, fault in reversed(found.items()):
            faults[unit.id, key] = f"Unit {unit_name(graph, unit)}: {fault}."
    return faults


def fitting_labels(scheme: Scheme, graph: Graph, events: Sequence[Event]) -> tuple[Label, ...]:
    """Of labels from a file or a model, those that answer the scheme's questions.

    Of several answers where one is wanted, the first is kept, as a suggestion.
    """
    offered = by_unit({label.key: label for label in graph.labels}.values())
    fitting: list[Label] = []
    for unit in asked_units(scheme, graph.units, events):
        kept: list[Label] = []
        for criterion in scheme.criteria:
            own = [label for label in offered[unit.id] if label.criterion == criterion.name]
            if criterion.name not in scheme.pointing:
                own = [replace(label, blocks=()) for label in own]
            own = [label for label in own if not _own_fault(scheme, label, unit)]
            if len(own) > 1 and criterion.kind in ONE_ANSWER:
                own = [replace(own[0], origin="suggested")]
            if applies(criterion, kept):
                kept += {label.key: label for label in own}.values()
        fitting += kept
    return tuple(fitting)


def clashing_labels(scheme: Scheme, labels: Sequence[Label]) -> set[Label]:
    """Undisputed ones that have a rival where one answer is wanted, or whose condition is unmet."""
    found: set[Label] = set()
    for own in by_unit(labels).values():
        for criterion in scheme.criteria:
            answers = [label for label in own if label.criterion == criterion.name]
            has_rivals = len(answers) > 1 and criterion.kind in ONE_ANSWER
            if has_rivals or not applies(criterion, own):
                found.update(label for label in answers if label.origin != "disputed")
    return found
