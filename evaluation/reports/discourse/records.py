"""Reading a campaign's record from the database."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import Count, F, Min, Q, QuerySet, Sum

from annotator.accounts.models import User
from annotator.corpus.fitting import Fit
from annotator.corpus.models import Game
from annotator.discourse.campaigns.starts import without_sides
from annotator.discourse.models import Campaign, Handover, Revision, StoredGraph
from annotator.discourse.reading import texts_of
from annotator.formats.corpora import MDC
from annotator.rubrics.scheme import Scheme
from annotator.sdrt.graph import Graph
from evaluation.reports.discourse.decoding import read_graph
from evaluation.reports.discourse.gold_records import gold_people, load_gold
from evaluation.reports.discourse.labels import Labels
from evaluation.reports.discourse.offers import LabelSource, events_of, offered_labels
from evaluation.stats.campaign_record import (
    OF_TARGET,
    CampaignRecord,
    CorpusFacts,
    Design,
    DialogueFacts,
    Offer,
    SubmissionFacts,
    TrainingFacts,
    Work,
)

_NO_EDITS = (0, 0.0)


class StoredRecord(CampaignRecord, frozen=True, kw_only=True):
    """A record whose graphs stay in the database."""

    # By dialogue, for those that have one. In a second pass they are ids of handovers.
    start_graphs: dict[int, int]
    handovers: dict[int, int]  # by the graph that was submitted
    label_sources: dict[int, LabelSource]  # by dialogue, for those that have one

    def starts(self, dialogues: Sequence[int]) -> Iterator[Graph | None]:
        ids = [self.start_graphs[each] for each in dialogues if each in self.start_graphs]
        is_second = self.design.start == "campaign"
        graphs = map(read_graph, texts_of(Handover if is_second else StoredGraph, ids))
        # Those of an earlier review name the people who drew each link, and a record has no names.
        graphs = map(without_sides, graphs) if is_second else graphs
        return (next(graphs) if each in self.start_graphs else None for each in dialogues)

    def is_start(self, dialogue: int, key: str) -> bool:
        start = self.start_graphs.get(dialogue)
        return self.design.start != "campaign" and key.startswith(f"graph {start} ")

    def offers(self, dialogues: Sequence[int]) -> Iterator[Offer | None]:
        scheme = self.design.asks
        found = [self.label_sources.get(each) for each in dialogues]
        sources = map(read_graph, texts_of(StoredGraph, [each.graph for each in found if each]))
        games = events_of([each.version for each in found if each and scheme.speaker])
        has_earlier = self.design.start == "campaign" and scheme.asked
        earlier = self.starts(dialogues) if has_earlier else (None for _ in dialogues)
        for source, approved in zip(found, earlier, strict=True):
            if source:
                graph = offered_labels(scheme, approved, next(sources), next(games, []))
                yield Offer(graph, source.trained_on)
            elif approved:
                yield Offer(offered_labels(scheme, approved, None, []), trained_on=False)
            else:
                yield None

    def graphs(self, submissions: Sequence[SubmissionFacts]) -> Iterator[Graph]:
        ids = [self.handovers[each.id] for each in submissions]
        return map(read_graph, texts_of(Handover, ids))


class Loaded(NamedTuple):
    record: StoredRecord
    names: dict[str, str]  # by pseudonym


def _edits(revisions: QuerySet[Revision], by: str) -> dict[int, tuple[int, float]]:
    """How many, and their seconds. A parser's updates have no author, and are no edits."""
    rows = revisions.exclude(author=None).values_list(by).annotate(Count("pk"), Sum("seconds"))
    return {key: (edits, seconds) for key, edits, seconds in rows}


def _work(campaign: Campaign, item: str) -> Q:
    """Without the training and check dialogues, which are only scored against gold."""
    return Q(**{f"{item}__pool": campaign, f"{item}__offered": True})


def _annotators(campaign: Campaign, submitters: Iterable[int]) -> dict[int, Work]:
    assigned = _work(campaign, "graph__assignment__item")
    edits = _edits(Revision.objects.filter(assigned), "author")
    handovers = Handover.objects.filter(assigned)
    returns = handovers.filter(kind=Handover.Kind.RETURNED)
    returned = Counter(returns.values_list("graph__owner", flat=True))
    people = edits.keys() | set(submitters)
    return {pk: Work(*edits.get(pk, _NO_EDITS), returned=returned[pk]) for pk in sorted(people)}


def _reviewers(campaign: Campaign) -> dict[int, Work]:
    edits = _edits(Revision.objects.filter(_work(campaign, "graph__review__item")), "author")
    handovers = Handover.objects.filter(_work(campaign, "item"))
    handovers = handovers.exclude(kind=Handover.Kind.SUBMITTED)
    decided = Counter(handovers.values_list("author", "kind"))
    return {
        pk: Work(*edits.get(pk, _NO_EDITS), decided[pk, "approved"], decided[pk, "returned"])
        for pk in sorted(edits.keys() | {pk for pk, _ in decided})
    }


def _dialogues(
    campaign: Campaign, ids: set[int]
) -> tuple[dict[int, DialogueFacts], dict[int, int]]:
    """With the ids of their starting graphs."""
    dialogues = {}
    starts = {}
    of_game = ("game__dialogue_id", "game__name", "game__target__name")
    rows = campaign.entries.values_list("pk", *of_game, "start_graph", "start_graph__trained_on")
    for pk, name, game, target, start, trained_on in rows:
        if campaign.start == Campaign.Start.BLANK:  # then it can only be the source of labels
            start = trained_on = None
        if pk in ids:
            cluster = f"game {game}" if target is None else OF_TARGET + target
            dialogues[pk] = DialogueFacts(name, cluster, bool(trained_on))
            if start:
                starts[pk] = start
    if campaign.start == Campaign.Start.CAMPAIGN:
        approvals = _approvals(campaign)
        starts = {pk: approvals[start] for pk, start in starts.items() if start in approvals}
    return dialogues, starts


def _approvals(campaign: Campaign) -> dict[int, int]:
    """For each graph that a second pass starts from, its handover then. It may change later."""
    theirs = Handover.objects.filter(graph__in=campaign.entries.values("start_graph"))
    rows = theirs.exclude(kind=Handover.Kind.RETURNED).order_by("pk")
    found: dict[int, int] = {}
    for graph, pk, created in rows.values_list("graph", "pk", "created"):
        if graph not in found or created <= campaign.created:
            found[graph] = pk
    return found


def _label_sources(campaign: Campaign, ids: Collection[int]) -> dict[int, LabelSource]:
    if not campaign.scheme.asked:
        return {}
    entries = campaign.entries.exclude(label_graph=None)
    rows = entries.values_list("pk", "label_graph", "label_graph__trained_on", "game__current")
    return {row[0]: LabelSource(*row[1:]) for row in rows if row[0] in ids}


def _corpora(campaign: Campaign) -> list[CorpusFacts]:
    corpora = Fit(Game.objects.real().filter(pk__in=campaign.entries.values("game"))).corpora
    if all(each.key == MDC.key for each in corpora):
        return []
    return [CorpusFacts(each.name, each.roles) for each in corpora]


def training_facts(campaign: Campaign) -> TrainingFacts | None:
    plan = campaign.training
    if not plan.round and not plan.mixed_in:
        return None
    trainees = list(campaign.trainees.all())
    passed = [each for each in trainees if each.state == each.State.PASSED]
    return TrainingFacts(
        dialogues=plan.round,
        pass_mark=plan.pass_mark,
        passed=len(passed),
        retried=sum(len(each.scores) > 1 for each in passed),
        admitted=sum(each.state == each.State.ADMITTED for each in trainees),
        checks=plan.mixed_in,
    )


def _design(campaign: Campaign) -> Design:
    own: dict[str, Any] = {"dialogues": campaign.entries.count(), "corpora": _corpora(campaign)}
    own["scheme"] = None if campaign.scheme == Scheme() else campaign.scheme
    own["follows"] = campaign.follows.name if campaign.follows else ""
    own["training"] = training_facts(campaign)
    copied = (name for name in Design.__struct_fields__ if name not in own)
    return Design(**own, **{name: getattr(campaign, name) for name in copied})


def load_campaign(campaign: Campaign) -> Loaded:
    submitted = Handover.objects.filter(_work(campaign, "item"), kind=Handover.Kind.SUBMITTED)
    earliest = submitted.values("graph").annotate(first=Min("pk")).values("first")
    handovers = Handover.objects.filter(pk__in=earliest)
    # Read before all else, so that what is submitted meanwhile is left out whole.
    marked = handovers.annotate(start=F("graph__based_on")).order_by("pk")
    rows: Iterable[Any] = marked.values_list("pk", "graph", "item", "author", "start", named=True)
    first = list(rows)
    until_then = Revision.objects.filter(
        graph__handovers__in=handovers,
        number__lte=F("graph__handovers__revision"),
    )
    edits = _edits(until_then, "graph")
    dialogues, start_graphs = _dialogues(campaign, {each.item for each in first})
    annotators = _annotators(campaign, (each.author for each in first))
    reviewers = _reviewers(campaign)

    # Pseudonyms sort as the names do, because that order says who is the first of a pair.
    everyone = [*annotators, *reviewers, *gold_people(campaign)]
    people = sorted(User.objects.filter(pk__in=everyone), key=str)
    width = len(str(len(people)))
    pseudonyms = {user.pk: f"P{number:0{width}}" for number, user in enumerate(people, 1)}
    submissions = [
        SubmissionFacts(
            each.graph,
            each.item,
            pseudonyms[each.author],
            each.start is None,
            *edits.get(each.graph, _NO_EDITS),
        )
        for each in first
    ]
    record = StoredRecord(
        design=_design(campaign),
        demo=campaign.demo_id is not None,
        labels=dict(Labels(campaign.project)),
        dialogues=dialogues,
        submissions=submissions,
        annotators={pseudonyms[pk]: work for pk, work in annotators.items()},
        reviewers={pseudonyms[pk]: work for pk, work in reviewers.items()},
        gold=load_gold(campaign, {each.graph for each in first}, pseudonyms),
        start_graphs=start_graphs,
        handovers={each.graph: each.pk for each in first},
        label_sources=_label_sources(campaign, dialogues),
    )
    return Loaded(record, {pseudonyms[user.pk]: str(user) for user in people})
