import pytest
from django.conf import settings
from django.utils import timezone

from annotator.errors import UserError
from annotator.jobs import running
from annotator.jobs.catalogue import TASKS, task
from annotator.jobs.models import Job, Worker
from annotator.jobs.queueing import cancel, enqueue
from tests.factories import client_for, run_jobs


@pytest.fixture
def queue(manager):
    """Queues a function as a job."""

    def queue_function(function):
        return enqueue(task("test")(function), {}, project=manager.project, title="Test", by=manager.user)

    yield queue_function
    TASKS.pop("test", None)


def status(manager, job, action=""):
    client, address = client_for(manager), f"/api/v1/projects/main/jobs/{job.pk}/"
    return (client.post(f"{address}{action}/") if action else client.get(address)).json()


def let_workers_die():
    Worker.objects.update(heartbeat=timezone.now() - 2 * settings.SILENCE)


def test_progress_can_be_read_while_the_job_runs(manager, queue):
    seen = []

    def work(project, progress):
        progress("Counting", 2, 5)
        seen.append(status(manager, job))
        return "Counted."

    job = queue(work)
    run_jobs()
    assert [seen[0][key] for key in ("state", "stage", "done", "total")] == ["running", "Counting", 2, 5]
    assert [status(manager, job)[key] for key in ("state", "message")] == ["done", "Counted."]


def test_a_waiting_job_says_when_no_worker_is_running(manager, queue):
    job = queue(lambda project, progress: "")
    assert status(manager, job)["no_worker"]
    Worker.objects.create(name="one")
    assert not status(manager, job)["no_worker"]
    let_workers_die()
    assert "No worker is running" in client_for(manager).get("/p/main/jobs/").text


@pytest.mark.parametrize(
    ("error", "message"),
    [(UserError("C3.xml: it is empty."), "C3.xml: it is empty."), (KeyError("x"), "KeyError: 'x'")],
)
def test_a_failed_job_shows_why_and_can_be_tried_again(manager, queue, error, message):
    faults = [error]

    def work(project, progress):
        if faults:
            raise faults.pop()
        return "Fine."

    job = queue(work)
    run_jobs()
    assert message in status(manager, job)["message"]
    assert status(manager, job, "retry")["state"] == "queued"
    assert [(each.state, each.message) for each in run_jobs()] == [("done", "Fine.")]
    assert status(manager, job, "retry")["error"]["code"] == "conflict"


def test_cancelling_stops_a_running_job_at_its_next_report(queue):
    steps = []

    def work(project, progress):
        for stage in ("first", "second"):
            progress(stage)
            steps.append(stage)
            cancel(job)

    job = queue(work)
    assert [each.state for each in run_jobs()] == ["cancelled"]
    assert steps == ["first"]


def test_a_cancelled_job_is_never_started(manager, queue):
    assert status(manager, queue(lambda project, progress: ""), "cancel")["state"] == "cancelled"
    assert run_jobs() == []


def test_a_dead_workers_job_goes_to_another_and_its_late_word_is_ignored(queue):
    outcomes = ["From the second worker.", "From the first worker."]
    queue(lambda project, progress: outcomes.pop(0))
    stalled = running.claim_next(Worker.objects.create(name="first"), "quick")
    running.recover()
    assert run_jobs() == []
    let_workers_die()
    running.recover()
    run_jobs()
    running.run(stalled)
    assert Job.objects.get().message == "From the second worker."


def test_a_job_that_keeps_killing_workers_fails_visibly(queue):
    queue(lambda project, progress: "")
    for number in range(running.MAX_CRASHES):
        assert running.claim_next(Worker.objects.create(name=str(number)), "quick")
        let_workers_die()
        running.recover()
    job = Job.objects.get()
    assert job.state == "failed"
    assert "worker died" in job.message
