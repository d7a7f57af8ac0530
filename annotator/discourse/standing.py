"""Which stored graphs count. Every export, table, search and training set goes by this."""

from django.db.models import Case, F, IntegerField, Q, QuerySet, When

from annotator.assignments.models import Assignment
from annotator.discourse.models import Campaign, Review, StoredGraph

_SET_ASIDE = Q(review__state=Review.State.SUPERSEDED)
_HANDED_ON = Q(assignment__isnull=False, assignment__slot__isnull=True)
_APPROVED = Q(review__state=Review.State.APPROVED)
_SUBMITTED = Q(assignment__state=Assignment.State.DONE)
_UNAPPROVED = Q(review__state=Review.State.OPEN)
_UNSUBMITTED = Q(assignment__state=Assignment.State.OPEN)


def standing(graphs: QuerySet[StoredGraph]) -> QuerySet[StoredGraph]:
    """Without reviews that a return or a takeover set aside, and drafts that were handed on."""
    return graphs.exclude(pk__in=StoredGraph.objects.filter(_SET_ASIDE | _HANDED_ON).values("pk"))


def unfinished(graphs: QuerySet[StoredGraph]) -> QuerySet[StoredGraph]:
    """Those that someone in a campaign has yet to submit or approve."""
    return graphs.filter(_UNAPPROVED | _UNSUBMITTED)


def final_graphs(campaign: Campaign) -> QuerySet[StoredGraph]:
    """Those approved in the last round. A campaign with no review ends with the submitted ones."""
    if campaign.rounds:
        last_round = Q(review__item__pool=campaign, review__round=campaign.rounds)
        return StoredGraph.objects.filter(_APPROVED, last_round)
    return StoredGraph.objects.filter(_SUBMITTED, assignment__item__pool=campaign)


def most_finished_first(graphs: QuerySet[StoredGraph]) -> QuerySet[StoredGraph]:
    """Approved reviews by the rounds that they have left. Drafts and copies come last."""
    rounds_left = F("review__item__pool__campaign__rounds") - F("review__round")
    left = Case(
        When(_APPROVED, then=rounds_left),
        When(_SUBMITTED | Q(owner=None), then=0),
        output_field=IntegerField(),
    )
    return graphs.order_by(left.asc(nulls_last=True), "pk")
