"""Choosing a new campaign's gold dialogues, and placing them among its own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from math import ceil
from random import Random
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from annotator.accounts.models import Membership, Project
from annotator.corpus.models import Game
from annotator.corpus.selectors import search_games
from annotator.discourse.campaigns.plans import CampaignPlan, choose_games
from annotator.discourse.familiarity import saw
from annotator.discourse.guidelines.versions import check_text, first_version
from annotator.discourse.models import Campaign, Gold, StoredGraph, Trainee
from annotator.discourse.parser_choices import ParserChoice
from annotator.discourse.training.sources import Source, gold_sources
from annotator.errors import UserError
from annotator.predictors import MODELS
from annotator.rubrics.label_faults import fitting_labels
from annotator.sdrt.graph import Graph, Group, Label, Link
from annotator.wording import counted

_SPARE_ROUNDS = 2  # for further tries, where there is gold enough
_FEWEST_ANSWERS = 5
_READ_AHEAD = 20  # gold graphs, to find those that are not thin without reading a whole corpus


class Layout(NamedTuple):
    games: list[int]  # of the entries, in order
    golds: list[Gold]  # not yet saved


def _bare(graph: Graph) -> Graph:
    """With no word of who drew what."""
    return Graph(
        graph.units,
        tuple(Link(*link.key, "imported") for link in graph.links),
        tuple(Group(group.id, group.members) for group in graph.groups),
        tuple(Label(*each.key[:3], "imported", each.words, each.blocks) for each in graph.labels),
    )


def _copy(source: Source, plan: CampaignPlan) -> Gold | None:
    """None if the dialogue has nothing to be scored on."""
    stored = StoredGraph.objects.select_related("game__current").get(pk=source.graph)
    graph = source.scored.part(_bare(stored.graph))
    labels = fitting_labels(plan.scheme, graph, stored.game.version.events)
    if not graph.links and not labels:
        return None
    return Gold(
        game_id=source.game,
        origin=source.origin[:300],
        scored_data=msgspec.to_builtins(source.scored),
        data=msgspec.json.encode(replace(graph, labels=tuple(labels))).decode(),
    )


def _is_thin(gold: Gold) -> bool:
    """A Builder who only says “Mission has started.” tests nobody's dialogue acts."""
    graph = gold.graph
    return any(0 < len(each) < _FEWEST_ANSWERS for each in (graph.links, graph.labels))


def _makers(project: Project) -> dict[int, set[tuple[int, str]]]:
    """By game, the ids and names of those who have worked on a graph of it."""
    found = defaultdict(set)
    graphs = StoredGraph.objects.filter(game__project=project, owner__isnull=False)
    worked = graphs.filter(revision__gt=0) | graphs.filter(handovers__isnull=False)
    for game, pk, name in worked.values_list("game", "owner", "owner__username").distinct():
        found[game].add((pk, name))
    return found


class _Choice:
    def __init__(
        self, project: Project, plan: CampaignPlan, work: Sequence[int], parser: ParserChoice | None
    ) -> None:
        self._project = project
        self._plan = plan
        self._work = work
        self._parser = parser
        campaigns = Campaign.objects.filter(project=project)
        self._followed = campaigns.filter(pk=plan.follows).first() if plan.follows else None
        self._sources = gold_sources(project, plan)

    def _startable(self, **changes: object) -> list[int]:
        uploaded = self._parser.uploaded if self._parser else None
        plan = replace(self._plan, number=None, **changes)
        return choose_games(self._project, plan, uploaded, self._followed)

    def _named(self) -> Iterator[Gold]:
        names = dict.fromkeys(self._plan.training.dialogues)
        games = {game: name for name in names for game in self._startable(dialogues=[name])}
        kinds = Game.objects.filter(pk__in=[*games, self._work[0]]).values("demo").distinct()
        if len(kinds) > 1:
            raise UserError("A campaign takes demo games or real ones, not both.")
        for game, name in games.items():
            if not (gold := game in self._sources and _copy(self._sources[game], self._plan)):
                raise UserError(f"{name} has no gold graph. {_WHAT_IS_GOLD}")
            yield gold

    def _drawn(self) -> Iterator[Gold]:
        """Best are those that resemble the work, and that no annotator or model has seen."""
        plan = self._plan
        own = set(self._work)
        games = self._project.games.select_related("corpus").in_bulk([*self._sources, *own])
        corpora = {games[pk].corpus_id for pk in own}
        split = "demo" if games[self._work[0]].demo_id else "all"
        alike = own if plan.dialogues else set(self._startable())
        found = list(own)
        with suppress(UserError):
            found = self._startable(
                dialogues=[], split=split, search="", shortest=None, longest=None
            )
        found = [pk for pk in found if pk in self._sources and games[pk].corpus_id in corpora]
        if plan.dialogues or plan.number:  # the manager has said just what is to be annotated
            found = [pk for pk in found if pk not in own]
        names = [self._parser.name if self._parser else "", plan.tagger]
        models = [MODELS.in_use(self._project.pk, name) for name in names if name in MODELS.entries]
        makers = _makers(self._project)

        # A check that is much longer or shorter than the work would stand out in a list.
        fitting = search_games(self._project, shortest=plan.shortest, longest=plan.longest)
        as_long = set(fitting.values_list("pk", flat=True))

        def rank(pk: int) -> tuple[int, ...]:
            known = any(name in plan.annotators for _, name in makers[pk])
            learned = any(saw(model, games[pk]) for model in models)
            breadth = self._sources[pk].breadth
            return pk in own, -breadth, known, pk not in as_long, learned, pk not in alike

        for _, equals in groupby(sorted(found, key=rank), rank):
            golds = filter(None, (_copy(self._sources[pk], plan) for pk in equals))
            while some := list(islice(golds, _READ_AHEAD)):
                yield from sorted(some, key=_is_thin)

    def golds(self) -> Iterator[Gold]:
        return iter(list(self._named())) if self._plan.training.dialogues else self._drawn()


_WHAT_IS_GOLD = (
    "Gold is an imported or approved graph that answers what this campaign asks, "
    "and that its annotators do not start from."
)


def _choose(plan: CampaignPlan, work: Sequence[int], offered: Iterator[Gold]) -> list[Gold]:
    training = plan.training
    needed = training.round + training.mixed_in
    golds = list(islice(offered, needed))
    if len(golds) < needed:
        found = f"{len(golds)} could be found in its corpus, beside its own"
        if training.dialogues:
            found = f"you named {len(golds)}"
        needs = f"Training and checks need {counted(needed, 'gold dialogue')}"
        raise UserError(f"{needs}, and {found}. {_WHAT_IS_GOLD}")
    for gold in golds[: training.round]:
        gold.round = 1
    own = set(work)
    for number in range(2, 2 + _SPARE_ROUNDS if training.pass_mark else 0):
        spare = list(islice(offered, training.round))
        takes_work = not training.dialogues and any(each.game_id in own for each in spare)
        if len(spare) < training.round or takes_work:
            break
        for gold in spare:
            gold.round = number
        golds += spare
    return golds


def lay_out(
    project: Project, plan: CampaignPlan, games: list[int], parser: ParserChoice | None
) -> Layout:
    """Training comes first, and the checks fall anywhere.

    A check has an entry for each team of the campaign's overlap, as work has. One entry for
    everybody would leave a wider gap between the ids of an annotator's graphs.
    """
    training = plan.training
    if training.pass_mark and not training.round:
        raise UserError("A pass mark needs a training round.")
    if not training.round and not training.mixed_in:
        if training.dialogues:
            raise UserError("Say how many of the gold dialogues are for training or mixed in.")
        return Layout(games, [])
    golds = _choose(plan, games, _Choice(project, plan, games, parser).golds())
    taken = {gold.game_id for gold in golds}
    if not (work := [game for game in games if game not in taken]):
        raise UserError("The gold dialogues would leave the campaign none of its own.")
    random = Random(f"checks {plan.seed}")
    teams = ceil(len(set(plan.annotators)) / plan.overlap)
    for game in [gold.game_id for gold in golds if gold.round is None] * teams:
        work.insert(random.randint(0, len(work)), game)
    return Layout([*(gold.game_id for gold in golds if gold.round), *work], golds)


def begin(member: Membership, campaign: Campaign, plan: CampaignPlan, layout: Layout) -> None:
    """In the transaction that makes the campaign, before it has entries."""
    check_text(member, plan.guidelines)
    first_version(member, campaign, plan.guidelines)
    if not layout.golds:
        return
    makers = _makers(member.project)
    for gold in layout.golds:
        gold.campaign = campaign
        gold.save()
        gold.makers.add(*(pk for pk, _ in makers[gold.game_id]))
    if plan.training.round:
        people = campaign.annotators.all()
        Trainee.objects.bulk_create(Trainee(campaign=campaign, user=user) for user in people)
