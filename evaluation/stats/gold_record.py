"""What a campaign's scores against gold come from. People appear under pseudonyms."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from annotator.errors import UserError
from annotator.sdrt.differences import Scored
from annotator.sdrt.graph import Graph
from annotator.sdrt.matching import identities

GoldKind = Literal["training", "check", "imported", "elsewhere", "approved"]
KINDS: dict[GoldKind, str] = {
    "training": "training round",
    "check": "unmarked checks",
    "imported": "imported",
    "elsewhere": "approved in another campaign",
    "approved": "approved in this campaign",
}
Tie = Literal["", "own", "known", "start", "trained"]  # between an annotator and the gold
TIES: dict[Tie, str] = {
    "": "yes",
    "own": "no: made from their own work",
    "known": "no: they had worked on the dialogue",
    "start": "no: they started from it",
    "trained": "no: the model was trained on it",
}


class Attempt(Struct, frozen=True, array_like=True):
    """A graph as it was first submitted."""

    id: int  # of the stored graph
    annotator: str
    order: int  # among the campaign's submissions
    day: str
    graph: str | None  # its key, or None if it is among the campaign's own submissions


class Reference(Struct, frozen=True):
    kind: GoldKind
    graph: Annotated[str, Meta(min_length=1)]  # its key
    scored: Scored
    ties: list[Tie]  # for each attempt


class GoldCase(Struct, frozen=True):
    cluster: str
    attempts: list[Attempt]
    references: list[Reference]


class Submitted(Struct, frozen=True, array_like=True):
    """Any submission, also after a return."""

    annotator: str
    dialogue: str
    purpose: str
    time: str
    guidelines: int | None


class GoldRecord(Struct, frozen=True):
    cases: list[GoldCase]
    submitted: list[Submitted]  # only for a campaign with guidelines

    @property
    def keys(self) -> list[str]:
        """Of all its graphs, case by case, with the attempts before the references."""
        parts = (part for case in self.cases for part in (*case.attempts, *case.references))
        return [part.graph for part in parts if part.graph]  # type: ignore[attr-defined]

    def graphs(self) -> Iterator[Graph]:
        """In the order of `keys`."""
        raise NotImplementedError

    def as_json(self) -> Iterator[bytes]:
        """A `BundledGold`, one graph at a time."""
        encode = msgspec.json.encode
        yield b'{"cases":%b,"submitted":%b,"held":{' % (encode(self.cases), encode(self.submitted))
        for place, (key, graph) in enumerate(zip(self.keys, self.graphs(), strict=True)):
            yield (b"," if place else b"") + encode({key: graph})[1:-1]
        yield b"}}"


class BundledGold(GoldRecord, frozen=True):
    held: dict[str, Graph]

    def graphs(self) -> Iterator[Graph]:
        return (self.held[key] for key in self.keys)

    def check(self, dialogues: Mapping[int, int]) -> None:
        """Raise UserError if it does not hang together. `dialogues` has each submission's."""
        if missing := set(self.keys) - self.held.keys():
            raise UserError(f"The graph “{min(missing)}” is scored against gold, but is not there.")
        for case in self.cases:
            if any(len(each.ties) != len(case.attempts) for each in case.references):
                raise UserError("A gold graph does not list each of its annotators.")
            homes = {dialogues.get(each.id) for each in case.attempts if each.graph is None}
            if None in homes:
                raise UserError("A submission is scored against gold, but is not listed.")
            if len(homes) > 1:
                raise UserError("One gold graph is given for submissions of several dialogues.")
        for key, graph in self.held.items():
            try:
                ends = identities(graph)
            except (KeyError, RecursionError):
                raise UserError(f"“{key}” has a group that holds itself or no unit.") from None
            named = [end for link in graph.links for end in (link.source, link.target)]
            units = {unit.id for unit in graph.units}
            if not all(map(ends.get, named)) or {each.unit for each in graph.labels} - units:
                raise UserError(f"“{key}” has a link or a label on a unit that it lacks.")
