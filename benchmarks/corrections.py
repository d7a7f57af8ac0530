"""A simulated annotator, who knows the gold graph and corrects a parser's suggestions in reading order.

It does only what the editor's keys do. A browser test presses them, and must end with the gold graph.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.graph import Graph, Link, Unit
from annotator.sdrt.relations import default_relations
from parser_worker.ml.bilstm.parser import BilstmParser

Suggest = Callable[[Sequence[Link], Sequence[tuple[str, str]]], list[Link]]  # from confirmed links and rejected pairs
Habit = Literal["rejecting", "replacing", "right ones first"]
EDITS = ("relabelled", "replaced", "rejected", "added")
LETTERS = {relation.name: relation.key for relation in default_relations()}


class Step(NamedTuple):
    """One decision, which the editor saves as one revision."""

    kind: str  # "accepted", or one of `EDITS`
    moving: list[str]  # the keys that choose the unit and the link
    keys: list[str]


def fixed(links: Sequence[Link]) -> Suggest:
    """Suggestions that stay as they were until they are decided."""

    def suggest(confirmed: Sequence[Link], rejected: Sequence[tuple[str, str]]) -> list[Link]:
        decided = {link.key[:2] for link in confirmed}.union(rejected)
        return [link for link in links if link.key[:2] not in decided]

    return suggest


def live(parser: BilstmParser, units: Sequence[Unit]) -> Suggest:
    reading = parser.read(units)
    return lambda confirmed, rejected: parser.suggest(reading, confirmed, rejected).links


class _Screen:
    """The editor's links and its selection, which starts on the first unit."""

    def __init__(self, units: Sequence[Unit], suggest: Suggest) -> None:
        self.place = {unit.id: number for number, unit in enumerate(units)}
        self.confirmed: list[Link] = []
        self.rejected: list[tuple[str, str]] = []
        self.shown = suggest([], [])
        self._suggest = suggest
        self._unit = units[0].id
        self._link = next(iter(self._into(self._unit)), None)

    def reach(self, link: Link) -> int:
        return self.place[link.target] - self.place[link.source]

    def nearness(self, link: Link) -> tuple[int, int, str]:
        return abs(self.reach(link)), -self.reach(link), link.type

    def _into(self, unit: str) -> list[tuple[str, str, str]]:
        links = (link for link in (*self.confirmed, *self.shown) if link.target == unit)
        return [link.key for link in sorted(links, key=self.nearness)]

    def go(self, unit: str, link: Link | None) -> list[str]:
        rows = self.place[unit] - self.place[self._unit]
        keys = ["ArrowDown" if rows > 0 else "ArrowUp"] * abs(rows)
        if rows:
            self._unit, self._link = unit, next(iter(self._into(unit)), None)
        if link and link.key != self._link:
            keys.append(f"Shift+Digit{self._into(unit).index(link.key) + 1}")
            self._link = link.key
        return keys

    def drawing(self, link: Link) -> list[str]:
        reach = self.reach(link)
        distance = "" if reach == 1 and not self._link else str(reach) if reach > 0 else f"0{-reach}"
        return [*distance, LETTERS.get(link.type, "?")]

    def obstacle(self, link: Link, replaced: Link | None) -> Link | None:
        """A suggestion with which the link would make a cycle, so that the editor would refuse it."""
        others = [other for other in self.shown if other != replaced]
        cycle = set(pairwise(find_cycle([*self.confirmed, *others, link])))
        return next((other for other in others if other.key[:2] in cycle), None)

    def decide(self, wrong: Link | None, right: Link | None) -> None:
        if wrong:
            self.rejected.append(wrong.key[:2])
            self.shown = [link for link in self.shown if link != wrong]
        if right:
            self.confirmed.append(right)
        self._link = right.key if right else next(iter(self._into(self._unit)), None)
        self.shown = self._suggest(self.confirmed, self.rejected)
        if self._link and self._link not in (links := self._into(self._unit)):
            suggested = {link.key for link in self.shown}
            self._link = next((key for key in links if key in suggested), None)


def _next_case(screen: _Screen, missing: Sequence[Link], habit: Habit) -> tuple[Link | None, Link | None]:
    """The suggestion to decide, if any, and the gold link to put in its place or to add, if any."""
    missing = sorted(missing, key=screen.nearness)
    wanted = {link.key[:2] for link in missing}
    offered = {link.key[:2] for link in screen.shown}

    def answer(link: Link) -> Link | None:
        if on_pair := [other for other in missing if other.key[:2] == link.key[:2]]:
            return next((other for other in on_pair if other.type == link.type), on_pair[0])
        unoffered = (other for other in missing if other.target == link.target and other.key[:2] not in offered)
        return None if habit == "rejecting" else next(unoffered, None)

    def turn(link: Link) -> tuple[bool, tuple[int, int, str]]:
        return habit == "right ones first" and link.key[:2] not in wanted, screen.nearness(link)

    unit = min((link.target for link in (*screen.shown, *missing)), key=screen.place.__getitem__)
    link = min((link for link in screen.shown if link.target == unit), key=turn, default=None)
    right = answer(link) if link else next(other for other in missing if other.target == unit)
    if right and right.key[:2] not in offered and (obstacle := screen.obstacle(right, link)):
        return obstacle, answer(obstacle) if obstacle.key[:2] in wanted else None
    return link, right


def steps(gold: Graph, suggest: Suggest, habit: Habit = "replacing") -> Iterator[Step]:
    """The decisions that it takes to reach the gold graph, with new suggestions after each.

    The annotator works on the first unit whose links are not settled, and so goes back if a suggestion appears
    further up. There it judges each suggestion, nearest source first, and then adds what is still missing. It
    replaces a wrong suggestion with the nearest gold link that is not on offer, and rejects it if there is none.
    The habit "rejecting" never replaces, and "right ones first" leaves a unit's wrong suggestions until last.
    """
    screen = _Screen(gold.units, suggest)
    missing = [link for link in gold.links if link.source in screen.place and link.target in screen.place]
    while screen.shown or missing:
        link, right = _next_case(screen, missing, habit)
        subject = link or right
        assert subject
        moving = screen.go(subject.target, link)
        wrong = None if link and right and link.source == right.source else link
        if not right:
            yield Step("rejected", moving, ["Backspace"])
        elif wrong or not link:
            yield Step("replaced" if wrong else "added", moving, screen.drawing(right))
        elif link.type == right.type:
            yield Step("accepted", moving, ["Enter"])
        else:
            yield Step("relabelled", moving, [LETTERS.get(right.type, "?")])
        if right:
            missing.remove(right)
        screen.decide(wrong, right)


def correct(gold: Graph, suggest: Suggest, habit: Habit = "replacing") -> Counter[str]:
    """How many decisions there are of each kind, and the key presses: "edit keys", and "all keys"."""
    counts: Counter[str] = Counter()
    for kind, moving, keys in steps(gold, suggest, habit):
        counts[kind] += 1
        counts["edit keys"] += len(keys) if kind in EDITS else 0
        counts["all keys"] += len(moving) + len(keys)
    return counts


def edits(counts: Counter[str]) -> int:
    """Accepting is no edit: a right suggestion has to be read under any habit. A replacement is one."""
    return sum(counts[kind] for kind in EDITS)
