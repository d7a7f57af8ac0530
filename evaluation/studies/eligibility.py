"""Who could still judge each scenario. `slots.eligible_items` has the same rule for one person."""

from collections import defaultdict

from django.db.models import Count

from annotator.assignments.models import Assignment, Item, Pool
from annotator.assignments.pools import people_of
from evaluation.studies.models import Scenario, Study
from evaluation.studies.serving import HELD

_GAMES_A_QUERY = 500


def _free_people(study: Study) -> set[int] | None:
    """The present evaluators who may take more. None while the study waits for newcomers."""
    people = set(people_of(study).values_list("pk", flat=True))
    if study.design.crowd or not people:
        return None
    participants = study.participants
    people |= set(participants.filter(sheets__number=1).values_list("user", flat=True))
    gone = participants.exclude(excluded=False, declined=False)
    people -= set(gone.values_list("user", flat=True))
    if (limit := study.design.limit) is not None:
        held = participants.filter(sheets__assignment__state__in=HELD).annotate(n=Count("sheets"))
        people -= set(held.filter(n__gte=limit).values_list("user", flat=True))
    return people


def _barred(
    study: Study, people: set[int], games: list[int]
) -> tuple[dict[int, dict[int, int]], dict[tuple[int, int, int], int | None]]:
    """How far each person has seen into each game, and the study's moments that they have had.

    With each of those goes the item that can still go back to them, as an expired claim can.
    """
    furthest: defaultdict[int, dict[int, int]] = defaultdict(dict)
    had = {}
    rows = Assignment.objects.filter(item__game__in=games)
    rows = rows.exclude(item__pool__state=Pool.State.DRAFT)  # of a campaign that has yet to open
    for user, item, pool, game, moment, state in rows.values_list(
        "user", "item", "item__pool", "item__game", "item__moment", "state"
    ):
        if user in people:
            furthest[game][user] = max(furthest[game].get(user, 0), moment)
            if pool == (study.extends_id or study.pk):
                had[user, game, moment] = item if state == Assignment.State.EXPIRED else None
    return furthest, had


def short_of_people(study: Study, enough: int) -> list[int]:
    """The scenarios with a free place that fewer than `enough` present evaluators may take.

    An addition's scenarios are meant for the evaluators of the study that it extends.
    """
    people = _free_people(study.extends or study)
    if people is None:
        return []
    unfilled = study.scenarios.filter(item__taken__lt=study.overlap, item__offered=True)
    spare = len(people) - enough
    if spare < 0:
        return list(unfilled.order_by("item__position").values_list("pk", flat=True))
    # Most games have been seen by too few to matter, so their scenarios need no look.
    seen = Assignment.objects.filter(user__in=people).values("item__game")
    crowded = seen.annotate(n=Count("user", distinct=True)).filter(n__gt=spare)
    games = list(crowded.values_list("item__game", flat=True))
    short = []
    for start in range(0, len(games), _GAMES_A_QUERY):
        some = games[start : start + _GAMES_A_QUERY]
        furthest, had = _barred(study, people, some)
        scenarios = unfilled.filter(item__in=Item.objects.filter(game__in=some))
        columns = ("item__position", "pk", "item__game", "item__moment")
        for position, item, game, moment in scenarios.values_list(*columns):
            barred = sum(
                far > moment or had.get((user, game, moment), item) != item
                for user, far in furthest[game].items()
            )
            if barred > spare:
                short.append((position, item))
    return [item for _, item in sorted(short)]


def stranded_scenarios(study: Study, most: int = 200) -> tuple[int, list[Scenario]]:
    """How many still need a judgment which no present evaluator may give, and the first."""
    stranded = short_of_people(study, 1)
    first = Scenario.objects.filter(pk__in=stranded[:most]).select_related("item__game")
    return len(stranded), list(first.order_by("item__position"))
