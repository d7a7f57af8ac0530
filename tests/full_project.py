"""A project with a row in every table, for the tests of what must not leak from it."""

from django.core.files.base import ContentFile

from annotator.accounts.invitations import invite
from annotator.accounts.password_links import make_link
from annotator.accounts.projects import change_role
from annotator.accounts.tokens import create_token
from annotator.corpus.models import Lexicon
from annotator.discourse.campaigns.reviewing import start_review
from annotator.discourse.guidelines import pictures
from annotator.discourse.models import Comment, RelationSet
from annotator.discourse.relation_sets import fingerprint, set_relations
from annotator.discourse.training.differences import reply
from annotator.discourse.training.plans import Training
from annotator.discourse.training.replies import NewReply
from annotator.formats.material import Material
from annotator.library.models import GameActs
from annotator.storage.pictures import keep_picture
from annotator.world.game import Message
from evaluation.judges.uploading import store_answers
from evaluation.play.live.playing import take_step
from evaluation.protocol.chat import Answer, Chat, Usage
from evaluation.protocol.crowd import Crowd
from evaluation.reports.reporting import report_of
from evaluation.reports.review import AnalysisWrite, DecisionWrite, decide, save_analysis
from evaluation.stats.analysis import Analysis
from evaluation.studies.chats.exchanges import Outcome, record
from evaluation.studies.models import Shown
from evaluation.studies.pictures import folder_of
from evaluation.studies.uploads import Upload
from parser_worker.comparing.comparisons import ComparisonPlan
from parser_worker.comparing.predictions import upload_predictions
from parser_worker.models import Doubt, TrainedWeights
from parser_worker.site.demo import load_demo
from parser_worker.tasks import queue_comparison
from tests.annotator.discourse.campaigns import scenes
from tests.evaluation.releases.scenes import bare_release
from tests.factories import half_import, make_member, make_project, run_jobs
from tests.parser_worker.scenes import as_upload, chain_graph, import_dialogues
from tests.pictures import picture
from tests.play_factories import make_match, make_room
from tests.study_factories import GOOD, judge_all, make_study


def _people(manager):
    project = manager.project
    invite(project=project, role="evaluator", by=manager.user)
    make_link(member=make_member(project, "evaluator"), by=manager.user)
    leaver = make_member(project, "evaluator")
    make_project().members.create(user=leaver.user, role="manager")
    create_token(user=leaver.user, name="script")
    change_role(member=leaver, role=None)


def _studies(manager):
    project, evaluator = manager.project, make_member(manager.project, "evaluator")
    study = make_study(project, count=2, games=2, earlier_context=True)
    study.people.add(evaluator.user)
    keep_picture(folder_of(study), picture(), "arch.png")
    judge_all(study, evaluator)
    judge_all(study, manager, lambda shown: GOOD | {"correctness": "None"})
    item = Shown.objects.filter(scenario__study=study).first().pk
    decision = DecisionWrite(key="decision", revision=0, item=item, criterion="correctness", labels=["Full"])
    decide(study=study, reviewer=manager.user, write=decision)
    save_analysis(study=study, author=manager.user, write=AnalysisWrite(key="a", revision=0, analysis=Analysis()))
    store_answers(study, Upload("critic.csv", f"item,correctness\n{item},Full".encode(), "critic"))
    report_of(study).queue(manager.user)
    draft = make_study(project, count=1, games=0, name="Draft", opened=False, crowd=Crowd())
    skipped = Answer("", "the model refused", Usage(5, 1), {})
    record(draft, "asked", Chat("model"), skipped, Outcome.SKIPPED, game=draft.items.get().game, utterance=0)


def _room(manager):
    project = manager.project
    room, partner = make_room(project, project.corpora.get(key="mdc")), make_member(project, "evaluator")
    match = make_match(room, manager, partner)
    take_step(seat=match.seats.get(role="architect"), event=Message("Architect", "Hello"), key="k")


def _campaign(manager):
    project = manager.project
    relations = RelationSet.of(project)
    set_relations(project=project, relations=relations[::-1], base=fingerprint(relations))
    team = scenes.make_team(project, "ann", "bob")
    campaign = scenes.make_campaign(manager, team, split="test", number=1)
    for member, name in zip(team, ("Result", "Comment"), strict=True):
        scenes.annotate(member, scenes.graphs_of(campaign, member)[0], (0, 1, name))
    review = start_review(member=make_member(project, "reviewer", "rae"), item=campaign.entries[0])
    Comment.objects.create(graph=review, key="comment", author=manager.user, target="u1", text="Look again.")
    return campaign


def _models(manager, graph):
    project, dialogue = manager.project, chain_graph(graph.game)
    import_dialogues(project, "gold.json", [dialogue])
    upload_predictions(member=manager, name="theirs", files=[as_upload([dialogue])])
    queue_comparison(member=manager, plan=ComparisonPlan("key", ["theirs"], ["file:gold.json"]))
    TrainedWeights.objects.create(project=project, model="bilstm", file=ContentFile(b"weights", "w.onnx"), card={})
    ends = {"source": "u0", "target": "u1", "preferred_source": "u0", "preferred_target": "u1"}
    Doubt.objects.create(graph=graph, type="Result", preferred_type="Comment", confidence=0.9, **ends)
    Lexicon.objects.create(project=project, name="spatial", entries=["row"])


def _training(manager, gold):
    project = manager.project
    [cy], work = scenes.make_team(project, "cy"), project.games.real().exclude(pk=gold.pk).first()
    source = pictures.upload(project, ContentFile(picture(), "arch.png"))
    choices = {"dialogues": [work.name], "training": Training(round=1), "guidelines": f"![An arch]({source})"}
    stored = scenes.graphs_of(scenes.make_campaign(manager, [cy], name="Trained", **choices))[0]
    scenes.annotate(cy, stored, (0, 1, "Result"))
    reply(member=cy, stored=stored, reply=NewReply("reply", "Why?"))


def _imports(project, game):
    GameActs.objects.create(corpus=game.corpus, key="B1-A2-C3-4", file="acts.json", data="[]")
    import_dialogues(project, "test.json", [chain_graph(game)])
    half_import(project, Material(logs={game.name: game.version.events[1:]}))


def fill_project(project):
    """Returns its first campaign."""
    manager = make_member(project, "manager")
    load_demo(project)
    _people(manager)
    _studies(manager)
    _room(manager)
    campaign = _campaign(manager)
    bare_release(project)
    _models(manager, scenes.graphs_of(campaign)[0])
    _training(manager, scenes.graphs_of(campaign)[0].game)
    _imports(project, scenes.graphs_of(campaign)[0].game)
    run_jobs()
    assert {job.state for job in project.jobs.all()} == {"done"}
    return campaign
