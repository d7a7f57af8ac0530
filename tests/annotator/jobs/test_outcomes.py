"""A job's card says what became of its work, whenever it is cancelled or tried again."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections

from annotator.accounts.access import url
from annotator.formats.dialogue_json import write_dialogues
from annotator.jobs import queueing, running
from annotator.jobs.catalogue import TASKS, task
from annotator.jobs.models import Job, Worker
from annotator.jobs.queueing import cancel, enqueue
from annotator.library import importing
from evaluation.protocol.design import System
from evaluation.studies import drafts, generating
from evaluation.studies.generator_jobs import queue_generators
from parser_worker.models import TrainedWeights
from parser_worker.retraining import runs
from tests.annotator.jobs.test_running import let_workers_die, status
from tests.annotator.library.test_importing import upload
from tests.factories import client_for, make_member, run_jobs
from tests.parser_worker.scenes import chat
from tests.parser_worker.site.test_home import failed_job, home
from tests.study_factories import make_study

KEPT = "The first half is kept."


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    """No worker runs beside these tests, so a request to cancel has nothing to wait for."""
    monkeypatch.setattr(queueing, "STOPPING_SECONDS", 0)


@pytest.fixture
def queue(project):
    def queue_function(function, **options):
        return enqueue(task("test", **options)(function), {}, project=project, title="Test", by=None)

    yield queue_function
    TASKS.pop("test", None)


def card(manager, job, *names):
    found = status(manager, job)
    return [found[name] for name in names or ("state", "message")]


def claim():
    return running.claim_next(Worker.objects.get_or_create(name="test")[0], "quick")


def test_a_job_that_is_past_stopping_never_shows_as_cancelled(manager, queue):
    job = queue(lambda project, progress: "Saved.")
    held = claim()
    reply = status(manager, job, "cancel")
    assert (reply["state"], reply["cancelling"], reply["retry_url"]) == ("running", True, None)
    assert status(manager, job, "retry")["error"]["code"] == "conflict"
    running.run(held)
    assert card(manager, job) == ["done", "It was too late to cancel. Saved."]
    assert "too late" in status(manager, job, "cancel")["error"]["message"]


def test_a_script_that_cancels_a_running_job_hears_how_it_ended(manager, queue, monkeypatch):
    job = queue(lambda project, progress: progress("Reading"))
    held = claim()
    monkeypatch.setattr(queueing, "STOPPING_SECONDS", 600)
    monkeypatch.setattr(queueing, "sleep", lambda _: running.run(held))
    assert status(manager, job, "cancel")["state"] == "cancelled"
    assert status(manager, job, "retry")["state"] == "queued"


@pytest.mark.parametrize("parts", [0, 2])
@pytest.mark.parametrize("polled", ["job", "list"])
def test_polling_a_cancelled_job_ends_though_its_worker_died_and_no_other_runs(manager, queue, parts, polled):
    job = queue(lambda project, progress: "", split=lambda project: [{}] * parts)
    held = claim()
    if parts:
        running.run(held)
        claim()
    assert status(manager, job, "cancel")["state"] == "running"
    let_workers_die()
    if polled == "job":
        found = status(manager, job)
    else:
        [found] = client_for(manager).get(url("api-jobs", manager.project)).json()["results"]
    assert (found["state"], found["cancelling"], found["cancel_url"]) == ("cancelled", False, None)


def test_a_job_that_saves_as_it_goes_says_what_stays(manager, queue):
    job = queue(lambda project, progress: progress("Saving"), keeps=KEPT)
    held = claim()
    cancel(job)
    running.run(held)
    assert card(manager, job, "state", "message", "cancelling") == ["cancelled", KEPT, False]
    status(manager, job, "retry")
    assert card(manager, job, "state", "message", "cancelling") == ["queued", "", False]


@pytest.mark.parametrize("fate", ["was dead", "dies", "leaves"])
def test_a_cancelled_job_whose_worker_goes_is_not_run_again(manager, queue, fate):
    job = queue(lambda project, progress: "")
    claim()
    Job.objects.update(stage="Saving")
    if fate == "was dead":
        let_workers_die()
    cancel(job)
    if fate == "dies":
        let_workers_die()
        running.recover()
    if fate == "leaves":
        running.release(Worker.objects.get())
    state, message = card(manager, job)
    assert (state, "may already have saved" in message, run_jobs()) == ("cancelled", True, [])


@pytest.mark.parametrize(("parts", "end"), [(2, "done"), (3, "cancelled")])
def test_a_split_job_ends_only_when_its_running_parts_have(manager, queue, parts, end):
    job = queue(lambda project, progress, n=None: "Saved.", split=lambda project: [{"n": 0}] * parts, keeps=KEPT)
    running.run(claim())
    held = [claim(), claim()]
    assert status(manager, job, "cancel")["state"] == "running"
    for part in held:
        running.run(part)
    run_jobs()
    assert card(manager, job) == [end, KEPT if end == "cancelled" else "It was too late to cancel. Saved."]


def test_a_job_that_is_cancelled_before_it_splits_has_no_parts(manager, queue):
    job = queue(lambda project, progress: "", split=lambda project: [{}, {}])
    held = claim()
    cancel(job)
    running.run(held)
    assert (card(manager, job, "state"), job.children.count()) == (["cancelled"], 0)


def test_an_import_that_is_cancelled_while_it_saves_is_undone(transactional_db, manager, monkeypatch):
    def cancel_from_elsewhere():
        cancel(Job.objects.get())
        connections.close_all()

    def write_hidden(*arguments):
        original(*arguments)
        with ThreadPoolExecutor() as thread:
            thread.submit(cancel_from_elsewhere).result()

    original = importing.staging.write_hidden
    monkeypatch.setattr(importing.staging, "write_hidden", write_hidden)
    upload(manager, {"chat.json": write_dialogues([chat(1)])}, "api-imports")
    assert ([job.state for job in run_jobs()], manager.project.games.count()) == (["cancelled"], 0)


def test_a_training_that_is_cancelled_once_its_weights_are_saved_says_that_they_are(manager, monkeypatch):
    def train(project, plan, progress):
        cancel(job)
        card = {"data": "2 graphs", "held_out": ["chat1"]}
        return TrainedWeights.objects.create(project=project, model="bilstm", key=plan.key, card=card)

    monkeypatch.setattr(runs, "_train", train)
    monkeypatch.setattr(runs, "_compare_with_old", lambda weights, plan, progress: progress("Parsing"))
    job = enqueue(
        TASKS["train"], {"plan": {"model": "bilstm", "key": "k"}}, project=manager.project, title="Train", by=None
    )
    run_jobs()
    state, message = card(manager, job)
    assert (state, message.startswith("It was too late to cancel. Trained ")) == ("done", True)


def remove_system(study):
    drafts.change_design(study=study, systems=study.design.systems[:-1])


def delete_study(study):
    drafts.delete_draft(study=study)


@pytest.fixture
def filling(manager):
    """A draft, and the job that is to fill it."""
    study = make_study(manager.project, count=2, games=1, opened=False)
    drafts.add_systems(study=study, systems=[System("planner", "generator")])
    queue_generators(study, None)
    return study, Job.objects.get()


REMOVALS = pytest.mark.parametrize(
    ("remove", "reason"),
    [(remove_system, "planner has been removed from the study."), (delete_study, "The study has been deleted.")],
)


@REMOVALS
def test_a_job_for_what_was_removed_cannot_be_tried_again(manager, filling, remove, reason):
    study, job = filling
    cancel(job)
    assert status(manager, job)["retry_url"]
    remove(study)
    assert status(manager, job, "retry")["error"]["message"] == reason
    assert card(manager, job, "state", "retry_url", "obstacle") == ["cancelled", None, reason]


@REMOVALS
@pytest.mark.parametrize("when", ["waiting", "running"])
def test_a_job_for_what_is_removed_does_not_end_as_done(manager, filling, monkeypatch, remove, reason, when):
    study, job = filling
    if when == "waiting":
        remove(study)
    speaker = generating.Speaker
    monkeypatch.setattr(generating, "Speaker", lambda *arguments: remove(study) or speaker(*arguments))
    run_jobs()
    assert card(manager, job) == ["cancelled", reason]


def test_a_dismissed_failure_leaves_the_home_page_until_it_fails_again(manager, queue):
    project = manager.project
    job = queue(lambda project, progress: 1 / 0)
    run_jobs()
    failed_job(project, "Another")
    address = url("dismiss-job", project, job.pk)
    assert address in home(manager).text
    assert client_for(make_member(project, "reviewer")).post(address).status_code == 403
    for _ in range(2):
        page = client_for(manager).post(address, follow=True)
        assert [step.title for step in page.context["affairs"] if step.badge == "failed"] == ["Another"]
    assert status(manager, job, "retry")["state"] == "queued"
    run_jobs()
    assert address in home(manager).text
