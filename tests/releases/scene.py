"""The installation that `make.py` records: finished work, and a waiting job of every kind."""

from tempfile import TemporaryDirectory
from unittest.mock import patch

from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.accounts.access import url
from annotator.accounts.projects import first_project
from annotator.accounts.tokens import create_token
from annotator.formats.dialogue_json import write_dialogues
from annotator.jobs import running
from annotator.jobs.catalogue import TASKS
from annotator.jobs.models import Job
from evaluation.judges import tasks as judge_tasks
from evaluation.judges import waiting
from evaluation.judges.changes import save_chat_judge
from evaluation.judges.prompts import JudgeChat
from evaluation.play.systems.tournaments import start_tournament
from evaluation.protocol.design import Chat, System
from evaluation.releases.plans import ReleasePlan
from evaluation.releases.tasks import queue_release
from evaluation.reports.reporting import report_of
from evaluation.studies.drafts import add_systems
from evaluation.studies.generator_jobs import queue_generators, queue_trial
from evaluation.studies.models import Shown
from evaluation.studies.uploads import Upload
from parser_worker.site.corpus_deletion import delete_corpus
from tests.annotator.discourse.campaigns import scenes
from tests.evaluation.releases.scenes import finish
from tests.factories import client_for, make_chat_games, make_cube_games, make_games, make_member, run_jobs
from tests.parser_worker.scenes import LINKS, as_upload, chain_graph, chat, import_dialogues
from tests.play_factories import make_room
from tests.room_reports import played_room
from tests.study_factories import judge_all, make_study

GRAPHS = ["file:chats.json"]
RETIRED = {"report"}  # only earlier releases queued these


def dialogues():
    return write_dialogues([chat(100), chat(101)])


def tiny_bertline():
    from tests.parser_worker.ml.bertline.test_bertline import save_encoder, train, training

    with TemporaryDirectory() as folder:
        settings = {"epochs": "20", "label_epochs": "50", "dropout": "0"}
        return train(training(save_encoder(folder), settings=settings))


def _post(manager, route, data, *arguments):
    page = url(route, manager.project, *arguments)
    is_json = route in ("api-comparisons", "api-campaigns")
    kind = {"content_type": "application/json"} if is_json else {}
    response = client_for(manager).post(page, data, headers={"Host": "localhost"}, **kind)
    assert response.status_code in (201, 202, 302), (route, response.content)


def _compare(manager, key):
    plan = {"key": key, "parsers": ["bilstm", "rival"], "graphs": GRAPHS}
    _post(manager, "api-comparisons", plan)


def _finished_work(manager, team):
    study = make_study(manager.project, count=6, games=2)
    for number, labels in enumerate([("Full", "None"), ("Full", "None"), ("Partial", "None")]):
        member = make_member(manager.project, "evaluator", f"evaluator-{number}")
        answers = [{"acts": ["Other"], "correctness": label} for label in labels]
        judge_all(study, member, lambda shown, answers=answers: answers[shown.pk % 2])
    campaign = scenes.make_campaign(manager, team, split="test")
    for member, name in zip(team, ("Result", "Comment"), strict=True):
        for graph in scenes.graphs_of(campaign, member):
            scenes.annotate(member, graph, (0, 1, "Elaboration"), (1, 2, name))
    guesses = [chat(number, [(*link, 0.9) for link in LINKS[number % 3 :]]) for number in range(6)]
    _post(manager, "api-predictions", {"name": "rival", "files": as_upload(guesses)})
    _compare(manager, "done")
    run_jobs()
    return study


def _other_work(manager):
    """Returns a campaign with an approved dialogue."""
    project = manager.project
    team = scenes.make_team(project, "cy")
    campaign = scenes.make_campaign(manager, team, name="Approved", split="test", number=1)
    finish(manager, team, campaign)
    with patch("tests.play_factories.make_corpus", lambda project: project.corpora.get(key="mdc")):
        played_room(project, manager, "Played")
    make_cube_games(project)
    return campaign


def _waiting_judges(manager, study):
    chat = JudgeChat("critic")
    judge_tasks.queue_judge(save_chat_judge(study=study, name="critic", chat=chat, editing=None), manager.user)
    judge_tasks.queue_trial(study, "tried", chat, 1, manager.user)
    item = Shown.objects.filter(scenario__study=study).earliest("pk").pk
    key = waiting.put_aside(study, Upload("scores.csv", f"item,score\n{item},0.5".encode(), "overlap"))
    with patch("evaluation.judges.waiting._SMALL_BYTES", 0):
        judge_tasks.use_waiting(study, key, manager.user)


def _split(task):
    """As a worker that hands out the parts, and is stopped."""
    Job.objects.filter(task=task, state="queued").update(state="running")
    with patch("evaluation.studies.generator_jobs.PART", 2):
        running.run(Job.objects.get(task=task, state="running"))


def _waiting_jobs(manager, study, game):
    project = manager.project
    report_of(study).queue(manager.user)
    draft = make_study(project, count=3, games=0, outputs={}, name="Draft", opened=False)
    systems = [System("grounded", "generator"), System("asked", "chat", chat=Chat("stand-in"))]
    add_systems(study=draft, systems=systems)
    queue_generators(draft, manager.user)
    _split("generate")
    queue_trial(draft, systems[1], 1, manager.user)
    with patch("evaluation.studies.ordering.SMALL", 0):
        for name, form in (("Opening", {"open": ""}), ("Deleted", {"delete": ""})):
            other = make_study(project, count=2, games=0, name=name, opened=False)
            _post(manager, "study-review", form, other.pk)
    _post(manager, "parse-game", {"model": "bilstm"}, game.pk)
    plan = {"key": "k", "name": "Parsed", "annotators": ["ann"], "overlap": 1, "split": "val"}
    _post(manager, "api-campaigns", plan | {"start": "parser", "parser": "bilstm"})
    _compare(manager, "quick")
    with patch("parser_worker.tasks.QUICK_PARSES", 0):
        _compare(manager, "slow")
    training = {"key": "k", "graphs": GRAPHS, "hold_out": 25, "seed": 0, "settings": "epochs=1"}
    _post(manager, "train", training, "bilstm")
    _post(manager, "mistakes", {"key": "k", "graphs": GRAPHS, "folds": 2, "epochs": 1})
    _split("find_mistakes")
    upload = SimpleUploadedFile("more.json", write_dialogues([chat(200)]))
    _post(manager, "api-imports", {"files": upload})
    _post(manager, "import", {"fetch": ""})
    room = make_room(project, game.corpus, architects=["planner"], builders=["literal"], split="val")
    start_tournament(room=room, by=manager.user)


def fill():
    """Returns a manager's token."""
    project = first_project()
    manager = make_member(project, "manager", "maya")
    [game] = make_games(project, 1, "val")
    import_dialogues(project, "game.json", [chain_graph(game)])
    import_dialogues(project, "chats.json", map(chat, range(6)))
    study = _finished_work(manager, scenes.make_team(project, "ann", "bob"))
    approved = _other_work(manager)
    delete_corpus(member=manager, pk=make_chat_games(project, 1)[0].corpus_id)
    queue_release(member=manager, plan=ReleasePlan("1.0", [approved.pk]))
    _waiting_judges(manager, study)
    _waiting_jobs(manager, study, game)
    queued = set(Job.objects.filter(state="queued").values_list("task", flat=True))
    assert queued == set(TASKS) - RETIRED, f"Queue these too: {set(TASKS) - RETIRED - queued}"
    return create_token(user=manager.user, name="test")
