"""Evaluators who know a target that a Builder's study hides.

They are not barred. A target is not the outcome of a moment, and many games share one, so a bar
would shut whoever has judged one Architect's study out of nearly every Builder's. The manager
is warned before the study opens, and its report counts their judgments.
"""

from collections.abc import Callable, Iterable
from datetime import datetime

from django.db.models import Min, Q, QuerySet

from annotator.accounts.models import User
from annotator.assignments.models import Assignment, Item, Pool
from annotator.assignments.pools import people_of
from annotator.corpus.models import Target
from evaluation.studies.models import Study

Sighting = tuple[int, int, datetime]  # a user, a target, and when they were shown it
Source = Callable[[QuerySet[User], QuerySet[Target]], Iterable[Sighting]]

_sources: list[Source] = []


def shows_targets(source: Source) -> None:
    """Register work that shows targets without an assignment, from its app's `ready`."""
    _sources.append(source)


def _sightings(study: Study, users: QuerySet[User]) -> dict[tuple[int, int], datetime]:
    """When these people were first shown the study's targets, by user and target."""
    studies = Study.objects.filter(project=study.project_id)
    hiding = [each.pk for each in studies if not each.design.shows_target]
    targets = Target.objects.filter(pk__in=study.scenarios.values("item__game__target"))
    targets = targets.filter(blocks__isnull=False)
    items = Item.objects.filter(game__target__in=targets)
    items = items.exclude(Q(pool__in=hiding) | Q(pool__state=Pool.State.DRAFT))
    given = Assignment.objects.filter(item__in=items, user__in=users)
    rows = [
        *given.values_list("user", "item__game__target").annotate(Min("created")),
        *(row for source in _sources for row in source(users, targets)),
    ]
    latest_first = sorted(rows, key=lambda row: row[2], reverse=True)
    return {(user, target): time for user, target, time in latest_first}


def first_sightings(study: Study) -> dict[tuple[int, int], datetime]:
    """When its participants were first given a target that it hides, by user and target."""
    if study.design.shows_target or not study.setting.targets:
        return {}
    return _sightings(study, User.objects.filter(pk__in=study.participants.values("user")))


def seen_target_warnings(study: Study) -> list[str]:
    if study.design.shows_target:
        return []
    seen = _sightings(study, people_of(study))
    if not (people := len({user for user, _ in seen})):
        return []
    scenarios = study.scenarios.filter(item__game__target__in={target for _, target in seen})
    return [
        f"In other work, {people:,} of the evaluators {'has' if people == 1 else 'have'} been "
        f"shown the targets of {scenarios.count():,} of the scenarios. They may favour what fits "
        f"the target, which the {study.setting.roles.builder} never saw. To avoid that, name other "
        "evaluators or use the crowd link."
    ]
