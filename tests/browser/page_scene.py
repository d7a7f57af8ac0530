"""Fills an installation that has the demo, so that every page has something to show. The people are simulated."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.accounts.invitations import invite
from annotator.accounts.models import Project
from annotator.accounts.password_links import make_link
from annotator.discourse.campaigns.reviewing import send_back, start_review, submit
from annotator.discourse.guidelines import pictures
from annotator.discourse.guidelines.examples import NewExample, add_example
from annotator.discourse.training.differences import reply
from annotator.discourse.training.plans import Training
from annotator.discourse.training.replies import NewReply
from annotator.formats.material import Material
from annotator.library.corpora import rename_corpus
from annotator.library.importing import store_material
from annotator.library.targets.building import NewTarget, save_target
from annotator.library.tasks import queue_upload, take_upload
from annotator.rubrics.rubric import Criterion, Option
from annotator.sdrt.graph import Dialogue, Graph
from annotator.sdrt.segmentation import units_from_events
from annotator.storage.pictures import keep_picture
from evaluation.judges import waiting
from evaluation.judges.models import Judge
from evaluation.judges.uploading import store_answers
from evaluation.protocol.crowd import Crowd, Questionnaires
from evaluation.protocol.practice import standard_practice
from evaluation.reports.ratings.uploads import keep
from evaluation.studies.models import Shown, Study
from evaluation.studies.ordering import queue_order
from evaluation.studies.orders import Open
from evaluation.studies.pictures import folder_of
from evaluation.studies.uploads import Upload, put_aside
from parser_worker.comparing.comparisons import ComparisonPlan
from parser_worker.tasks import queue_comparison
from tests.annotator.discourse.campaigns import scenes
from tests.annotator.discourse.campaigns.labelling import label_all, make_labelling
from tests.annotator.discourse.training.school import GOLD, HALF, School
from tests.browser.room_scene import room_parts
from tests.evaluation.releases.scenes import finish, make_release
from tests.factories import make_chat_games, make_cube_games, make_member, run_jobs
from tests.pictures import picture
from tests.study_factories import judge_all, make_study

LONG = "_" + "unbroken" * 12  # in names, where it must not widen a page
LABEL_CELL = "criterion=builder_act&first=Greeting&second=Suggestions"


def _judged_demo(project):
    study = Study.objects.get(name="Demo study")
    for labels in (("Full", "None"), ("Full", "Partial")):
        member = make_member(project, "evaluator")
        judge_all(study, member, lambda shown, labels=labels: {"acts": ["Other"], "correctness": labels[shown.pk % 2]})
    return study


def _campaign(manager):
    team = scenes.make_team(manager.project, "ann", f"bob{LONG}")
    source = pictures.upload(manager.project, SimpleUploadedFile("arch.png", picture()))
    guidelines = f"# Links\n\nLink {LONG}.\n\n![An arch]({source})"
    campaign = scenes.make_campaign(manager, team, name=f"Links{LONG}", split="demo", number=2, guidelines=guidelines)
    for member, name in zip(team, ("Result", "Comment"), strict=True):
        for stored in scenes.graphs_of(campaign, member):
            scenes.annotate(member, stored, (0, 1, "Elaboration"), (1, 2, name))
    scenes.hand_over(send_back, manager, scenes.graphs_of(campaign)[0], "Look at unit 2 again.")
    return campaign


def _example(manager, campaign):
    """Returns the review that it is from."""
    review = start_review(member=manager, item=campaign.entries[1])
    scenes.draw(manager, review, (0, 1, "Elaboration"), (1, 2, "Result"))
    add_example(member=manager, stored=review, example=NewExample("key", review.graph.units[2].id, LONG))
    return review


def _training(manager):
    """One annotator passes. Returns the campaign, and the graph of one who does not."""
    school = School(manager, names=(f"anna{LONG}", "ben"))
    training = Training(round=1, pass_mark=75, dialogues=(school.gold[0].name,))
    choices = {"dialogues": [school.work[0].name], "training": training}
    campaign = scenes.make_campaign(manager, school.team, name=f"Trained{LONG}", **choices)
    hers, his = (scenes.graphs_of(campaign, member)[0] for member in school.team)
    scenes.annotate(school.anna, hers, *HALF)
    scenes.annotate(school.ben, his, *GOLD)
    reply(member=school.anna, stored=hers, reply=NewReply("key", f"Why{LONG}?", "u3"))
    return campaign, hers


def _labelling(manager):
    team = scenes.make_team(manager.project, "di", f"eve{LONG}")
    campaign = make_labelling(manager, team, name=f"Acts{LONG}", split="demo", number=1)
    for member, act in zip(team, ("Greeting", "Suggestions"), strict=True):
        [stored] = scenes.graphs_of(campaign, member)
        label_all(member, stored, act)
        scenes.hand_over(submit, member, stored)
    return campaign


def _questionnaires(project):
    """The studies in which whoever looks at the pages is to be asked before judging, and after it."""
    options = (Option("Yes"), Option(f"No{LONG[:50]}"))
    asked = (Criterion("played", "Played?", "single", options=options), Criterion("say", "Say more", "text"))
    before, after = (
        make_study(project, count=1, games=0, name=when, questionnaires=Questionnaires(**{when: asked}))
        for when in ("before", "after")
    )
    judge_all(after, project.members.earliest("pk"))
    return before, after


def _release(manager):
    team = scenes.make_team(manager.project, "cy")
    campaign = scenes.make_campaign(manager, team, name=f"Released{LONG}", split="demo", number=1)
    finish(manager, team, campaign)
    return make_release(f"V{LONG[:50]}", campaign, about=LONG)


def _comparison(manager):
    game = manager.project.games.real().first()
    graph = Graph(units_from_events(game.version.events), links=scenes.links((0, 1, "Result"), (1, 2, "Comment")))
    store_material(
        project=manager.project, material=Material(dialogues=[("a.json", Dialogue(game.dialogue_id, graph))])
    )
    return queue_comparison(member=manager, plan=ComparisonPlan("key", ["bilstm"], ["file:a.json"]))


def _last(number, path):
    return "/".join(path.strip("/").split("/")[-number:])


def fill():
    """Prints what stands for the variable part of each route. A longer pattern comes before those within it."""
    project = Project.objects.get()
    manager, study = make_member(project, "manager"), _judged_demo(project)
    crowd = make_study(
        project, count=2, games=1, name=f"Crowd{LONG}", crowd=Crowd(), consent="You may stop at any time."
    )
    draft = make_study(project, count=2, games=0, name="Draft", opened=False, practice=standard_practice())
    rows = f"game,utterance,text\n{draft.scenarios.first().item.game.name},1,a red one\nno-such-game,0,hello\n"
    put_aside(draft, Upload("outputs.csv", rows.encode(), "mine"))
    campaign, comparison = _campaign(manager), _comparison(manager)
    release, review, labelling = _release(manager), _example(manager, campaign), _labelling(manager)
    before, after = _questionnaires(project)
    trained, corrected = _training(manager)
    queue_upload(member=manager, files=[SimpleUploadedFile(f"cut-off{LONG}.json", b'[{"id": 3,')], strict=False)
    opening = make_study(project, count=2, games=0, name="Opening", opened=False)
    run_jobs()
    queue_order(manager, opening, Open(), f"Open{LONG}", ("study", opening.pk))
    make_chat_games(project)
    corpus = make_cube_games(project, split="val")[0].corpus
    rename_corpus(project=project, pk=corpus.pk, name=f"C{LONG}")
    new = NewTarget(f"T{LONG}", f"Built{LONG[:90]}", [(0, 1, 0, "red")], new_corpus=True)
    target = save_target(project=project, new=new)
    chat = f"dialogue,speaker,text,split\n1,G{LONG},Par ici{LONG},dev\n1,Ann,مرحبا,dev\n2,Ann,Où ?,odd\n"
    question = take_upload(member=manager, files=[SimpleUploadedFile(f"chat{LONG}.csv", chat.encode())], strict=False)
    ratings = f"item,ann,bob{LONG}\n1,yes,yes\n2,no,yes\n3,no,no\n"
    item = Shown.objects.filter(scenario__study=study).first().pk
    answers = Upload(
        f"critic{LONG}.csv", f"item,correctness,acts\n{item},Full,{LONG}\n0,Full,\n".encode(), f"C{LONG[:50]}"
    )
    store_answers(study, answers)
    parts = {
        "<slug:project>": project.slug,
        **room_parts(project, LONG),
        "corpora/<int:pk>": f"corpora/{corpus.pk}",
        "targets/<int:pk>": f"targets/{target.pk}",
        "import/<slug:key>": f"import/{question.key}",
        "studies/<int:pk>/setup/change/": f"studies/{opening.pk}/setup/change/",
        "agreement/<slug:key>": f"agreement/{keep(project, Upload(f'ratings{LONG}.csv', ratings.encode()))}",
        "judges/upload/": f"judges/upload/?file={waiting.put_aside(study, answers)}",
        "<int:judge>": str(Judge.objects.get(study=study).pk),
        "studies/<int:pk>/setup/": f"studies/{draft.pk}/setup/",
        "studies/<int:pk>/preview/": f"studies/{crowd.pk}/preview/",  # its consent form, and not the judging screen
        "studies/<int:pk>/compare/": f"studies/{study.pk}/compare/?with={after.pk}",
        "studies/<int:pk>": f"studies/{study.pk}",
        "judge/<int:pk>/before/": f"judge/{before.pk}/before/",
        "judge/<int:pk>": f"judge/{after.pk}",
        "pictures/<str:file>": f"pictures/{keep_picture(folder_of(after), picture(), 'arch.png')}",
        "<int:item>": str(item),
        "<int:scenario>": str(study.scenarios.first().pk),
        "<str:file>": "statistics.csv",
        "campaigns/<int:pk>/cases/": f"campaigns/{campaign.pk}/cases/?first=Result&second=Comment",
        "campaigns/<int:pk>/label-cases/": f"campaigns/{labelling.pk}/label-cases/?{LABEL_CELL}",
        "campaigns/<int:pk>/training/": f"campaigns/{trained.pk}/training/",
        "campaigns/labels/": f"campaigns/labels/?campaign={labelling.pk}&source=person",
        "campaigns/<int:pk>": f"campaigns/{campaign.pk}",
        "annotate/<int:pk>": f"annotate/{campaign.pk}",
        "graphs/<int:pk>/differences/": f"graphs/{corrected.pk}/differences/",
        "graphs/<int:pk>/examples/": f"graphs/{review.pk}/examples/",
        "graphs/<int:pk>": f"graphs/{scenes.graphs_of(campaign)[0].pk}",
        "releases/<int:pk>": f"releases/{release.pk}",
        "comparisons/<int:pk>": f"comparisons/{comparison.pk}",
        "models/<slug:name>": "models/bilstm",
        "crowd/<slug:secret>": f"crowd/{Study.objects.get(pk=crowd.pk).crowd_secret}",
        "join/<slug:secret>": _last(2, invite(project=project, role="annotator", by=manager.user)),
        "reset/<slug:uidb64>/<slug:token>": _last(3, make_link(member=manager, by=manager.user)),
    }
    print(json.dumps(parts))
