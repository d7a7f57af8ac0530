"""Finding and describing the labels and spans of a graph."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from annotator.discourse.models import StoredGraph
from annotator.formats.tables import write_csv
from annotator.formats.writing import own_confidence
from annotator.sdrt.graph import Graph, Label, Unit
from annotator.world.blocks import Cell
from evaluation.reports.discourse.decoding import read_graph
from evaluation.reports.discourse.links import End, holds

_HEADER = "dialogue graph_title unit speaker text criterion label start end words blocks origin"


class Marked(Struct):
    """Among the code points of its unit's text. `end` is the first that is not marked."""

    start: int
    end: int
    words: str


class FoundLabel(Struct):
    dialogue: str
    graph: int
    graph_title: str
    unit: End
    criterion: str
    label: str
    span: Marked | None
    blocks: tuple[Cell, ...]
    origin: str
    model: str | None
    confidence: float | None


class LabelQuery(Struct, frozen=True):
    """Empty fields match anything."""

    criterion: str = ""
    value: str = ""
    origin: str = ""
    speaker: str = ""
    kind: str = ""  # "unit", "span", or for spans alone "pointing" or "not-pointing"
    text: str = ""
    within: str = ""  # "span" or "label", if the text must be there and not just in the unit

    def _fits_kind(self, label: Label) -> bool:
        if not label.words:
            return self.kind in ("", "unit")
        return self.kind in ("", "span", "pointing" if label.blocks else "not-pointing")

    def _searched(self, unit: Unit, label: Label) -> str:
        if self.within == "span":
            return unit.text[slice(*label.words)] if label.words else ""
        return label.value if self.within == "label" else unit.text

    def matches(self, unit: Unit, label: Label) -> bool:
        return (
            self.criterion in ("", label.criterion)
            and self.value in ("", label.value)
            and self.origin in ("", label.origin)
            and self.speaker in ("", unit.speaker)
            and self._fits_kind(label)
            and (not self.text or holds(self._searched(unit, label), self.text))
        )


def settled_labels(stored: StoredGraph) -> Iterator[tuple[int, Unit, Label]]:
    """Each with its unit and that unit's number. A graph with no labels is not even decoded."""
    graph = read_graph(stored.data) if '"labels"' in stored.data else Graph()
    numbers = {unit.id: number for number, unit in enumerate(graph.units)}
    for label in graph.labels:
        if label.origin != "disputed":
            yield numbers[label.unit], graph.units[numbers[label.unit]], label


def describe_unit(unit: Unit, number: int) -> End:
    return End(unit.id, number, unit.speaker, unit.is_action, unit.text)


def marked_words(unit: Unit, words: tuple[int, int] | None) -> Marked | None:
    return Marked(*words, unit.text[slice(*words)]) if words else None


def labels_in(stored: StoredGraph, query: LabelQuery) -> list[FoundLabel]:
    """In reading order."""
    about = (stored.game.dialogue_id, stored.pk, stored.title)
    found = [each for each in settled_labels(stored) if query.matches(*each[1:])]
    found.sort(key=lambda each: (each[0], each[2].words or (), each[2].key[1:3]))
    return [
        FoundLabel(
            *about,
            unit=describe_unit(unit, number),
            criterion=label.criterion,
            label=label.value,
            span=marked_words(unit, label.words),
            blocks=label.blocks,
            origin=label.origin,
            model=label.model,
            confidence=own_confidence(label),
        )
        for number, unit, label in found
    ]


def _row(found: FoundLabel) -> tuple[object, ...]:
    unit = found.unit
    span = found.span
    return (
        *(found.dialogue, found.graph_title, unit.number, unit.speaker, unit.text),
        *(found.criterion, found.label),
        *((span.start, span.end, span.words) if span else (None, None, "")),
        # In brackets, or a spreadsheet would take a leading minus for a formula.
        " ".join(f"({x},{y},{z})" for x, y, z in found.blocks),
        *(found.origin, found.model or "", found.confidence),
    )


def labels_csv(labels: Iterable[FoundLabel]) -> bytes:
    return write_csv([*_HEADER.split(), "model", "confidence"], map(_row, labels))
