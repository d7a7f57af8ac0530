"""The installation that `make.py` records. Its people and their work are simulated, and its texts are invented."""

import json

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from msgspec.structs import replace

from annotator.accounts.projects import first_project
from annotator.accounts.tokens import create_token
from annotator.discourse.campaigns import reviewing
from annotator.discourse.guidelines import pictures
from annotator.discourse.training.differences import reply
from annotator.discourse.training.plans import Training
from annotator.discourse.training.replies import NewReply
from annotator.library.targets.building import NewTarget, save_target
from annotator.rubrics.rubric import Criterion, Option, Rubric
from annotator.world.game import Message, Place
from evaluation.judges.uploading import store_answers
from evaluation.play.live.playing import take_step
from evaluation.studies.models import Shown
from evaluation.studies.uploads import Upload
from parser_worker.site.demo import load_demo_once
from tests.annotator.discourse.campaigns import scenes
from tests.annotator.discourse.campaigns.labelling import label_all, make_labelling
from tests.annotator.discourse.training.school import GOLD, HALF, School
from tests.evaluation.releases.scenes import finish, make_release
from tests.evaluation.studies.test_growing import Grower
from tests.factories import make_chat_games, make_cube_games, make_member
from tests.pictures import picture
from tests.play_factories import make_match
from tests.report_factories import SCALE
from tests.room_reports import played_room
from tests.server import PASSWORD
from tests.study_factories import GOOD_ACT, judge_all, make_builder_study, make_study

ERRORS = Criterion("errors", "Errors", "spans", options=(Option("Colour"), Option("Place")))
PAIRS = Rubric((Criterion("best", "Preference", "ranking", ties=True), SCALE, ERRORS))


def _judge(study, answer, people=2):
    """`answer` gets a number that varies with the candidate and the evaluator."""
    for person in range(people):
        member = make_member(study.project, "evaluator")
        judge_all(study, member, lambda shown, person=person: answer(shown.pk + person * (shown.pk % 3)))


def _correctness(number):
    return {"acts": ["Other"], "correctness": ("Full", "None", "Partial")[number % 3]}


def architect_study(manager):
    """With a model judge and an uploaded metric."""
    study = make_study(manager.project, count=4, games=2, name="Étude 一")
    _judge(study, _correctness, people=3)
    items = Shown.objects.filter(scenario__study=study).values_list("pk", flat=True)
    for name, rows in (
        ("critic", [{"item": item, **_correctness(item // 2)} for item in items]),
        ("overlap", [{"item": item, "score": item % 5 / 4} for item in items]),
    ):
        store_answers(study, Upload(f"{name}.json", json.dumps(rows).encode(), name))
    return study


def builder_study(manager):
    """On the corpus Cubes, which has a world of its own."""
    make_cube_games(manager.project)
    outputs = {"asker": lambda turn, real: replace(real, moves=real.moves[:1], text="Like this?")}
    study = make_builder_study(manager.project, count=4, evaluators=2, corpus="Cubes", outputs=outputs)
    _judge(study, lambda number: GOOD_ACT | ({"choice": "Should have asked"} if number % 3 else {}))
    return study


def paired_study(manager):
    """Two of three systems a screen, with a scale and spans."""
    outputs = {name: lambda turn, name=name: f"{name} more block" for name in ("one", "another")}
    choices = {"outputs": outputs, "rubric": PAIRS, "shown": 2, "name": "Pairs"}
    study = make_study(manager.project, count=6, games=3, evaluators=2, **choices)
    for person in range(2):

        def answer(shown, person=person):
            beaten = shown.scenario.pk % (2 + person) and shown.pk % 2
            return {"best": 2 if beaten else 1, "natural": shown.pk % 4, "errors": ["0-1 Colour"] * (shown.pk % 2)}

        judge_all(study, make_member(manager.project, "evaluator"), answer)
    return study


def grown_study(manager):
    study = make_study(manager.project, count=3, games=3, evaluators=2, name="Grown")
    _judge(study, _correctness)
    grower = Grower(manager, study)
    grower.browser.defaults["HTTP_HOST"] = "localhost"
    grower.add("late-net", beside="human")
    _judge(grower.study, _correctness)
    return study


def trained_campaign(manager):
    """With guidelines and a round on gold. Both annotators then differ, and a review is under way."""
    school = School(manager, names=("ann", "bob"))
    source = pictures.upload(manager.project, ContentFile(picture(), "arch.png"))
    choices = {"training": Training(round=1), "guidelines": f"# Links\n\n![An arch]({source})"}
    campaign = scenes.make_campaign(manager, school.team, dialogues=[school.work[0].name], **choices)
    for member, drawn in zip(school.team, (HALF, GOLD), strict=True):
        graphs = scenes.graphs_of(campaign, member)
        for stored in sorted(graphs, key=lambda stored: stored.game not in school.gold):
            scenes.annotate(member, stored, *drawn)
    corrected = next(each for each in scenes.graphs_of(campaign, school.anna) if each.game in school.gold)
    reply(member=school.anna, stored=corrected, reply=NewReply("reply", "Why?"))
    reviewing.start_review(member=manager, item=campaign.entries[0])
    return campaign


def labelling_campaign(manager):
    """Approved, and frozen as a release."""
    team = scenes.make_team(manager.project, "cy", "di")
    campaign = make_labelling(manager, team, name="Acts", split="test", number=1)
    for member in team:
        label_all(member, scenes.graphs_of(campaign, member)[0], "Greeting", "Suggestions")
    finish(manager, team, campaign)
    make_release("1.0", campaign, about="Simulated labels on model-written games.")
    return campaign


def _running_game(manager, room):
    """One block short of its target. Returns the step that waits in its Builder's browser, by its route."""
    goal = next(goal for goal in room.goals.all() if len(goal.target.world) == 2)
    match = make_match(room, "grounded", manager, goal.position)
    for number, event in enumerate([Message("Builder", "Red?"), Place("red", (0, 1, 0))]):
        take_step(seat=match.seats.get(role="builder"), event=event, key=str(number))
    return {f"matches/{match.pk}/steps/": {"key": "last", "kind": "place", "colour": "red", "cell": [0, 2, 0]}}


def _routes(project, studies, campaigns, room):
    yield from ("corpus/", "corpora/", "targets/?corpus=Mine", "games/?corpus=Cubes", "releases/")
    yield f"games/{project.games.filter(corpus__name='Cubes').earliest('pk').pk}/scene/"
    for study in studies:
        yield from (f"studies/{study.pk}/{part}" for part in ("file/", "exports/judgments.json"))
    yield f"studies/{studies[0].pk}/exports/model-judgments.json"
    yield from (f"campaigns/{campaigns[0].pk}/{part}/" for part in ("guidelines", "training"))
    for campaign in campaigns:
        for graph in (scenes.graphs_of(campaign)[0], scenes.graphs_of(campaign)[-1]):
            yield from (f"graphs/{graph.pk}/{part}" for part in ("", "revisions/", "revisions/0/", "handovers/"))
    yield f"rooms/{room.pk}/exports/games.json"


def fill():
    """Returns what the tests need to know: a manager's token, what to read, and what is still to be sent."""
    load_demo_once()
    project = first_project()
    manager = make_member(project, "manager", "maya")
    manager.user.set_password(PASSWORD)
    manager.user.save()
    room = played_room(project, manager)
    studies = [make(manager) for make in (architect_study, builder_study, paired_study, grown_study)]
    campaigns = [trained_campaign(manager), labelling_campaign(manager)]
    make_chat_games(project, 1)
    save_target(project=project, new=NewTarget("Kite", "Mine", [(0, 1, 0, "red"), (1, 3, 0, "blue")], new_corpus=True))
    default_storage.save("uploads/kept", ContentFile(bytes(range(256))))
    names = ("architects", "builders", "pairs", "grown", "links", "labels", "room")
    reports = [f"studies/{each.pk}/" for each in studies] + [f"campaigns/{each.pk}/" for each in campaigns]
    return {
        "token": create_token(user=manager.user, name="test"),
        "routes": list(_routes(project, studies, campaigns, room)),
        "bundles": dict(zip(names, [*reports, f"rooms/{room.pk}/"], strict=True)),
        "files": [f"releases/{project.releases.get().pk}/download/"],
        "unsent": _running_game(manager, room),
    }
