import pytest

from annotator.errors import UserError
from annotator.jobs import running
from annotator.jobs.api import job_status
from annotator.jobs.catalogue import TASKS, task
from annotator.jobs.models import Job, Worker
from annotator.jobs.queueing import cancel, enqueue, retry
from tests.factories import run_jobs


@pytest.fixture
def large(project):
    """A job in three parts. `ran` lists its runs, and the parts in `broken` fail."""

    @task("test", split=lambda project: [{"part": n} for n in range(3)])
    def work(project, progress, part="whole"):
        job.ran.append(part)
        if part in job.broken:
            raise UserError(f"Part {part} is broken.")
        return "Done."

    job = enqueue(TASKS["test"], {}, project=project, title="Test", by=None)
    job.ran, job.broken = [], set()
    running.run(running.claim_next(Worker.objects.create(name="first"), "quick"))
    yield job
    del TASKS["test"]


def state(job):
    status = job_status(Job.objects.get(pk=job.pk))
    return status.state, status.done, status.total, status.message


def test_two_workers_take_a_part_each_and_the_job_ends_after_the_last(large):
    held = [running.claim_next(Worker.objects.create(name=name), "quick") for name in "ab"]
    running.run(held[1])
    run_jobs()
    running.recover()
    assert state(large) == ("running", 2, 3, "")
    running.run(held[0])
    run_jobs()
    assert large.ran == [1, 2, 0, "whole"]
    assert state(large)[0] == "done"


def test_a_failed_part_fails_the_job_and_alone_is_tried_again(large):
    large.broken.add(1)
    run_jobs()
    assert state(large) == ("failed", 0, None, "Part 1 is broken.")
    large.broken.clear()
    retry(large)
    run_jobs()
    assert large.ran == [0, 1, 2, 1, "whole"]


def test_cancelling_stops_the_parts(large):
    cancel(large)
    assert (run_jobs(), state(large)[0]) == ([], "cancelled")
    retry(large)
    run_jobs()
    assert state(large)[0] == "done"
