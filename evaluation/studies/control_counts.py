"""How each evaluator has done on the controls, by the latest revision of each judgment."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import QuerySet

from evaluation.protocol.quality import passes_control
from evaluation.studies.models import Participant, Shown, Study
from evaluation.studies.selectors import latest_judgments


@dataclass
class Met:
    controls: int = 0
    failed: int = 0


def controls_of(study: Study) -> QuerySet[Shown]:
    return Shown.objects.filter(scenario__study=study, candidates=None)


def controls_met(study: Study, only: Participant | None = None) -> defaultdict[int, Met]:
    """By the participants' ids."""
    controls = controls_of(study)
    judged = latest_judgments(study).filter(skipped="")
    if only:
        controls = controls.filter(scenario__in=only.sheets.values("assignment__item"))
        judged = judged.filter(sheet__participant=only)
    ids = set(controls.values_list("pk", flat=True))
    judged = judged.filter(sheet__assignment__item__in=controls.values("scenario"))
    met: defaultdict[int, Met] = defaultdict(Met)
    for person, order, answers in judged.values_list(
        "sheet__participant", "sheet__order", "answers"
    ):
        for shown, given in zip(order, answers, strict=True):
            if shown in ids:
                met[person].controls += 1
                met[person].failed += not passes_control(study.design.rubric, given)
    return met
