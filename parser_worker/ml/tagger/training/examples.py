"""Labelled units, in each of the ways in which the tagger may meet their dialogue."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotator.rubrics.asking import by_unit
from annotator.rubrics.rubric import Criterion
from annotator.sdrt.casting import cast_of, in_roles
from annotator.sdrt.graph import Graph, Unit
from annotator.sdrt.segmentation import units_from_events
from parser_worker.interfaces import TrainingGame
from parser_worker.ml.tagger.features import Features, Reading, part_of

Answers = frozenset[tuple[str, str]]  # each a criterion and a value


class Example(NamedTuple):
    features: Features
    words: list[str]
    answers: Answers
    part: str
    cluster: str
    weight: float
    seen_as: str  # one of the graph's "units", of the "messages", or of the "chat" alone


def _answers(graph: Graph) -> dict[str, Answers]:
    """What a person left standing counts. An open dispute does not."""
    whole = (each for each in graph.labels if each.words is None and each.origin != "disputed")
    return {
        unit: frozenset((label.criterion, label.value) for label in labels)
        for unit, labels in by_unit(whole).items()
    }


def _of_messages(graph: Graph, messages: Sequence[Unit]) -> dict[str, Answers]:
    """A message has the answers on which all its units agree."""
    answers = _answers(graph)
    within = defaultdict(list)
    for unit in graph.units:
        for span in unit.spans:
            within[span.event].append(answers.get(unit.id, frozenset()))
    speech = (each for each in messages if each.spans and within[each.spans[0].event])
    return {each.id: frozenset.intersection(*within[each.spans[0].event]) for each in speech}


def examples_of(game: TrainingGame) -> Iterator[Example]:
    """As its graph's units, as whole messages, and as those with no moves between them."""
    assert game.graph
    messages = in_roles(units_from_events(game.events), cast_of(game.events))
    of_messages = _of_messages(game.graph, messages)
    chat = tuple(unit for unit in messages if not unit.is_action)
    cluster = game.target_name or game.id
    readings = (
        ("units", game.graph.units, _answers(game.graph), 0.3),
        ("messages", messages, of_messages, 0.5),
        ("chat", chat, of_messages, 0.2),
    )
    for seen_as, units, answers, weight in readings:
        reading = Reading(units)
        for at, unit in enumerate(units):
            if given := answers.get(unit.id):
                seen = reading.features(at), reading.words[at]
                yield Example(*seen, given, part_of(unit), cluster, weight, seen_as)


class Choice(NamedTuple):
    """What one head learns from."""

    name: str
    criterion: Criterion
    values: tuple[str, ...]
    examples: list[Example]
    right: list[int]


def choices_of(criterion: Criterion, examples: Sequence[Example]) -> Iterator[Choice]:
    """Only the options that were used can be learned."""
    options = {(criterion.name, label) for label in criterion.labels}
    answered = [each for each in examples if each.answers & options]
    given = [{value for _, value in each.answers & options} for each in answered]
    used = tuple(label for label in criterion.labels if any(label in values for values in given))
    if criterion.kind == "multiple":
        for label in used:
            right = [int(label not in values) for values in given]
            yield Choice(f"{criterion.label}: {label}", criterion, (label, ""), answered, right)
    elif len(used) > 1:
        right = [used.index(min(values)) for values in given]
        yield Choice(criterion.label, criterion, used, answered, right)
