"""Writing graphs in any format, and saying what the format leaves out."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from msgspec import structs

from annotator.errors import UserError
from annotator.formats.packing import Export
from annotator.formats.registry import WRITERS
from annotator.formats.spool import SpooledFiles, SpooledList
from annotator.formats.writing import Authored, Losses, Options, file_stems, units_of
from annotator.sdrt.graph import Dialogue, Graph


@dataclass(frozen=True)
class Selection:
    """Graphs to write. Each part is written on its own, so no file holds one dialogue twice."""

    parts: Mapping[str, Sequence[Dialogue]]
    options: Options
    losses: Losses = field(default_factory=Counter)  # what selecting has left out already

    @property
    def count(self) -> int:
        return sum(map(len, self.parts.values()))

    @property
    def has_labels(self) -> bool:
        return any(dialogue.graph.labels for dialogue in chain(*self.parts.values()))

    def left_out(self, to: str) -> list[str]:
        return self.left_out_by_format([to])[to]

    def left_out_by_format(self, formats: Iterable[str]) -> dict[str, list[str]]:
        """In one pass, since each pass reads the graphs again."""
        losses = {to: self.losses.copy() for to in formats}
        for dialogues in self.parts.values():
            for dialogue in dialogues:
                for to in losses:
                    losses[to] += WRITERS[to].losses(dialogue.graph)
        return {
            to: [f"{what} ({count:,})" for what, count in lost.items() if count]
            for to, lost in losses.items()
        }

    def _together(self) -> Mapping[str, Sequence[Dialogue]]:
        labelled = SpooledList[Dialogue](Authored)
        for dialogue in chain(*self.parts.values()):
            if dialogue.graph.labels:
                labelled.append(dialogue)
        return {"labels": labelled}

    def export(self, to: str) -> Export:
        parts = self._together() if WRITERS[to].is_table else self.parts
        files = SpooledFiles(
            (f"{stem}/{name}" if len(parts) > 1 else name, piece)
            for stem, dialogues in zip(file_stems(parts), parts.values(), strict=True)
            for name, piece in WRITERS[to].write(dialogues, replace(self.options, name=stem))
        )
        return Export(files, self.left_out(to))


def select_one(
    dialogue: Dialogue,
    options: Options,
    first: int | None = None,
    last: int | None = None,
) -> Selection:
    """One graph, or its units from `first` to `last`, counted from 0."""
    if first is None and last is None:
        return Selection({dialogue.id: [dialogue]}, options)
    graph = dialogue.graph
    end = len(graph.units) - 1
    first = first or 0
    last = end if last is None else last
    if not 0 <= first <= last <= end:
        whole = f"{dialogue.id}, whose units are 0 to {end}"
        raise UserError(f"Units {first} to {last} are not a part of {whole}.")
    covered = units_of(graph)
    inside = {name for name, units in covered.items() if first <= units[0] and units[-1] <= last}
    links = tuple(link for link in graph.links if link.source in inside and link.target in inside)
    groups = tuple(group for group in graph.groups if group.id in inside)
    labels = tuple(label for label in graph.labels if label.unit in inside)
    part = Graph(graph.units[first : last + 1], links, groups, labels)
    excerpt = structs.replace(dialogue, graph=part)
    crossing = sum((link.source in inside) != (link.target in inside) for link in graph.links)
    losses = Counter({"links with one end outside the excerpt": crossing})
    return Selection({dialogue.id: [excerpt]}, replace(options, first_unit=first), losses)
