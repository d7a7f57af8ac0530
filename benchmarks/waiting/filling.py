"""Runs inside an installation that has its corpus: adds simulated members and their work."""

import json
from collections import defaultdict
from pathlib import Path
from random import Random

from django.db import transaction
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.accounts.models import Membership, Project, Role
from annotator.accounts.projects import first_project
from annotator.assignments.models import Assignment
from annotator.assignments.slots import pool_transaction
from annotator.discourse.campaigns.plans import CampaignPlan
from annotator.discourse.campaigns.setup import create_campaign
from annotator.discourse.editing import copy_graph
from annotator.discourse.graphs import append_revision
from annotator.discourse.models import Campaign, Handover, StoredGraph
from annotator.discourse.tasks import run_open_campaign
from annotator.formats.corpora import MDC
from annotator.progress import silent
from annotator.rubrics.rubric import default_rubric
from annotator.sdrt.graph import Graph
from benchmarks.simulation import judge, true_answers
from benchmarks.speed.seeding import cookies_of, new_member
from benchmarks.waiting.people import ANNOTATORS, EVALUATORS
from evaluation.play.rooms import begin_match, create_room
from evaluation.protocol.rooms import ROLES, Entrant, RoomDesign
from evaluation.studies.models import Judgment, Sheet, Shown, Study
from evaluation.studies.opening import open_study
from evaluation.studies.participants import participant_of
from evaluation.studies.study_files import load_study

SLIPS = 0.1  # the share of links that an annotator leaves out, and again that they relabel


def _open(project: Project, file: str) -> Study:
    study = load_study(project=project, data=Path(file).read_bytes(), name=file, by=None)
    open_study(study=study)
    return study


@transaction.atomic
def _judge_all(study: Study, evaluators: list[Membership], rng: Random) -> None:
    """It writes in bulk what serving and submitting would."""
    rubric = default_rubric()
    orders = defaultdict(list)
    for item, text in Shown.objects.filter(scenario__item__pool=study).values_list("scenario", "pk"):
        orders[item].append(text)
    truths = {item: [true_answers(rubric, 0.6, rng) for _ in texts] for item, texts in orders.items()}
    dealt = defaultdict(list)
    for item in orders:
        for slot, member in enumerate(rng.sample(evaluators, study.overlap)):
            dealt[member].append(Assignment(item_id=item, user=member.user, slot=slot, state=Assignment.State.DONE))
    for member, assignments in dealt.items():
        participant = participant_of(study, member.user)
        sheets = Sheet.objects.bulk_create(
            Sheet(assignment=each, participant=participant, number=number, order=orders[each.item_id], revision=1)
            for number, each in enumerate(Assignment.objects.bulk_create(assignments), 1)
        )
        answers = [judge(rubric, truths[each.assignment.item_id], rng) for each in sheets]
        Judgment.objects.bulk_create(
            Judgment(sheet=sheet, revision=1, key="k", answers=given, seconds=30, unblinded=False)
            for sheet, given in zip(sheets, answers, strict=True)
        )
    study.items.update(taken=study.overlap, full=True)


def _with_slips(graph: Graph, rng: Random) -> Graph:
    types = [link.type for link in graph.links]
    links = {}
    for link in graph.links:
        chance = rng.random()
        made = replace(link, type=rng.choice(types), origin="changed") if chance > 1 - SLIPS else link
        if chance > SLIPS:
            links[made.key] = made
    return replace(graph, links=tuple(links.values()))


@transaction.atomic
def _submit_all(campaign: Campaign, rng: Random) -> None:
    for pk in list(StoredGraph.objects.filter(assignment__item__pool=campaign).values_list("pk", flat=True)):
        stored = StoredGraph.objects.select_related("assignment", "owner").get(pk=pk)
        assert stored.assignment
        assert stored.owner
        graph = _with_slips(stored.graph, rng)
        append_revision(stored, graph, key="k", author=stored.owner, summary="Simulated", seconds=600)
        said = {"kind": Handover.Kind.SUBMITTED, "key": "k", "revision": stored.revision, "data": stored.data}
        stored.handovers.create(item_id=stored.assignment.item_id, author=stored.owner, **said)
    Assignment.objects.filter(item__pool=campaign).update(state=Assignment.State.DONE)


def fill(scale: int, judged_file: str, live_file: str) -> None:
    project = first_project()
    rng = Random(scale)
    manager = new_member(project, Role.MANAGER)
    with transaction.atomic():
        evaluators = [new_member(project, Role.EVALUATOR) for _ in range(50 * scale)]
        annotators = [new_member(project, Role.ANNOTATOR) for _ in range(5 * scale)]
    judged = _open(project, judged_file)
    _judge_all(judged, evaluators, rng)
    names = [each.user.username for each in annotators]
    plan = CampaignPlan("k", "Annotated", names, number=400 * scale, overlap=2, start="import")
    campaign = create_campaign(member=manager, plan=plan)
    run_open_campaign.run(project, silent, campaign=campaign.pk)
    _submit_all(campaign, rng)
    live = _open(project, live_file)
    made = {"manager": manager.pk, "judged": judged.pk, "live": live.pk, "campaign": campaign.pk}
    print(json.dumps(made | {"project": project.slug, "annotators": names}))


def sign_in(manager: int, live: int) -> None:
    """The manager, and the people who work meanwhile."""
    project = first_project()
    original = StoredGraph.objects.filter(source=StoredGraph.Source.IMPORT).earliest("pk")
    annotators = [new_member(project, Role.MANAGER) for _ in range(ANNOTATORS)]
    graphs = [copy_graph(member=each, original=original) for each in annotators]
    signed_in = {
        "manager": cookies_of(project.members.get(pk=manager)),
        "home_url": url("home", project),
        "next_url": url("api-next", project, live),
        "evaluators": [cookies_of(new_member(project, Role.EVALUATOR)) for _ in range(EVALUATORS)],
        "annotators": [cookies_of(each) for each in annotators],
        "graph_urls": [url("api-graph", project, each.pk) for each in graphs],
    }
    print(json.dumps(signed_in))


def begin_games(number: int, architect: str = "") -> None:
    """Each has people of its own. A system that is named is every game's Architect, and is not held back."""
    project = first_project()
    source = project.corpora.get(key=MDC.key)
    design = RoomDesign(architects=(Entrant(architect),) if architect else (), split="all", reply_seconds=0)
    room = create_room(project=project, name="Games", source=source, design=design)
    games = []
    for goal in room.goals.order_by("position")[:number]:
        members = {role: new_member(project, Role.EVALUATOR) for role in ROLES if not design.entrants(role)}
        with pool_transaction(room):
            players = {
                role: room.visitors.create(user=member.user, number=room.visitors.count() + 1)
                for role, member in members.items()
            }
            match = begin_match(room=room, goal=goal, players={"architect": architect, **players})
        cookies = {str(role): cookies_of(member) for role, member in members.items()}
        games.append({"url": url("api-match", project, match.pk), "began": match.began.timestamp(), **cookies})
    print(json.dumps(games))
