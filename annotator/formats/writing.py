"""What every writer shares: its shape, and how a graph is made to fit a poorer format."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from annotator.sdrt.graph import Dialogue, Graph, Label, Link
from annotator.sdrt.relations import Relation

Files = Iterator[tuple[str, bytes]]  # relative paths, each with the next piece of its file
Losses = Counter[str]  # how often a format leaves each thing out, under a phrase for it

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_UNSAFE_IN_A_NAME = re.compile(r"^[._]|[^\w#@+,.-]")


@dataclass(frozen=True)
class Options:
    name: str = "graphs"  # of files that hold several dialogues
    relations: Sequence[Relation] = ()
    first_unit: int = 0  # the index, in its whole graph, of an excerpt's first unit
    multiple: Collection[str] = ()  # the criteria that are a multiple choice


class Authored(Dialogue, frozen=True):
    author: str = ""  # whose graph it is: a person, a model or a file


def own_confidence(label: Label) -> float | None:
    """None once a person has changed the label, since the model's confidence was in another."""
    return None if label.origin == "changed" else label.confidence


def unsigned(graph: Graph) -> Graph:
    """Without the names of the annotators whom a review compared."""
    return Graph(
        tuple(replace(unit, cut_by=()) for unit in graph.units),
        tuple(replace(link, drawn_by=()) for link in graph.links),
        tuple(replace(group, drawn_by=()) for group in graph.groups),
        tuple(replace(label, drawn_by=()) for label in graph.labels),
    )


def multiple_choices(graphs: Iterable[Graph]) -> set[str]:
    """The criteria to which some unit has several answers."""
    found = set()
    for graph in graphs:
        answers = Counter((each.unit, each.criterion) for each in graph.labels if not each.words)
        found |= {criterion for (_, criterion), count in answers.items() if count > 1}
    return found


@dataclass(frozen=True)
class Writer:
    """A writer that does not keep groups writes `flatten(graph)`."""

    label: str
    description: str
    write: Callable[[Sequence[Dialogue], Options], Files]
    own_losses: Callable[[Graph], Losses] = lambda _graph: Counter()
    keeps: Collection[Literal["groups", "confidence", "suggestions", "labels"]] = ()
    is_table: bool = False  # of labels alone, with all that is known of each, and all in one file

    def losses(self, graph: Graph) -> Losses:
        if self.is_table:
            return self.own_losses(graph)
        return self._link_losses(graph) + self._label_losses(graph) + self.own_losses(graph)

    def _label_losses(self, graph: Graph) -> Losses:
        lost: Losses = Counter()
        for label in graph.labels:
            if "labels" not in self.keeps:
                lost["labelled spans of words" if label.words else "labels on units"] += 1
            elif label.origin == "suggested":
                lost["the mark on labels that are suggestions which nobody has reviewed"] += 1
            elif label.origin in ("accepted", "changed"):
                lost["the mark on labels that were accepted or changed"] += 1
        return lost

    def _link_losses(self, graph: Graph) -> Losses:
        origins = Counter(link.origin for link in graph.links)
        lost: Losses = Counter()
        if "suggestions" not in self.keeps:
            unreviewed = origins["suggested"]
            lost["the mark on links that are suggestions which nobody has reviewed"] = unreviewed
        reviewed = origins["accepted"] + origins["changed"]
        lost["the mark on links that were accepted or changed"] = reviewed
        if "confidence" not in self.keeps:
            scored = sum(link.own_confidence is not None for link in graph.links)
            lost["the confidence of links"] = scored
        if "groups" not in self.keeps:
            lost["complex units, whose links go to their head unit"] = len(graph.groups)
            repeats = len(graph.links) - len(flatten(graph).links)
            lost["links of complex units that would then repeat a link"] = repeats
        return lost


def one_line(text: str) -> str:
    """Text that XML and tab-separated files can hold, at the same length."""
    return _CONTROLS.sub(" ", text)


def file_stems(names: Iterable[str]) -> list[str]:
    """Safe file names that differ even when case is ignored. `unquote` gives each name back."""
    stems = []
    taken = set()
    for name in names:
        escaped = _UNSAFE_IN_A_NAME.sub(_escape, name)
        stem = base = escaped.encode()[:200].decode(errors="ignore")
        count = 1
        while stem.casefold() in taken:
            count += 1
            stem = f"{base}#{count}"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems


def _escape(sign: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in sign[0].encode())


def units_of(graph: Graph) -> dict[str, list[int]]:
    """The indices of the units that each unit or group stands for, in order."""
    found = {unit.id: [index] for index, unit in enumerate(graph.units)}
    members = {group.id: group.members for group in graph.groups}

    def expand(name: str) -> list[int]:
        if name not in found:
            found[name] = sorted({index for member in members[name] for index in expand(member)})
        return found[name]

    for name in members:
        expand(name)
    return found


def flatten(graph: Graph) -> Graph:
    """The graph without groups. As in STAC's flat release, a group's links go to its head.

    The head is the first member that no other member links to. A link that would then repeat
    another is dropped.
    """
    if not graph.groups:
        return graph
    heads = {}
    for name, indices in units_of(graph).items():
        members = [graph.units[index].id for index in indices]
        led = {link.target for link in graph.links if link.source in members}
        heads[name] = next((member for member in members if member not in led), members[0])

    def is_moved(link: Link) -> bool:
        return (heads[link.source], heads[link.target]) != (link.source, link.target)

    links: dict[tuple[str, str, str], Link] = {}
    for link in sorted(graph.links, key=is_moved):
        flat = replace(link, source=heads[link.source], target=heads[link.target])
        links.setdefault(flat.key, flat)
    return replace(graph, links=tuple(links.values()), groups=())
