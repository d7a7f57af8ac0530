"""Where each dialogue of a campaign stands."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from msgspec import Struct

from annotator.assignments.models import Assignment
from annotator.discourse.models import Campaign, Entry, Handover, Review, StoredGraph
from annotator.discourse.standing import standing

Stage = Literal["annotating", "waiting", "reviewing", "finished"]
WorkState = Literal["new", "started", "returned", "submitted", "approved"]


class Work(Struct):
    """An annotator's or a reviewer's graph."""

    graph: int
    person: str
    state: WorkState
    revision: int
    blank: bool = False
    round: int = 0  # of review
    guidelines: int | None = None  # the version under which it was last submitted or approved


class DialogueStatus(Struct):
    id: int
    campaign: int
    game: int
    name: str
    dialogue_id: str
    trained_on: bool  # by the campaign's parser
    stage: Stage
    round: int  # the round of review that is under way or comes next
    annotations: list[Work]
    reviews: list[Work]


class Staged(NamedTuple):
    """As much of a dialogue's status as counting and sorting need, which reads no annotation."""

    id: int
    campaign: int
    stage: Stage
    reviewer: str  # of the latest review that stands, if there is one

    def awaits(self, reviewer: str) -> bool:
        """Whether this reviewer has something to do here."""
        return self.stage == "waiting" or (self.stage == "reviewing" and self.reviewer == reviewer)


def stages(entries: QuerySet[Entry]) -> list[Staged]:
    """Training and check dialogues have none."""
    entries = entries.filter(offered=True)
    held = Assignment.objects.filter(item=OuterRef("pk"), slot__isnull=False)
    submitted = Q(Exists(held), ~Exists(held.exclude(state=Assignment.State.DONE)))
    standing_reviews = Review.objects.exclude(state=Review.State.SUPERSEDED)
    listed = standing_reviews.filter(item__in=entries.values("pk")).order_by("round")
    reviews = defaultdict(list)
    for item, state, person in listed.values_list("item", "state", "graph__owner__username"):
        reviews[item].append((state, person))
    found = []
    rows = entries.annotate(submitted=submitted, rounds=F("pool__campaign__rounds"))
    for pk, campaign, complete, rounds in rows.values_list("pk", "pool", "submitted", "rounds"):
        own = reviews.get(pk, [])
        latest, reviewer = own[-1] if own else ("", "")
        stage: Stage = "finished" if len(own) == rounds else "waiting"
        if not complete:
            stage = "annotating"
        elif latest == Review.State.OPEN:
            stage = "reviewing"
        found.append(Staged(pk, campaign, stage, reviewer))
    return found


def work_state(ended: str, revision: int, handed_over: bool) -> WorkState:
    """`ended` is the state of its assignment or its review."""
    if ended == Assignment.State.DONE:
        return "submitted"
    if ended == Review.State.APPROVED:
        return "approved"
    if handed_over:
        return "returned"
    return "started" if revision else "new"


def _work(entries: QuerySet[Entry]) -> dict[int, list[Work]]:
    found = defaultdict(list)
    handed = Exists(Handover.objects.filter(graph=OuterRef("pk")))
    handed_in = Handover.objects.filter(graph=OuterRef("pk")).exclude(kind=Handover.Kind.RETURNED)
    under = Subquery(handed_in.order_by("-pk").values("guidelines")[:1])
    graphs = standing(StoredGraph.objects.all(), by_file=True)
    graphs = graphs.annotate(handed_over=handed, under=under)
    shared = ("pk", "owner__username", "revision", "handed_over", "under")
    assigned = graphs.filter(assignment__item__in=entries.values("pk")).order_by("owner__username")
    rows = assigned.values_list(*shared, "assignment__item", "assignment__state", "based_on")
    for pk, person, revision, handed_over, version, item, ended, start in rows:
        state = work_state(ended, revision, handed_over)
        found[item].append(
            Work(pk, person, state, revision, blank=start is None, guidelines=version)
        )
    reviewed = graphs.filter(review__item__in=entries.values("pk")).order_by("review__round")
    rows = reviewed.values_list(*shared, "review__item", "review__state", "review__round")
    for pk, person, revision, handed_over, version, item, ended, number in rows:
        state = work_state(ended, revision, handed_over)
        found[item].append(Work(pk, person, state, revision, round=number, guidelines=version))
    return found


def statuses(entries: QuerySet[Entry]) -> list[DialogueStatus]:
    staged = {each.id: each.stage for each in stages(entries)}
    work = _work(entries)
    found = []
    described = entries.annotate(
        rounds=F("pool__campaign__rounds"),
        trained_on=F("start_graph__trained_on"),
        name=F("game__name"),
        dialogue_id=F("game__dialogue_id"),
    )
    columns = ("pk", "pool", "game", "name", "dialogue_id", "trained_on", "rounds")
    for entry in described.values_list(*columns, named=True):
        reviews = [each for each in work[entry.pk] if each.round]
        status = DialogueStatus(
            id=entry.pk,
            campaign=entry.pool,
            game=entry.game,
            name=entry.name,
            dialogue_id=entry.dialogue_id,
            trained_on=bool(entry.trained_on and work[entry.pk]),
            stage=staged.get(entry.pk, "annotating"),
            round=min(entry.rounds, 1 + sum(each.state == "approved" for each in reviews)),
            annotations=[each for each in work[entry.pk] if not each.round],
            reviews=reviews,
        )
        found.append(status)
    return found


def status_of(item: int) -> DialogueStatus:
    return statuses(Entry.objects.filter(pk=item))[0]


def awaits(status: DialogueStatus, reviewer: str) -> bool:
    latest = status.reviews[-1].person if status.reviews else ""
    return Staged(status.id, status.campaign, status.stage, latest).awaits(reviewer)


def tally_people(campaign: Campaign) -> list[tuple[str, Counter[str]]]:
    """For each annotator, how many graphs they have: in `all`, `blank`, and in each state."""
    work = Assignment.objects.filter(item__pool=campaign, item__offered=True)
    held = work.filter(slot__isnull=False).annotate(
        blank=Q(graph__based_on=None),
        edited=Q(graph__revision__gt=0),
        handed_over=Exists(Handover.objects.filter(graph=OuterRef("graph"))),
    )
    kinds = held.values_list("user__username", "state", "edited", "handed_over", "blank")
    people: dict[str, Counter[str]] = defaultdict(Counter)
    for person, ended, edited, handed_over, blank, count in kinds.annotate(Count("pk")):
        state = work_state(ended, edited, handed_over)
        people[person].update({"all": count, state: count, "blank": count if blank else 0})
    return sorted(people.items())


def count_stages(dialogues: Iterable[Staged]) -> dict[Stage, int]:
    counts: dict[Stage, int] = {"annotating": 0, "waiting": 0, "reviewing": 0, "finished": 0}
    for status in dialogues:
        counts[status.stage] += 1
    return counts
