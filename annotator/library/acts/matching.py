"""From a file's lines to a game's messages, and from those to a graph's units."""

from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from annotator.formats.builder_acts import CRITERION, Act
from annotator.rubrics.asking import speaker_roles
from annotator.sdrt.anchoring import anchor, squeeze
from annotator.sdrt.graph import Graph, Label, Span, Unit
from annotator.world.game import BUILDER, Event, Message

_ALIKE = 0.9


def _plain(text: str) -> str:
    return squeeze(text).lower()


def builder_messages(events: Sequence[Event]) -> dict[int, str]:
    """Each one's text, by its event."""
    said = ((index, event) for index, event in enumerate(events) if isinstance(event, Message))
    return {index: event.text for index, event in said if event.part == "builder"}


def are_of(acts: Sequence[Act], events: Sequence[Event]) -> bool:
    """Whether these lines are what this game's Builder said."""
    lines = _plain("".join(act.text for act in acts))
    said = _plain("".join(builder_messages(events).values()))
    matcher = SequenceMatcher(None, lines, said, autojunk=False)
    return bool(lines) and matcher.quick_ratio() >= _ALIKE and matcher.ratio() >= _ALIKE


def _main(spans: Sequence[Span], labels: Mapping[int, str]) -> str | None:
    """Words that run over several messages take the label of the one that has most of them."""
    shares = Counter({span.event: span.end - span.start for span in spans if span.event in labels})
    return labels[shares.most_common(1)[0][0]] if shares else None


def _by_text(acts: Sequence[Act], messages: Mapping[int, str]) -> dict[int, str]:
    """As a graph's units are tied to a log, so spacing and a few lost characters do not matter."""
    units = tuple(Unit(str(at), at, BUILDER, text.lower()) for at, text in messages.items())
    tied = anchor(Graph(units), [Message(BUILDER, act.text.lower()) for act in acts])
    labels = dict(enumerate(act.label for act in acts))
    return {int(unit.id): label for unit in tied.units if (label := _main(unit.spans, labels))}


def message_labels(acts: Sequence[Act], events: Sequence[Event], *, whole: bool) -> dict[int, str]:
    """By event. A game that is known only from a graph has parts of messages, not `whole` ones."""
    messages = builder_messages(events)
    if not whole:
        return _by_text(acts, messages)
    lines = [_plain(act.text) for act in acts]
    matcher = SequenceMatcher(None, lines, list(map(_plain, messages.values())), autojunk=False)
    indices = list(messages)
    found: dict[int, str] = {}
    for kind, first, last, start, end in matcher.get_opcodes():
        here = indices[start:end]
        if kind == "equal":
            found.update(zip(here, (act.label for act in acts[first:last]), strict=True))
        elif kind == "replace":
            found |= _by_text(acts[first:last], {index: messages[index] for index in here})
    return found


def with_acts(graph: Graph, events: Sequence[Event], labels: Mapping[int, str]) -> Graph:
    """In place of any that it had. A unit goes by its own speaker, as a campaign asks about it."""
    roles = speaker_roles(events)
    spoken = (unit for unit in graph.units if roles.get(unit.speaker) == "builder")
    given = ((unit.id, _main(unit.spans, labels)) for unit in spoken)
    acts = [Label(unit, CRITERION, value, "imported") for unit, value in given if value]
    others = [label for label in graph.labels if label.criterion != CRITERION]
    return replace(graph, labels=(*others, *acts))
