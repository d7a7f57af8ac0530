"""The counts that a datasheet gives."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from annotator.sdrt.graph import Label, Link
from evaluation.releases.contents import Contents

SIZES = ("Dialogues", "Units", "Links", "Complex units", "Labels", "Spans")
_PROVENANCE = {
    "drawn": "Made by a person",
    "changed": "Changed by a person, from one that was there",
    "confirmed": "From no model, and confirmed by a person, as when a dispute is settled",
    "carried": "Carried over by a split or a merge, and not looked at again",
    "accepted": "Suggested by a model, and accepted by a person",
    "either": "Suggested by a model, and then accepted or changed by a person",
    "bulk": "Suggested by a model, and accepted with many others at once",
    "suggested": "Suggested by a model, and left standing without being accepted",
    "imported": "Imported from a file, and left as it was",
}
PROVENANCES = tuple(_PROVENANCE.values())


@dataclass
class Census:
    sizes: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    types: Counter[str] = field(default_factory=Counter)
    values: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    link_origins: Counter[str] = field(default_factory=Counter)
    label_origins: Counter[str] = field(default_factory=Counter)
    models: set[str] = field(default_factory=set)

    def total(self, size: str) -> int:
        return sum(each[size] for each in self.sizes.values())


def _origin(thing: Link | Label) -> str:
    """Whatever wins a dispute is marked as accepted, however it came to be.

    A suggestion that had been changed keeps its model through that, and loses its confidence.
    """
    if thing.origin == "suggested" and isinstance(thing, Label) and not thing.model:
        return "carried"
    if thing.origin != "accepted":
        return thing.origin
    if not thing.model:
        return "confirmed"
    if thing.bulk:
        return "bulk"
    return "either" if thing.confidence is None else "accepted"


def _provenance(thing: Link | Label) -> str:
    return _PROVENANCE[_origin(thing)]


def take_census(contents: Contents) -> Census:
    census = Census()
    for each in contents.dialogues:
        graph = each.graph
        spans = sum(label.words is not None for label in graph.labels)
        parts = (len(graph.units), len(graph.links), len(graph.groups))
        sizes = (1, *parts, len(graph.labels) - spans, spans)
        census.sizes[each.split].update(dict(zip(SIZES, sizes, strict=True)))
        census.types.update(link.type for link in graph.links)
        for label in graph.labels:
            census.values[label.criterion][label.value] += 1
        census.link_origins.update(map(_provenance, graph.links))
        census.label_origins.update(map(_provenance, graph.labels))
        things: list[Link | Label] = [*graph.links, *graph.labels]
        census.models.update(thing.model for thing in things if thing.model)
    return census
