"""Where each dialogue of a campaign stands."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from django.db.models import Exists, F, OuterRef, QuerySet
from msgspec import Struct

from annotator.assignments.models import Assignment
from annotator.discourse.models import Entry, Handover, Review, StoredGraph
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


def _unfinished_state(stored: StoredGraph, handed_over: bool) -> WorkState:
    if handed_over:
        return "returned"
    return "started" if stored.revision else "new"


def _work(entries: QuerySet[Entry]) -> dict[int, list[Work]]:
    found = defaultdict(list)
    handed = Exists(Handover.objects.filter(graph=OuterRef("pk")))
    graphs = standing(StoredGraph.objects.defer("data")).select_related("owner")
    marked = graphs.annotate(handed_over=handed)
    assigned = marked.filter(assignment__item__in=entries.values("pk"))
    for stored in assigned.select_related("assignment").order_by("owner__username"):
        assert stored.assignment is not None
        submitted = stored.assignment.state == Assignment.State.DONE
        state = "submitted" if submitted else _unfinished_state(stored, stored.handed_over)
        blank = stored.based_on_id is None
        work = Work(stored.pk, str(stored.owner), state, stored.revision, blank=blank)
        found[stored.assignment.item_id].append(work)
    reviewed = marked.filter(review__item__in=entries.values("pk"))
    for stored in reviewed.select_related("review").order_by("review__round"):
        approved = stored.review.state == Review.State.APPROVED
        state = "approved" if approved else _unfinished_state(stored, stored.handed_over)
        work = Work(stored.pk, str(stored.owner), state, stored.revision, round=stored.review.round)
        found[stored.review.item_id].append(work)
    return found


def _stage(annotations: list[Work], reviews: list[Work], rounds: int) -> Stage:
    if not annotations or any(work.state != "submitted" for work in annotations):
        return "annotating"
    if reviews and reviews[-1].state != "approved":
        return "reviewing"
    return "finished" if len(reviews) == rounds else "waiting"


def statuses(entries: QuerySet[Entry]) -> list[DialogueStatus]:
    work = _work(entries)
    found = []
    described = entries.annotate(
        rounds=F("pool__campaign__rounds"), trained_on=F("start_graph__trained_on")
    )
    for entry in described.select_related("game"):
        annotations = [each for each in work[entry.pk] if not each.round]
        reviews = [each for each in work[entry.pk] if each.round]
        status = DialogueStatus(
            id=entry.pk,
            campaign=entry.pool_id,
            game=entry.game.pk,
            name=entry.game.name,
            dialogue_id=entry.game.dialogue_id,
            trained_on=bool(entry.trained_on),
            stage=_stage(annotations, reviews, entry.rounds),
            round=min(entry.rounds, 1 + sum(each.state == "approved" for each in reviews)),
            annotations=annotations,
            reviews=reviews,
        )
        found.append(status)
    return found


def status_of(item: int) -> DialogueStatus:
    return statuses(Entry.objects.filter(pk=item))[0]


def awaits(status: DialogueStatus, reviewer: str) -> bool:
    """Whether this reviewer has something to do here."""
    if status.stage == "reviewing":
        return status.reviews[-1].person == reviewer
    return status.stage == "waiting"


def count_stages(dialogues: Iterable[DialogueStatus]) -> dict[Stage, int]:
    counts: dict[Stage, int] = {"annotating": 0, "waiting": 0, "reviewing": 0, "finished": 0}
    for status in dialogues:
        counts[status.stage] += 1
    return counts
