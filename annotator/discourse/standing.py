"""Which stored graphs count. Every export, table, search and training set goes by this."""

from collections.abc import Collection

from django.db.models import Case, F, IntegerField, OuterRef, Q, QuerySet, Subquery, When

from annotator.assignments.models import Assignment, Pool
from annotator.discourse.models import Campaign, Repeat, Review, StoredGraph

_IMPORTED = Q(source=StoredGraph.Source.IMPORT)
_HELD = Q(assignment=None) | Q(assignment__slot__isnull=False)
_NOT_GOLD = Q(assignment=None) | Q(assignment__item__offered=True)
_APPROVED = Q(review__state=Review.State.APPROVED)
_SUBMITTED = Q(assignment__state=Assignment.State.DONE)
_UNAPPROVED = Q(review__state=Review.State.OPEN)
_UNSUBMITTED = Q(assignment__state=Assignment.State.OPEN)


def imported_in_order(graphs: QuerySet[StoredGraph]) -> QuerySet[StoredGraph]:
    """The imported ones among them. Of a game's, the one that counts comes first."""
    return graphs.filter(_IMPORTED).order_by("-precedence", "-pk")


def counting_import(game: str = "pk") -> Subquery:
    """The id of the imported graph that counts, for the game in this column of the outer query."""
    of_game = StoredGraph.objects.filter(game=OuterRef(game))
    return Subquery(imported_in_order(of_game).values("pk")[:1])


def dealt(graphs: QuerySet[StoredGraph]) -> QuerySet[StoredGraph]:
    """Without those of a campaign that has yet to open, which nobody may see or count."""
    return graphs.exclude(assignment__item__pool__state=Pool.State.DRAFT)


def held(graphs: QuerySet[StoredGraph]) -> QuerySet[StoredGraph]:
    """Those in an annotator's hands, whatever their purpose."""
    return dealt(graphs).filter(assignment__slot__isnull=False)


def standing(graphs: QuerySet[StoredGraph], *, by_file: bool = False) -> QuerySet[StoredGraph]:
    """Without reviews that were set aside, drafts that were handed on, and training and checks.

    A game has one imported graph in it. Whoever asks for graphs `by_file` gets the others too.
    """
    set_aside = Review.objects.filter(state=Review.State.SUPERSEDED).values("graph")
    graphs = dealt(graphs).filter(_HELD, _NOT_GOLD).exclude(pk__in=set_aside)
    return graphs if by_file else graphs.filter(~_IMPORTED | Q(pk=counting_import("game")))


def labelled(labels: Collection[str]) -> Q:
    """Graphs that these files held, or that these parsers made."""
    return Q(label__in=labels) | Q(pk__in=Repeat.objects.filter(label__in=labels).values("graph"))


def unfinished(graphs: QuerySet[StoredGraph]) -> QuerySet[StoredGraph]:
    """Those that someone in a campaign has yet to submit or approve."""
    return graphs.filter(_UNAPPROVED | _UNSUBMITTED)


def final_graphs(campaign: Campaign) -> QuerySet[StoredGraph]:
    """Those approved in the last round. A campaign with no review ends with the submitted ones."""
    if campaign.rounds:
        last_round = Q(review__item__pool=campaign, review__round=campaign.rounds)
        return StoredGraph.objects.filter(_APPROVED, last_round)
    return StoredGraph.objects.filter(_SUBMITTED, _NOT_GOLD, assignment__item__pool=campaign)


def approved_in(campaigns: QuerySet[Campaign]) -> QuerySet[StoredGraph]:
    """The final graphs of all those that have a review."""
    last_round = Q(review__round=F("review__item__pool__campaign__rounds"))
    return StoredGraph.objects.filter(_APPROVED, last_round, review__item__pool__in=campaigns)


def most_finished_first(graphs: QuerySet[StoredGraph]) -> QuerySet[StoredGraph]:
    """Approved reviews by the rounds that they have left. Drafts and copies come last."""
    rounds_left = F("review__item__pool__campaign__rounds") - F("review__round")
    left = Case(
        When(_APPROVED, then=rounds_left),
        When(_SUBMITTED | Q(owner=None), then=0),
        output_field=IntegerField(),
    )
    return graphs.order_by(left.asc(nulls_last=True), "pk")
