"""The counts behind Tables 1 to 3 of Thompson, Hunter and Asher (2024), for any graphs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby

from annotator.sdrt.graph import Graph
from annotator.sdrt.layout import Layout

FAR = 10  # longer distances share one column
BANDS = (*map(str, range(1, FAR + 1)), f">{FAR}")


def band(distance: int) -> str:
    """Groups that begin at the same unit count as neighbours."""
    return BANDS[min(max(abs(distance), 1), FAR + 1) - 1]


@dataclass
class Census:
    speech_units: int = 0
    action_units: int = 0
    moves: int = 0
    groups: int = 0
    links: int = 0
    multi_parent_units: int = 0
    turns: list[int] = field(default_factory=list)  # of each graph
    units: list[int] = field(default_factory=list)
    # Each type's distances.
    forward: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    backward: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    kinds: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    into_multi_parent: Counter[str] = field(default_factory=Counter)

    def add(self, graph: Graph) -> None:
        actions = [unit for unit in graph.units if unit.is_action]
        self.speech_units += len(graph.units) - len(actions)
        self.action_units += len(actions)
        self.moves += sum(len(unit.moves) for unit in actions)
        self.groups += len(graph.groups)
        self.links += len(graph.links)
        self.turns.append(sum(1 for _ in groupby(unit.speaker for unit in graph.units)))
        self.units.append(len(graph.units))
        layout = Layout(graph)
        incoming = Counter(link.target for link in graph.links)
        self.multi_parent_units += sum(count > 1 for count in incoming.values())
        for link in graph.links:
            distance = layout.distance(link)
            (self.backward if distance < 0 else self.forward)[link.type].append(abs(distance))
            self.kinds[link.type][layout.kinds(link)] += 1
            self.into_multi_parent[link.type] += incoming[link.target] > 1


def take_census(graphs: Iterable[Graph]) -> Census:
    census = Census()
    for graph in graphs:
        census.add(graph)
    return census
