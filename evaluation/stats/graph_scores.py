"""Precision, recall and F1 of predicted discourse graphs against gold ones.

Every gold link counts, however long it is and whichever way it points.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from annotator.errors import UserError
from annotator.formats.dialogue_json import distinct_ids
from annotator.sdrt.aligning import same_text, shared_identities
from annotator.sdrt.graph import Dialogue, Graph, composed_graph
from annotator.sdrt.matching import identities


class Score(Struct, frozen=True):
    """Micro-averaged. A figure whose denominator is zero is None."""

    precision: float | None
    recall: float | None
    f1: float | None
    correct: int
    predicted: int
    gold: int

    @classmethod
    def from_counts(cls, *, correct: int, predicted: int, gold: int) -> "Score":
        precision = correct / predicted if predicted else None
        recall = correct / gold if gold else None
        f1 = 2 * correct / (predicted + gold) if predicted + gold else None
        return cls(precision, recall, f1, correct, predicted, gold)


class PartScores(Struct, frozen=True):
    link: Score
    typed: Score
    dialogues: int


class GraphScores(Struct, frozen=True):
    link: Score  # directed pairs; a pair with two types counts once
    typed: Score
    by_type: dict[str, Score]  # the commonest gold type first
    dialogues: int  # the gold ones, all of which are scored
    missing: tuple[str, ...]  # gold dialogues with no prediction, whose links count as missed
    extra: tuple[str, ...]  # predicted dialogues with no gold, which are left out
    differing: tuple[str, ...]  # dialogues whose text or moves are not quite the same on both sides
    where_predicted: PartScores  # without the missing dialogues


class _Link(NamedTuple):
    dialogue: int
    source: Hashable
    target: Hashable
    type: str


def score_graphs(gold: Sequence[Dialogue], predicted: Sequence[Dialogue]) -> GraphScores:
    """Dialogues are paired by id, and repeated ids by position. Units are matched by their spans.

    So the two sides may split a dialogue differently, and a link is right only if both its ends
    are. White space, the order of speech among moves, and a few characters or moves that only one
    side has make no difference.
    """
    if not gold:
        raise UserError("There are no gold dialogues to score against.")
    answers = dict(_numbered(predicted))
    wanted: set[_Link] = set()
    found: set[_Link] = set()
    missed: set[_Link] = set()
    missing = []
    differing = []
    for number, (key, dialogue) in enumerate(_numbered(gold)):
        links = _links(number, dialogue.graph, identities(composed_graph(dialogue.graph)))
        wanted |= links
        if (answer := answers.pop(key, None)) is None:
            missing.append(dialogue.id)
            missed |= links
            continue
        try:
            _, ends = shared_identities(dialogue.graph, answer.graph)
        except UserError as error:
            raise UserError(f"Dialogue {dialogue.id}: {error}") from None
        found |= _links(number, answer.graph, ends)
        if not same_text(dialogue.graph, answer.graph):
            differing.append(dialogue.id)
    if len(missing) == len(gold):
        raise UserError(
            f"No predicted dialogue has the id of a gold dialogue, such as {gold[0].id}."
        )
    support = Counter(link.type for link in wanted)
    types = sorted({link.type for link in wanted | found}, key=lambda name: (-support[name], name))
    return GraphScores(
        link=_compare(_pairs(wanted), _pairs(found)),
        typed=_compare(wanted, found),
        by_type={name: _compare(_of_type(wanted, name), _of_type(found, name)) for name in types},
        dialogues=len(gold),
        missing=tuple(missing),
        extra=tuple(dialogue.id for dialogue in answers.values()),
        differing=tuple(differing),
        where_predicted=PartScores(
            link=_compare(_pairs(wanted - missed), _pairs(found)),
            typed=_compare(wanted - missed, found),
            dialogues=len(gold) - len(missing),
        ),
    )


def _numbered(dialogues: Sequence[Dialogue]) -> Iterator[tuple[tuple[str, int], Dialogue]]:
    """Each dialogue under a name fit for messages, keyed by its id and which use of it this is."""
    seen: Counter[str] = Counter()
    for dialogue, renamed in zip(dialogues, distinct_ids(dialogues), strict=True):
        seen[dialogue.id] += 1
        yield (dialogue.id, seen[dialogue.id]), renamed


def _pairs(links: set[_Link]) -> set[_Link]:
    return {link._replace(type="") for link in links}


def _of_type(links: set[_Link], name: str) -> set[_Link]:
    return {link for link in links if link.type == name}


def _compare(gold: set[_Link], predicted: set[_Link]) -> Score:
    correct = len(gold & predicted)
    return Score.from_counts(correct=correct, predicted=len(predicted), gold=len(gold))


def _links(dialogue: int, graph: Graph, ends: Mapping[str, Hashable]) -> set[_Link]:
    return {
        _Link(dialogue, ends[link.source], ends[link.target], link.type) for link in graph.links
    }
