"""A table's model judges: telling them apart from its people, and comparing the two."""

import re
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from msgspec.structs import asdict

from annotator.errors import InputError
from evaluation.stats.judges.alternative import CROWD, Result, alternative_annotator_test
from evaluation.stats.judges.panel import Panel
from evaluation.stats.ratings.answers import Answers, Name
from evaluation.stats.ratings.choices import Choices, matching, quoted
from evaluation.stats.ratings.scales import point_of
from evaluation.stats.resampling import Floats, numbered, tidy

_LIKE_A_MODEL = re.compile(
    r"(?<![a-z])(?:(?:chat)?gpt|llm|llama|gemini|gemma|mi[sx]tral|qwen|deepseek|claude[ _-]\w)",
    re.IGNORECASE,
)


class ModelAgreement(Result, frozen=True):
    """One model on one criterion: its alternative annotator test, and its raw agreement."""

    items: int
    with_people: float | None  # its raw agreement with them
    among_people: float | None  # theirs with each other
    confusion: dict[str, dict[str, int]]  # by a person's label and then the model's


def _written(rater: Name) -> str:
    return " / ".join(filter(None, rater))


def find_models(criteria: Iterable[Answers], choices: Choices, file: str) -> dict[Name, str]:
    """Each rater that was named as a model, with its name as the table writes it."""
    raters = {_written(rater): rater for each in criteria for _, rater in each.chosen}
    models: dict[Name, str] = {}
    for name in choices.model:
        if not (found := matching(name, raters)):
            raise InputError(file, f"it has no rater “{name}”. Its raters are {quoted(raters)}.")
        models |= {raters[each]: each for each in found}
    if models and len(models) == len(raters):
        raise InputError(file, "every rater was named as a model, so no people are left.")
    return models


def model_notes(
    criteria: Iterable[Answers], models: Collection[Name], choices: Choices
) -> Iterator[str]:
    raters = dict.fromkeys(rater for each in criteria for _, rater in each.chosen)
    people = [_written(rater) for rater in raters if rater not in models]
    doubtful = [name for name in people if _LIKE_A_MODEL.search(name)]
    if doubtful and (models or len(doubtful) < len(people)):
        yield (
            f"The people include {quoted(doubtful)}. "
            "Name every model judge, to keep it out of people's figures (--model)."
        )
    if models and choices.epsilon is None:
        yield (
            f"The alternative annotator test allows the model ε = {CROWD}, as for crowd workers. "
            "Against skilled raters give 0.15, and against experts 0.2 (--epsilon)."
        )
    if choices.epsilon is not None and not models:
        yield "ε was not used, since no rater was named as a model (--model)."


def people_only(answers: Answers, models: Collection[Name]) -> Answers:
    """As if the models' rows were not in the table."""
    if not models:
        return answers
    chosen = {key: labels for key, labels in answers.chosen.items() if key[1] not in models}
    used = frozenset[Hashable]().union(*chosen.values())
    spellings = {label: each for label, each in answers.spellings.items() if label in used}
    return replace(answers, chosen=chosen, spellings=spellings)


def _mean(values: Floats) -> float | None:
    return tidy(values.mean()) if len(values) else None


def _confusion(panel: Panel, names: Sequence[str]) -> dict[str, dict[str, int]]:
    both = panel.with_model()
    pairs, counts = np.unique(both.label * len(names) + both.model[both.item], return_counts=True)
    found: dict[str, dict[str, int]] = {}
    for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
        gave, modelled = divmod(pair, len(names))
        found.setdefault(names[gave], {})[names[modelled]] = count
    return found


def _compared(
    panel: Panel, raters: Sequence[str], labels: Sequence[str], epsilon: float
) -> ModelAgreement:
    test = alternative_annotator_test(panel, raters, epsilon)
    with_people, among_people = panel.agreement()
    shared = ~np.isnan(among_people)
    if not shared.any():  # with one person an item, there is still the model's side
        shared = ~np.isnan(with_people)
    return ModelAgreement(
        **asdict(test),
        items=int(shared.sum()),
        with_people=_mean(with_people[shared]),
        among_people=_mean(among_people[~np.isnan(among_people)]),
        confusion=_confusion(panel, labels) if labels else {},
    )


def compare_models(
    answers: Answers, models: dict[Name, str], epsilon: float | None, most: int
) -> dict[str, ModelAgreement]:
    """With over `most` labels, there is no matrix."""
    items = numbered(item for item, _ in answers.chosen)
    raters = list(dict.fromkeys(rater for _, rater in answers.chosen))
    rater = numbered(rater for _, rater in answers.chosen)
    sets = list(dict.fromkeys(answers.chosen.values()))
    label = numbered(answers.chosen.values())
    spelt = ["|".join(sorted(answers.spellings[x] for x in each)) for each in sets]
    points = np.array([point_of(each) for each in spelt], dtype=np.float64)
    by_person = np.array([each not in models for each in raters], dtype=bool)[rater]
    names = list(map(_written, raters))
    allowance = CROWD if epsilon is None else epsilon
    found = {}
    for model, name in models.items():
        own = rater == (raters.index(model) if model in raters else -1)
        modelled = np.full(items.max(initial=-1) + 1, -1)
        modelled[items[own]] = label[own]
        are_numbers = not np.isnan(points[label[by_person | own]]).any()
        panel = Panel(items, rater, label, modelled, points if are_numbers else None)
        labels = spelt if len(spelt) <= most else []
        found[name] = _compared(panel.where(by_person), names, labels, allowance)
    return found
