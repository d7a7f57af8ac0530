"""The demo: model-written games, each parsed, an open study of each role, and an open room."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from msgspec.structs import replace

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Project, Role
from annotator.accounts.projects import first_project, lock_project
from annotator.assignments.models import Pool
from annotator.corpus.games import add_version, build_corpus
from annotator.corpus.models import DEMO_KEY, Demo, Game, GameVersion
from annotator.demo_games import demo_games
from annotator.discourse.models import StoredGraph
from annotator.discourse.parsing import parse_games
from annotator.errors import ConflictError
from annotator.formats.corpora import MDC
from annotator.library.sorting import free_name
from annotator.world.blocks import to_blocks
from evaluation.play.models import Match
from evaluation.play.rooms import create_room
from evaluation.protocol.design import ScenarioEntry, StudyFile
from evaluation.protocol.game_questions import USUAL_QUESTIONS
from evaluation.protocol.presets import builder_demo, study_of_2019
from evaluation.protocol.rooms import MAX_REPEATS, Entrant, RoomDesign
from evaluation.studies.contents import create_study
from evaluation.studies.drawing import available_turns, draw
from evaluation.studies.generating import fill_study
from evaluation.studies.opening import open_study
from parser_worker.registry import DEFAULT_PARSER

# The game screen teaches its own controls, so that a newcomer builds at once.
_ROOM = RoomDesign(
    architects=(Entrant("grounded"),),
    split="demo",
    repeats=MAX_REPEATS,
    small_first=True,
    reply_seconds=0.5,
    warm_up=False,
    questions=USUAL_QUESTIONS["architect"],
)


def _run(project: Project, file: StudyFile, games: list[Game]) -> None:
    role = file.design.role
    names = {game.name for game in games}
    turns = [turn for turn in available_turns(project, "demo", role=role).all if turn.game in names]
    drawn = draw(project, file.design.sampling, file.seed, turns)
    entries = tuple(ScenarioEntry.of(role, turn.game, turn.utterance, {}) for turn in drawn)
    study = create_study(project=project, file=replace(file, scenarios=entries))
    for system in study.design.systems:
        if system.source == "generator":
            fill_study(study=study, name=system.name)
    open_study(study=study)


@transaction.atomic
def load_demo(project: Project) -> None:
    """The models run here and not in jobs, so the demo is whole before any worker has started."""
    lock_project(project)
    demo, is_new = Demo.objects.get_or_create(project=project)
    if not is_new:
        return
    if project.corpora.filter(key=DEMO_KEY).exists():
        raise ConflictError("The demo cannot be loaded beside a corpus that was exported from it.")
    title = free_name("Demo", lambda name: project.corpora.filter(name__iexact=name).exists())
    corpus = build_corpus(replace(MDC, key=DEMO_KEY, name=title, credit=""))
    corpus.project = project
    corpus.demo = demo
    corpus.save()
    owners = {"demo": demo, "corpus": corpus}
    games = []
    for each in demo_games():
        name = each.name
        if project.games.filter(name=name).exists() or project.targets.filter(name=name).exists():
            clash = f"your own game or target called {name}"
            raise ConflictError(f"The demo cannot be loaded beside {clash}.")
        blocks = to_blocks(each.target)
        target = project.targets.create(name=name, own_name=name, blocks=blocks, **owners)
        games.append(project.games.create(name=name, dialogue_id=name, target=target, **owners))
        add_version(games[-1], each.events, GameVersion.Source.LOG)
    parse_games(project=project, games=[game.pk for game in games], model=DEFAULT_PARSER)
    # Whoever judges a moment loses its game's earlier ones, so the two studies share no game.
    _run(project, replace(study_of_2019(demo=True), name="Demo study", seed=1), games[::2])
    _run(project, builder_demo(), games[1::2])
    create_room(project=project, name="Demo room", source=corpus, design=_ROOM)


@transaction.atomic
def load_demo_once() -> None:
    """For a new installation with no data. A demo that was removed stays removed."""
    project = first_project()
    if (
        Project.objects.filter(pk=project.pk, demo_offered=False).update(demo_offered=True)
        and not project.games.exists()
    ):
        load_demo(project)


def _lock(rows: QuerySet[Any]) -> None:
    list(rows.select_for_update(of=["self"]).order_by("pk").values_list("pk"))


@transaction.atomic
def remove_demo(project: Project) -> None:
    """It waits for the work in flight, taking the locks in the order in which that work does."""
    demo = Demo.objects.filter(project=project)
    _lock(Match.objects.filter(room__demo__in=demo))
    lock_project(project)
    _lock(Pool._base_manager.filter(demo__in=demo))
    _lock(StoredGraph.objects.filter(game__demo__in=demo))
    demo.delete()


@page(Role.MANAGER, "POST")
def load_demo_page(request: HttpRequest, member: Membership) -> HttpResponse:
    load_demo(member.project)
    return redirect(url("home", member.project))


@page(Role.MANAGER, "POST")
def remove_demo_page(request: HttpRequest, member: Membership) -> HttpResponse:
    remove_demo(member.project)
    messages.success(request, "The demo has been removed, with the work done in it.")
    return redirect(url("home", member.project))
