"""Which scenario an evaluator gets next, and in what order its texts go on their sheet."""

from collections import defaultdict
from datetime import datetime

from django.db.models import OuterRef, QuerySet, Subquery

from annotator.assignments.models import Assignment, Item
from annotator.assignments.slots import claim, eligible_items, free_items, take
from annotator.site.prepared import Blank, Prepared
from evaluation.protocol.blinding import rotated
from evaluation.protocol.subsets import fairest, turns_left
from evaluation.studies.models import Participant, Sheet, Shown

AHEAD = 20  # scenarios to choose from
MEMORY = 200  # of a person's latest sheets, which the choice evens out


@Prepared
def shown_texts(scenario: Blank) -> QuerySet[Shown, tuple[int, str]]:
    return Shown.objects.filter(scenario=scenario).order_by("position").values_list("pk", "text")


def order_for(participant: Participant, assignment: Assignment) -> list[int]:
    return rotated([pk for pk, _ in shown_texts(assignment.item_id)], assignment.slot or 0)


@Prepared
def _next_of_their_games(
    pool: Blank, user: Blank, avoid_game: Blank, *, several: bool
) -> QuerySet[Item]:
    """An added scenario is at the end of the order, though it may come early in its game."""
    of_game = eligible_items(pool, user).filter(game=OuterRef("game"), full=False)
    # Not `~Exists(earlier)`. Until PostgreSQL has counted a new study's rows, it makes that a join
    # which checks every item again for each item.
    earliest = Subquery(of_game.order_by("moment").values("moment")[:1])
    return free_items(pool, user, avoid_game).filter(moment=earliest)[: AHEAD if several else 1]


@Prepared
def _had(participant: Blank) -> QuerySet[Sheet, tuple[int, list[int]]]:
    sheets = Sheet.objects.filter(participant=participant, assignment__slot__isnull=False)
    return sheets.order_by("-number").values_list("assignment__item", "order")[:MEMORY]


def _fairest(participant: Participant, items: list[Item]) -> tuple[Item, list[int]]:
    had = _had(participant.pk)
    keys = [item.pk for item in items]
    texts: defaultdict[int, dict[int, list[str]]] = defaultdict(dict)
    rows = Shown.objects.filter(scenario__in=keys + [item for item, _ in had]).order_by("position")
    for scenario, pk, system in rows.values_list("scenario", "pk", "candidates__system"):
        texts[scenario].setdefault(pk, []).extend([system] if system else [])
    held = defaultdict(list)
    sheets = Sheet.objects.filter(assignment__item__in=keys, assignment__slot__isnull=False)
    for scenario, order in sheets.values_list("assignment__item", "order"):
        held[scenario].append(list(texts[scenario]).index(order[0]))

    def kind(item: Item) -> tuple[bool, int]:
        return all(texts[item.pk].values()), sum(map(len, texts[item.pk].values()))

    # A control keeps its turn, and so does a screen with fewer systems, which would always win.
    is_plain, _ = first = kind(items[0])
    alike = [item for item in items if kind(item) == first] if is_plain else items[:1]
    evaluators = participant.study.overlap
    offers = [
        (list(texts[item.pk].values()), turns_left(len(texts[item.pk]), evaluators, held[item.pk]))
        for item in alike
    ]
    number, turn = fairest(([texts[item][pk] for pk in order] for item, order in had), offers)
    return alike[number], rotated(list(texts[alike[number].pk]), turn)


def deal(
    participant: Participant, *, expires: datetime, avoid_game: int | None
) -> tuple[Assignment, list[int]] | None:
    """Claim a scenario for them, if there is one. With it comes the order of its texts."""
    study = participant.study
    design = study.design
    user = participant.user_id
    if not design.shown and not design.waves:
        assignment = claim(study, user, expires=expires, avoid_game=avoid_game)
        return (assignment, order_for(participant, assignment)) if assignment else None
    items = _next_of_their_games(study.pk, user, avoid_game or 0, several=bool(design.shown))
    if not items:
        return None
    if not design.shown:
        assignment = take(study, user, items[0], expires)
        return assignment, order_for(participant, assignment)
    item, order = _fairest(participant, items)
    return take(study, user, item, expires), order
