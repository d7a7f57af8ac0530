"""Making a campaign, and opening it."""

from collections.abc import Collection, Mapping
from random import Random
from typing import Annotated, Literal

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from msgspec import Meta, Struct

from annotator.accounts.models import Membership, Project, User
from annotator.accounts.projects import lock_project
from annotator.assignments.models import Assignment, Item, Pool
from annotator.assignments.slots import free_slot, lock_pool, take_slot
from annotator.corpus.models import Game
from annotator.corpus.selectors import search_games
from annotator.discourse.campaigns.dealing import deal
from annotator.discourse.graphs import Segmentation, imported_graph, starting_units
from annotator.discourse.history import graph_at
from annotator.discourse.models import Campaign, Entry, Prediction, StoredGraph, UploadedParser
from annotator.discourse.parser_choices import find_parser
from annotator.errors import ConflictError, UserError
from annotator.jobs.queueing import enqueue
from annotator.sdrt.graph import Graph

MOST_ROUNDS = 5
MOST_OVERLAP = 9  # a dispute is settled with the digit of an annotator
LARGEST_SEED = 2**31 - 1
_OPENED_AT_ONCE = 200  # assignments; with more, a job opens the campaign so that the request stays quick

Key = Annotated[str, Meta(min_length=1, max_length=64, pattern=r"^[^\x00]*$")]
Text = Annotated[str, Meta(max_length=200, pattern=r"^[^\x00]*$")]
Count = Annotated[int, Meta(ge=1, le=10**6)]


class CampaignPlan(Struct, forbid_unknown_fields=True):
    """`dialogues` names games or dialogue ids, and then takes the place of the split and the filters."""

    key: Key
    name: Text
    annotators: list[Text]
    dialogues: list[Text] = []
    split: Literal["all", "train", "val", "test", "none", "demo"] = "all"
    search: Text = ""
    shortest: Count | None = None
    longest: Count | None = None
    number: Count | None = None
    overlap: Annotated[int, Meta(ge=1, le=MOST_OVERLAP)] = 1
    start: Literal["blank", "parser", "import"] = "blank"
    parser: Text = ""
    blank_share: Annotated[float, Meta(ge=0, le=1)] = 0
    rounds: Annotated[int, Meta(ge=0, le=MOST_ROUNDS)] = 1
    seed: Annotated[int, Meta(ge=0, le=LARGEST_SEED)] = 1


def annotating_members(project: Project) -> dict[str, User]:
    members = project.members.select_related("user").order_by("user__username")
    return {member.user.username: member.user for member in members if member.annotates}


def _find_annotators(project: Project, names: Collection[str]) -> list[User]:
    people = annotating_members(project)
    if unknown := [name for name in names if name not in people]:
        raise UserError(f"{unknown[0]} is not an annotator, reviewer or manager of this project.")
    return [user for name, user in people.items() if name in names]


def _named_games(project: Project, names: Collection[str]) -> list[int]:
    rows = list(project.games.order_by("name").values_list("pk", "name", "dialogue_id", "demo"))
    wanted = set(names)
    chosen = [row for row in rows if wanted & {row[1], row[2]}]
    if unknown := sorted(wanted - {name for row in chosen for name in row[1:3]}):
        raise UserError(f"This project has no dialogue named {', '.join(unknown[:5])}.")
    if len({row[3] for row in chosen}) > 1:
        raise UserError("A campaign takes demo games or real ones, not both.")
    return [row[0] for row in chosen]


def _imported() -> Exists:
    return Exists(StoredGraph.objects.filter(game=OuterRef("pk"), source=StoredGraph.Source.IMPORT))


def choose_games(project: Project, plan: CampaignPlan, uploaded: UploadedParser | None = None) -> list[Game]:
    """In a seeded order, which depends on the games' names and not on when they were imported."""
    needed, what = _imported() if plan.start == "import" else None, "imported graph"
    if uploaded:
        needed, what = Exists(Prediction.objects.filter(game=OuterRef("pk"), parser=uploaded)), f"graph by {uploaded}"
    games: QuerySet[Game]
    if plan.dialogues:
        games = project.games.filter(pk__in=_named_games(project, plan.dialogues))
        if needed and (bare := games.filter(~needed).first()):
            raise UserError(f"{bare} has no {what} to start from.")
    else:
        games = search_games(project, q=plan.search, split=plan.split, shortest=plan.shortest, longest=plan.longest)
        games = games.filter(needed) if needed else games
    found = sorted(games, key=lambda game: game.name)
    having = f", these filters and any {what}" if needed else " and these filters"
    if not found:
        raise UserError(f"No dialogue has this split{having}.")
    if plan.number and plan.number > len(found):
        raise UserError(f"You asked for {plan.number:,} dialogues, and the choice holds {len(found):,}.")
    return Random(plan.seed).sample(found, plan.number or len(found))


def _needs_segmenter(campaign: Campaign) -> bool:
    return Game.objects.filter(~_imported(), pk__in=campaign.entries.values("game")).exists()


@transaction.atomic
def create_campaign(*, member: Membership, plan: CampaignPlan) -> Campaign:
    """It opens at once, or when its job has run. A repeated key gives the campaign that it first made."""
    project = member.project
    lock_project(project)
    if made := Campaign.objects.filter(project=project, key=plan.key).first():
        return made
    if not plan.name.strip():
        raise UserError("A campaign needs a name.")
    people = _find_annotators(project, plan.annotators)
    if len(people) < plan.overlap:
        raise UserError(f"An overlap of {plan.overlap} needs as many annotators, and you chose {len(people)}.")
    parser = find_parser(project, plan.parser) if plan.start == "parser" else None
    games = choose_games(project, plan, parser.uploaded if parser else None)
    campaign = Campaign.objects.create(
        project=project,
        demo_id=games[0].demo_id,
        kind=Pool.Kind.CAMPAIGN,
        name=plan.name.strip(),
        parser=parser.name if parser else "",
        blank_share=1 if plan.start == "blank" else plan.blank_share,
        **{name: getattr(plan, name) for name in ("key", "overlap", "seed", "start", "rounds")},
    )
    campaign.annotators.set(people)
    for position, game in enumerate(games):
        start = imported_graph(game) if plan.start == "import" else None
        Entry.objects.create(pool=campaign, position=position, game=game, start_graph=start)
    if parser or len(games) * plan.overlap > _OPENED_AT_ONCE or _needs_segmenter(campaign):
        title, route = f"Prepare {campaign}", ("campaign", campaign.pk)
        arguments = {"campaign": campaign.pk}
        campaign.job = enqueue("open_campaign", arguments, project=project, title=title, by=member.user, route=route)
        campaign.save(update_fields=["job"])
    else:
        open_campaign(campaign=campaign)
    return campaign


def _assign(item: Item, user: User, graph: Graph, based_on: StoredGraph | None, overlap: int) -> None:
    assignment = Assignment(item=item, user=user)
    take_slot(assignment, overlap)
    stored = StoredGraph(game_id=item.game_id, source=StoredGraph.Source.PERSON, owner=user, assignment=assignment)
    stored.graph, stored.based_on = graph, based_on
    stored.save()


@transaction.atomic
def open_campaign(
    *, campaign: Campaign, parsed: Mapping[int, StoredGraph] = {}, segmented: Mapping[int, Segmentation] = {}
) -> None:
    """Deal the dialogues and give everyone their graphs. By game, `parsed` has the parser's and `segmented` the units.

    A graph that started blank is based on no other, which is how reports tell the two conditions apart.
    """
    lock_project(campaign.project)  # an import must not re-anchor a starting graph while it is being copied
    lock_pool(campaign)
    if campaign.state != Pool.State.DRAFT:
        return
    people = sorted(campaign.annotators.all(), key=lambda user: user.username)
    entries = list(campaign.entries.select_related("game"))
    shape = {"dialogues": len(entries), "annotators": len(people), "overlap": campaign.overlap}
    for entry, hands in zip(entries, deal(**shape, blank_share=campaign.blank_share, seed=campaign.seed), strict=True):
        if parsed:
            entry.start_graph_id = parsed[entry.game_id].pk
            entry.save(update_fields=["start_graph"])
        if entry.start_graph:
            full = entry.start_graph.graph
        else:
            full = segmented[entry.game_id].graph(entry.game) if segmented else Graph(starting_units(entry.game))
        for hand in hands:
            start = (Graph(full.units), None) if hand.blank else (full, entry.start_graph)
            _assign(entry, people[hand.annotator], *start, campaign.overlap)
    campaign.state = Pool.State.OPEN
    campaign.save(update_fields=["state"])


@transaction.atomic
def discard_draft(*, campaign: Campaign) -> None:
    lock_pool(campaign)
    if campaign.state != Pool.State.DRAFT:
        raise ConflictError("This campaign has opened, so it can be closed but not deleted.")
    campaign.delete()


@transaction.atomic
def reassign(*, campaign: Campaign, source: str, target: str) -> int:
    """Hand one person's unfinished dialogues to another, who starts them afresh. Returns how many moved.

    What the first has ever submitted stays theirs, as do dialogues that the second already has.
    """
    lock_project(campaign.project)
    lock_pool(campaign)
    [user] = _find_annotators(campaign.project, [target])
    unfinished = Assignment.objects.filter(item__pool=campaign, user__username=source, state=Assignment.State.OPEN)
    movable = list(unfinished.filter(graph__handovers=None).exclude(item__assignments__user=user).order_by("pk"))
    if not movable:
        raise UserError(f"{source} has no unsubmitted dialogue that {target} has not already had.")
    for assignment in movable:
        free_slot(assignment, Assignment.State.SKIPPED)
        _assign(assignment.item, user, graph_at(assignment.graph, 0), assignment.graph.based_on, campaign.overlap)
    campaign.annotators.add(user)
    return len(movable)
