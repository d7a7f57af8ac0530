"""Reading a campaign's record from the database."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Count, F, Min, QuerySet, Sum

from annotator.accounts.models import User
from annotator.discourse.models import Campaign, Entry, Handover, Revision
from evaluation.reports.discourse.labels import Labels
from evaluation.stats.campaign_record import (
    CampaignRecord,
    Design,
    DialogueRecord,
    SubmissionRecord,
    Work,
)

_NO_EDITS = (0, 0.0)


class Loaded(NamedTuple):
    record: CampaignRecord
    names: dict[str, str]  # by pseudonym


def _edits(revisions: QuerySet[Revision], by: str) -> dict[int, tuple[int, float]]:
    """How many, and their seconds. A parser's updates have no author, and are no edits."""
    rows = revisions.exclude(author=None).values_list(by).annotate(Count("pk"), Sum("seconds"))
    return {key: (edits, seconds) for key, edits, seconds in rows}


def _annotators(campaign: Campaign, first: Iterable[Handover]) -> dict[int, Work]:
    edits = _edits(Revision.objects.filter(graph__assignment__item__pool=campaign), "author")
    handovers = Handover.objects.filter(graph__assignment__item__pool=campaign)
    returns = handovers.filter(kind=Handover.Kind.RETURNED)
    returned = Counter(returns.values_list("graph__owner", flat=True))
    people = edits.keys() | {handover.author_id for handover in first}
    return {pk: Work(*edits.get(pk, _NO_EDITS), returned=returned[pk]) for pk in sorted(people)}


def _reviewers(campaign: Campaign) -> dict[int, Work]:
    edits = _edits(Revision.objects.filter(graph__review__item__pool=campaign), "author")
    handovers = Handover.objects.filter(item__pool=campaign).exclude(kind=Handover.Kind.SUBMITTED)
    decided = Counter(handovers.values_list("author", "kind"))
    return {
        pk: Work(*edits.get(pk, _NO_EDITS), decided[pk, "approved"], decided[pk, "returned"])
        for pk in sorted(edits.keys() | {pk for pk, _ in decided})
    }


def _dialogue(entry: Entry) -> DialogueRecord:
    game = entry.game
    start = entry.start_graph
    return DialogueRecord(
        name=game.dialogue_id,
        cluster=f"target {game.target}" if game.target else f"game {game}",
        trained_on=bool(start and start.trained_on),
        start=start.graph if start else None,
    )


def _design(campaign: Campaign) -> Design:
    own: dict[str, Any] = {"dialogues": campaign.items.count()}
    copied = (name for name in Design.__struct_fields__ if name not in own)
    return Design(**own, **{name: getattr(campaign, name) for name in copied})


def load_campaign(campaign: Campaign) -> Loaded:
    submitted = Handover.objects.filter(item__pool=campaign, kind=Handover.Kind.SUBMITTED)
    earliest = submitted.values("graph").annotate(first=Min("pk")).values("first")
    handovers = Handover.objects.filter(pk__in=earliest)
    # Read before all else, so that what is submitted meanwhile is left out whole.
    first = list(handovers.annotate(start=F("graph__based_on")).order_by("pk"))
    until_then = Revision.objects.filter(
        graph__handovers__in=handovers,
        number__lte=F("graph__handovers__revision"),
    )
    edits = _edits(until_then, "graph")
    entries = campaign.entries.filter(pk__in=submitted.values("item"))
    entries = entries.select_related("game__target", "start_graph")
    annotators = _annotators(campaign, first)
    reviewers = _reviewers(campaign)

    # Pseudonyms sort as the names do, because that order says who is the first of a pair.
    people = sorted(User.objects.filter(pk__in=[*annotators, *reviewers]), key=str)
    width = len(str(len(people)))
    pseudonyms = {user.pk: f"P{number:0{width}}" for number, user in enumerate(people, 1)}
    submissions = [
        SubmissionRecord(
            each.graph_id,
            each.item_id,
            pseudonyms[each.author_id],
            each.start is None,
            *edits.get(each.graph_id, _NO_EDITS),
            each.snapshot,
        )
        for each in first
    ]
    record = CampaignRecord(
        design=_design(campaign),
        demo=campaign.demo_id is not None,
        labels=dict(Labels(campaign.project)),
        dialogues={entry.pk: _dialogue(entry) for entry in entries},
        submissions=submissions,
        annotators={pseudonyms[pk]: work for pk, work in annotators.items()},
        reviewers={pseudonyms[pk]: work for pk, work in reviewers.items()},
    )
    return Loaded(record, {pseudonyms[user.pk]: str(user) for user in people})
