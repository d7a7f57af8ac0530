"""Evaluators who know a target that a Builder's study hides.

They are not barred. A target is not the outcome of a moment, and many games share one, so a bar
would shut whoever has judged one Architect's study out of nearly every Builder's.
"""

from django.db.models import Q, QuerySet

from annotator.assignments.models import Assignment, Item, Pool
from annotator.assignments.pools import people_of
from evaluation.studies.models import Study


def _sightings(study: Study) -> QuerySet[Assignment]:
    """What has shown the study's present evaluators one of its targets."""
    studies = Study.objects.filter(project=study.project_id)
    hiding = [each.pk for each in studies if not each.design.shows_target]
    targets = study.scenarios.values("item__game__target")
    items = Item.objects.filter(game__target__in=targets, game__target__blocks__isnull=False)
    items = items.exclude(Q(pool__in=hiding) | Q(pool__state=Pool.State.DRAFT))
    return Assignment.objects.filter(user__in=people_of(study), item__in=items)


def seen_target_warnings(study: Study) -> list[str]:
    if study.design.shows_target:
        return []
    seen = _sightings(study)
    if not (people := seen.values("user").distinct().count()):
        return []
    scenarios = study.scenarios.filter(item__game__target__in=seen.values("item__game__target"))
    return [
        f"In other work, {people:,} of the evaluators {'has' if people == 1 else 'have'} been "
        f"shown the targets of {scenarios.count():,} of the scenarios. They may favour what fits "
        f"the target, which the {study.setting.roles.builder} never saw. To avoid that, name other "
        "evaluators or use the crowd link."
    ]
