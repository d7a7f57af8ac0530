"""A study's scenarios as a judge gets them: with no control, and no system's name."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import cast

from django.db.models import Exists, OuterRef, QuerySet

from annotator.errors import ConflictError
from annotator.world.turns import Player
from evaluation.studies.marking import words_of
from evaluation.studies.models import Candidate, Scenario, Shown, Study
from evaluation.studies.scenarios import in_chunks


@dataclass(frozen=True)
class Case:
    scenario: Scenario
    items: list[int]  # in a shuffled order, which the study's seed fixes
    texts: list[str]

    @property
    def words(self) -> list[str]:
        return [words_of(text, cast(Player, self.scenario.role)) for text in self.texts]


def require_opened(study: Study) -> None:
    if study.state == Study.State.DRAFT:
        raise ConflictError(
            "Open the study first, which fixes the texts that are judged. "
            "You need not invite anybody."
        )


def served(study: Study) -> QuerySet[Scenario]:
    """All of them, whether or not they are for people too."""
    return study.scenarios.order_by("item__position")


def judged_items(scenarios: QuerySet[Scenario] | list[Scenario]) -> QuerySet[Shown]:
    """The shown texts that are not controls."""
    has_system = Exists(Candidate.objects.filter(shown=OuterRef("pk")))
    return Shown.objects.filter(has_system, scenario__in=scenarios)


def cases(study: Study, scenarios: QuerySet[Scenario]) -> Iterator[Case]:
    for chunk in in_chunks(scenarios):
        shown = defaultdict(list)
        rows = judged_items(chunk).order_by("position").values_list("scenario", "pk", "text")
        for scenario_id, pk, text in rows:
            shown[scenario_id].append((pk, text))
        for scenario in chunk:
            own = shown[scenario.pk]
            Random(f"judges {study.seed} {scenario.item.position}").shuffle(own)
            yield Case(scenario, [pk for pk, _ in own], [text for _, text in own])


def case_numbered(study: Study, number: int) -> Case | None:
    """Counting from 1."""
    keys = list(served(study).values_list("pk", flat=True)[number - 1 : number])
    return next(cases(study, study.scenarios.filter(pk__in=keys)), None)
