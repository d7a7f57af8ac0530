"""The home page tells each person what to do next."""

import re
from datetime import timedelta

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotator.accounts.access import url
from annotator.accounts.models import User
from annotator.assignments.models import Assignment
from annotator.assignments.pools import set_state
from annotator.discourse.campaigns.reviewing import approve, send_back, start_review
from annotator.jobs.models import Worker
from evaluation.studies.models import Sheet
from evaluation.studies.participants import exclude, participant_of
from parser_worker.site.demo import load_demo
from tests.annotator.discourse.campaigns import scenes
from tests.factories import client_for, make_games, make_member, make_project
from tests.play_factories import make_match, make_room
from tests.study_factories import judge, judge_all, make_study, take


def home(member):
    return client_for(member).get(url("home", member.project))


def steps(member, group="own"):
    return [(step.title, step.badge, step.action) for step in home(member).context[group]]


def primary(member):
    """The label of the one button that stands out, if any does."""
    (label,) = re.findall(r'class="button primary"[^>]*>([^<]+)', home(member).text) or [None]
    return label


def failed_job(project, title, days_ago=0):
    finished = timezone.now() - timedelta(days=days_ago)
    return project.jobs.create(title=title, state="failed", message="It was cut off.", finished=finished)


def test_a_manager_is_led_from_nothing_to_a_finished_study(manager):
    project = manager.project
    assert [action for _, _, action in steps(manager, "affairs")] == ["Import a corpus", "Invite people"]
    assert primary(manager) == "Import a corpus"
    load_demo(project)
    assert primary(manager) == "Start judging"
    make_games(project)
    assert primary(manager) == "New study"
    assert primary(make_member(project, "evaluator")) is None  # the demo is there, but is nobody's duty

    draft = make_study(project, games=0, opened=False)
    assert primary(manager) == "Finish its set-up"
    assert steps(make_member(project, "reviewer"), "affairs") == []
    draft.delete()
    study = make_study(project, games=0, count=2, evaluators=1)
    assert ("Pilot", "open", "See its progress") in steps(manager, "affairs")
    assert primary(manager) is None  # their own judgments would not be blind
    judge_all(study, make_member(project, "evaluator"))
    assert steps(manager, "affairs")[0] == ("Pilot", "finished", "See the results")
    set_state(pool=study, state="closed")
    assert ("Pilot", "closed", "See the results") in steps(manager, "affairs")
    make_study(project, games=0, name="Second")
    assert "Pilot" not in home(manager).text


def test_a_manager_hears_of_recent_failures_and_of_a_missing_worker(manager):
    project = manager.project
    failed_job(project, "Import old.json", days_ago=4)
    failed_job(project, "Import a.json")
    assert [step for step in steps(manager, "affairs") if step[1]] == [("Import a.json", "failed", "See the job")]
    assert "It was cut off." in home(manager).text
    assert "Import a.json" not in home(make_member(project, "reviewer")).text

    project.jobs.create(title="Import a.json")
    assert (steps(manager, "affairs")[0][0], primary(manager)) == ("1 job waiting", "See the jobs")
    Worker.objects.create(name="one")
    assert (steps(manager, "affairs")[-1][0], primary(manager)) == ("1 job under way", "Import a corpus")


def test_an_evaluator_is_asked_to_judge_only_when_the_study_would_serve_them(project):
    eve, other, late = (make_member(project, "evaluator") for _ in range(3))
    assert "Nothing is waiting for you" in home(eve).text
    study = make_study(project, count=3, evaluators=1, limit=2)
    assert primary(eve) == "Start judging"
    assert "zebra-net" not in home(eve).text
    judge(take(study, eve), eve)
    assert primary(eve) == "Go on judging"
    set_state(pool=study, state="paused")
    assert (steps(eve), steps(late)) == ([("Pilot", "paused", "")], [])
    set_state(pool=study, state="open")
    judge_all(study, eve)
    assert (steps(eve), primary(eve)) == ([("Pilot", "done", "Look back")], None)  # at the limit, with one left

    take(study, other)
    assert "Others hold the remaining scenarios" in home(late).text
    assert (primary(late), primary(other), take(study, late)) == (None, "Start judging", "waiting")
    Assignment.objects.filter(state="open").update(expires=timezone.now() - timedelta(minutes=1))
    assert primary(late) == "Start judging"
    assert isinstance(take(study, late), Sheet)
    assert primary(other) is None
    exclude(participant=participant_of(study, late.user), reason="A test")
    assert (steps(late), primary(other)) == ([], "Start judging")


def test_a_graph_goes_from_annotator_to_reviewer_and_back(manager):
    project = manager.project
    make_study(project, count=1, games=1)
    (ann,), reviewer = scenes.make_team(project, "ann"), make_member(project, "reviewer")
    campaign = scenes.make_campaign(manager, [ann], name="Links")
    (stored,) = scenes.graphs_of(campaign)
    assert ("Links", "", "Annotate") in steps(ann)
    assert primary(reviewer) is None
    scenes.annotate(ann, stored, (0, 1, "Result"))
    assert steps(ann) == [("Links", "done", "See your graphs")]  # she has seen the whole game, so cannot judge it
    assert primary(reviewer) == "Review"

    scenes.hand_over(send_back, reviewer, stored, "Look again.")
    assert (steps(ann), primary(ann)) == ([("Links", "returned", "Annotate")], "Annotate")
    assert primary(reviewer) is None
    set_state(pool=campaign, state="paused")
    assert steps(ann)[-1] == ("Links", "paused", "See your graphs")
    set_state(pool=campaign, state="open")
    scenes.annotate(ann, stored, (0, 1, "Comment"))
    scenes.hand_over(approve, reviewer, start_review(member=reviewer, item=campaign.entries[0]))
    assert steps(reviewer, "affairs")[0] == ("Links", "finished", "See the results")


def test_the_demo_graph_opens_as_a_copy_that_the_home_page_lists_once_it_is_edited(manager):
    load_demo(manager.project)
    (address,) = re.findall(r'action="([^"]+/copy/)"', home(manager).text)
    opened = client_for(manager).post(address)
    mine = manager.user.graphs.get()
    assert (opened.url, len(steps(manager))) == (url("graph", manager.project, mine.pk), 3)
    scenes.draw(manager, mine, (0, 1, "Result"))
    assert steps(manager)[-1] == (mine.game.dialogue_id, "", "Go on editing")


def test_someone_with_no_project_is_told_how_to_get_one(db):
    client = Client()
    client.force_login(User.objects.create(username="nobody"))
    assert "Ask a manager for an invitation link" in client.get("/", follow=True).text


def query_counts(size):
    project = make_project()
    manager, evaluator = make_member(project, "manager"), make_member(project, "evaluator")
    team = [make_member(project, "annotator") for _ in range(2)]
    for number in range(size):
        study = make_study(project, count=2, games=size)
        make_study(project, count=1, games=0, opened=False)
        judge_all(study, evaluator)
        campaign = scenes.make_campaign(manager, team, number=size)
        for stored in scenes.graphs_of(campaign):
            scenes.annotate(stored.owner.memberships.get(), stored, (0, 1, "Result"))
        start_review(member=manager, item=campaign.entries[0])
        make_match(make_room(project, project.corpora.get(key="mdc")), evaluator, manager)
        failed_job(project, f"Job {number}")
    counts = []
    for member in (evaluator, team[0], make_member(project, "reviewer"), manager):
        client = client_for(member)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url("home", project)).status_code == 200
        counts.append(len(queries))
    return counts


def test_more_work_takes_no_more_queries(db):
    assert query_counts(3) == query_counts(1)
