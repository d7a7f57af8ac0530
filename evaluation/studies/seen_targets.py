"""Evaluators who know a target that a Builder's study hides.

They are not barred. A target is not the outcome of a moment, and many games share one, so a bar
would shut whoever has judged one Architect's study out of nearly every Builder's. The manager
is warned before the study opens, and its report counts their judgments.
"""

from datetime import datetime

from django.db.models import Min, Q, QuerySet

from annotator.assignments.models import Assignment, Item, Pool
from annotator.assignments.pools import people_of
from evaluation.studies.models import Study


def _sightings(study: Study) -> QuerySet[Assignment]:
    """What has shown anybody one of the study's targets."""
    studies = Study.objects.filter(project=study.project_id)
    hiding = [each.pk for each in studies if not each.design.shows_target]
    targets = study.scenarios.values("item__game__target")
    items = Item.objects.filter(game__target__in=targets, game__target__blocks__isnull=False)
    items = items.exclude(Q(pool__in=hiding) | Q(pool__state=Pool.State.DRAFT))
    return Assignment.objects.filter(item__in=items)


def first_sightings(study: Study) -> dict[tuple[int, int], datetime]:
    """When its participants were first given a target that it hides, by user and target."""
    if study.design.shows_target or not study.setting.targets:
        return {}
    seen = _sightings(study).filter(user__in=study.participants.values("user"))
    rows = seen.values_list("user", "item__game__target").annotate(Min("created"))
    return {(user, target): time for user, target, time in rows}


def seen_target_warnings(study: Study) -> list[str]:
    if study.design.shows_target:
        return []
    seen = _sightings(study).filter(user__in=people_of(study))
    if not (people := seen.values("user").distinct().count()):
        return []
    scenarios = study.scenarios.filter(item__game__target__in=seen.values("item__game__target"))
    return [
        f"In other work, {people:,} of the evaluators {'has' if people == 1 else 'have'} been "
        f"shown the targets of {scenarios.count():,} of the scenarios. They may favour what fits "
        f"the target, which the {study.setting.roles.builder} never saw. To avoid that, name other "
        "evaluators or use the crowd link."
    ]
