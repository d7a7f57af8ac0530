"""What is counted of each dialogue's labels. No graph is kept."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Literal, NamedTuple

from annotator.rubrics.rubric import Criterion
from annotator.sdrt.graph import Graph, Label
from evaluation.stats.campaign_record import (
    ALL_PAIRS,
    AND,
    DialogueFacts,
    Offer,
    Scope,
    SubmissionFacts,
)
from evaluation.stats.label_answers import (
    Codes,
    Labelling,
    labellings,
    matrix_cells,
    side_by_side,
)
from evaluation.stats.label_marks import Marks, marks_between

Fate = Literal["accepted", "bulk", "left", "changed", "resegmented", "added"]
OFFERED = -1  # the seat of the labels that pre-filled graphs started with
Counts = Counter[tuple[int, int]]  # how many places have each two codes


@lru_cache(maxsize=2**15)
def _shared(codes: Codes) -> Codes:
    """Answers that are alike are one object."""
    return codes


@dataclass(frozen=True, eq=False)
class Labelled:
    """A dialogue. A graph's seat is its place in `made`, and in the codes."""

    facts: DialogueFacts
    made: Sequence[SubmissionFacts]  # in alphabetical order
    trained_on: bool  # by the tagger
    answers: dict[str, Counter[Codes]]  # by criterion
    holders: Counter[tuple[int, tuple[int, ...]]]  # labelled units: a seat, and all that have it
    marks: dict[tuple[str, int, int], Marks]  # by criterion and two seats
    fates: Counter[tuple[str, int, Fate]]  # of suggestions, by criterion and option

    def start(self, seat: int) -> str:
        return "blank" if self.made[seat].blank else "prefilled"


class Team(NamedTuple):
    """Some of a dialogue's graphs."""

    dialogue: Labelled
    seats: tuple[int, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.dialogue.made[seat].annotator for seat in self.seats)

    @property
    def start(self) -> str:
        starts = set(map(self.dialogue.start, self.seats))
        return starts.pop() if len(starts) == 1 else "mixed"

    @property
    def unmatched(self) -> int:
        """Labelled units that only one of these graphs has."""
        seats = set(self.seats)
        holders = self.dialogue.holders.items()
        return sum(count for (seat, held), count in holders if seats.intersection(held) == {seat})

    def answers(self, criterion: Criterion) -> Iterator[tuple[Codes, int]]:
        for codes, count in self.dialogue.answers[criterion.name].items():
            yield tuple(codes[seat] for seat in self.seats), count


def _fate(offered: Label, kept: Label | None) -> Fate:
    if kept is None or kept.blocks != offered.blocks:
        return "changed"
    if kept.origin in ("suggested", offered.origin):
        return "left"
    return "bulk" if kept.bulk else "accepted"


def _fates(criterion: Criterion, offer: Labelling, own: Labelling) -> Iterator[tuple[int, Fate]]:
    def keyed(graph: Labelling) -> dict[tuple[object, ...], tuple[int, Label]]:
        answers = graph.answers(criterion)
        return {(at, each.value, each.words): (number, each) for at, number, each in answers}

    given = keyed(own)
    for key, (number, label) in keyed(offer).items():
        _, kept = given.pop(key, (number, None))
        yield number, _fate(label, kept) if key[0] in own.units else "resegmented"
    yield from ((number, "added") for key, (number, _) in given.items() if key[0] in offer.units)


def _holders(graphs: Sequence[Labelling]) -> Iterator[tuple[int, tuple[int, ...]]]:
    everyone = set.intersection(*(set(graph.units) for graph in graphs))
    for seat, graph in enumerate(graphs):
        for extent in graph.labels.keys() - everyone:
            yield seat, tuple(other for other, each in enumerate(graphs) if extent in each.units)


def count_labels(
    criteria: Sequence[Criterion],
    facts: DialogueFacts,
    made: Sequence[SubmissionFacts],
    graphs: Sequence[Graph],
    offer: Offer | None,
) -> Labelled:
    *own, offered = labellings([*graphs, offer.graph if offer else Graph()])
    answers = {
        each.name: Counter(map(_shared, side_by_side(each, [*own, offered]).values()))
        for each in criteria
    }
    marks = {
        (each.name, one, other): marks_between(each, own[one], own[other])
        for each in criteria
        if each.kind == "spans"
        for one, other in combinations(range(len(own)), 2)
    }
    fates = Counter(
        (each.name, number, fate)
        for submission, graph in zip(made, own, strict=True)
        if offer and not submission.blank
        for each in criteria
        for number, fate in _fates(each, offered, graph)
    )
    trained_on = bool(offer and offer.trained_on)
    return Labelled(facts, made, trained_on, answers, Counter(_holders(own)), marks, fates)


def _within(dialogues: Iterable[Labelled], scope: Scope) -> Iterator[Labelled]:
    return (each for each in dialogues if scope.trained_on in (None, each.trained_on))


def couples_in(dialogues: Iterable[Labelled], scope: Scope) -> list[Team]:
    """Every two graphs of a dialogue."""
    couples = (
        Team(each, seats)
        for each in _within(dialogues, scope)
        for seats in combinations(range(len(each.made)), 2)
    )
    return [each for each in couples if scope.start in ("", each.start)]


def teams_in(dialogues: Iterable[Labelled], scope: Scope) -> list[Team]:
    """The graphs that are compared all together. One of each start makes a team of two."""
    if scope.start == "mixed":
        return couples_in(dialogues, scope)
    teams = (
        Team(each, tuple(n for n in range(len(each.made)) if scope.start in ("", each.start(n))))
        for each in _within(dialogues, scope)
    )
    return [each for each in teams if len(each.seats) > 1]


def by_people(couples: Sequence[Team]) -> dict[str, Sequence[Team]]:
    """With several pairs of annotators, all of them together come first."""
    found = defaultdict(list)
    for couple in couples:
        found[couple.names].append(couple)
    pairs: dict[str, Sequence[Team]] = {AND.join(names): found[names] for names in sorted(found)}
    return {ALL_PAIRS: couples, **pairs} if len(pairs) > 1 else pairs


def counts_of(couples: Iterable[Team], criterion: Criterion) -> Counts:
    found: Counts = Counter()
    for dialogue, (one, other) in couples:
        for codes, count in dialogue.answers[criterion.name].items():
            found[codes[one], codes[other]] += count
    return found


def confusion_of(counts: Counts, criterion: Criterion) -> Counter[tuple[str, str]]:
    found: Counter[tuple[str, str]] = Counter()
    for codes, count in counts.items():
        for cell in matrix_cells(criterion, *codes):
            found[cell] += count
    return found


def is_prefilled(dialogues: Iterable[Labelled], criterion: Criterion) -> bool:
    """A tagger, a file or an earlier campaign may answer some of the questions and not others."""
    return any(codes[OFFERED] > 0 for each in dialogues for codes in each.answers[criterion.name])
