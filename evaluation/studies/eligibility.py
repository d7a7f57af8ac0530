"""Who could still judge each scenario. `slots.eligible_items` has the same rule for one person."""

from collections import Counter, defaultdict

from annotator.assignments.models import Assignment
from annotator.assignments.pools import people_of
from evaluation.studies.models import Scenario, Study


def eligible_counts(study: Study) -> dict[Scenario, int]:
    """For each scenario with a free place, how many of the study's present evaluators may take it.

    Empty while the study waits for newcomers, who can take anything.
    """
    people = set(people_of(study).values_list("pk", flat=True))
    if study.design.crowd or not people:
        return {}
    people |= set(study.participants.filter(sheets__isnull=False).values_list("user", flat=True))
    gone = study.participants.exclude(excluded=False, declined=False)
    people -= set(gone.values_list("user", flat=True))

    furthest: defaultdict[tuple[int, int], int] = defaultdict(int)
    had: set[tuple[int, int]] = set()
    held: Counter[int] = Counter()
    rows = Assignment.objects.filter(user__in=people, item__game__in=study.items.values("game"))
    columns = rows.values_list("user", "item", "item__pool", "item__game", "item__moment", "state")
    for user, item, pool, game, moment, state in columns:
        furthest[user, game] = max(furthest[user, game], moment)
        if state != Assignment.State.EXPIRED:  # an expired claim can go back to its owner
            had.add((user, item))
        held[user] += pool == study.pk and state in (Assignment.State.OPEN, Assignment.State.DONE)
    limit = study.design.limit
    free = [user for user in people if limit is None or held[user] < limit]

    def count(scenario: Scenario) -> int:
        item = scenario.item
        blind = (user for user in free if furthest[user, item.game_id] <= item.moment)
        return sum((user, item.pk) not in had for user in blind)

    unfilled = study.scenarios.filter(item__taken__lt=study.overlap).select_related("item__game")
    return {scenario: count(scenario) for scenario in unfilled.order_by("item__position")}


def stranded_scenarios(study: Study) -> list[Scenario]:
    """Those that still need a judgment which no present evaluator may give."""
    return [scenario for scenario, count in eligible_counts(study).items() if not count]
