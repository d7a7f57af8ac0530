"""Stored results, with a kind of this test's own: the names of a project's members."""

import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import pytest
from django.db import connection
from django.http import HttpResponse
from django.test import RequestFactory
from django.utils import timezone

from annotator.accounts.access import url
from annotator.accounts.identity import erase
from annotator.errors import UserError
from annotator.jobs import result_pages, result_store, results
from annotator.jobs.models import Job, Piece, Queue, Result, Worker
from annotator.jobs.result_pages import download_when_ready, for_page
from annotator.jobs.results import KINDS, Kind
from annotator.progress import silent
from tests.factories import client_for, make_member, make_project, run_jobs


class Roll:
    def __init__(self, project):
        self.computed = 0
        self.small = False
        self.meanwhile = []  # each is called once, after the names have been read
        parts = (lambda project: project.members.count(), lambda project: self.small)
        self.value = Kind("roll", list[str], self._names, *parts).of(project, "Call the roll")
        self.file = Kind("roll-file", bytes, self._lines, *parts).of(project, "Write the roll")

    def _names(self, project, progress):
        self.computed += 1
        names = sorted(project.members.values_list("user__username", flat=True))
        if self.meanwhile:
            self.meanwhile.pop()()
        return names

    def _lines(self, project, progress):
        return (f"{name}\n".encode() for name in self._names(project, progress))


@pytest.fixture
def roll(project, monkeypatch):
    """A child process would not know these kinds. test_apart.py has real ones."""
    monkeypatch.setattr(results, "apart", lambda work, progress: work(progress))
    yield Roll(project)
    del KINDS["roll"], KINDS["roll-file"]


@pytest.fixture
def ann(project):
    return make_member(project, "manager", "ann")


def join(project, name):
    return make_member(project, "evaluator", name)


def let_a_minute_pass():
    Job.objects.exclude(finished=None).update(finished=timezone.now() - result_pages.REST)


def test_a_small_result_is_computed_at_once_and_not_stored(roll, ann):
    roll.small = True
    assert for_page(ann, roll.value).value == roll.value.value() == ["ann"]
    assert roll.file.download("roll", "txt").content == b"ann\n"
    assert not Result.objects.exists()
    assert not Job.objects.exists()


def test_many_visits_share_one_job_in_a_queue_of_its_own(roll, ann):
    waiting = [for_page(ann, roll.value) for _ in range(3)]
    assert [(each.value, each.jobs[0]["no_worker"]) for each in waiting] == [(None, True)] * 3
    assert [(job.state, job.queue) for job in run_jobs()] == [("done", Queue.RESULTS)]
    shown = for_page(ann, roll.value)
    assert (shown.value, shown.outdated, shown.jobs, shown.ticket) == (["ann"], None, [], "")
    assert (roll.value.value(), roll.computed) == (["ann"], 1)


def test_an_outdated_result_says_so_and_visits_renew_it_only_after_a_rest(roll, ann, project):
    for_page(ann, roll.value)
    run_jobs()
    join(project, "bob")
    shown = for_page(ann, roll.value)
    assert (shown.value, shown.outdated) == (["ann"], Result.objects.get().began)
    assert roll.value.current() is None
    assert run_jobs() == []
    let_a_minute_pass()
    assert for_page(ann, roll.value).outdated
    run_jobs()
    assert for_page(ann, roll.value).value == ["ann", "bob"]


def test_a_failure_is_shown_and_a_reviewer_can_ask_again(roll, project):
    def fail():
        raise UserError("The roll is torn.")

    rae = make_member(project, "reviewer", "rae")
    roll.meanwhile = [fail]
    for_page(rae, roll.value)
    run_jobs()
    shown = for_page(rae, roll.value)
    assert [(job["state"], job["message"]) for job in shown.jobs] == [("failed", "The roll is torn.")]
    assert shown.jobs[0]["retry_url"] is None  # or a manager would have two buttons for it
    assert not Result.objects.exists()
    stranger = make_member(make_project(), "manager")
    client_for(stranger).post(url("compute-again", stranger.project), {"ticket": shown.ticket})
    assert run_jobs() == []
    for back, place in (("/p/main/x/?a=1", "/p/main/x/?a=1"), ("//elsewhere.invalid/", "/p/main/")):
        assert client_for(rae).post(url("compute-again", project), {"ticket": shown.ticket, "back": back}).url == place
    assert [job.state for job in run_jobs()] == ["done"]


def test_inputs_that_change_and_change_back_do_not_make_a_result_current(roll, ann, project):
    roll.meanwhile = [lambda: join(project, "bob")]
    assert roll.value.value() == ["ann"]
    project.members.filter(user__username="bob").delete()
    assert roll.value.current() is None


def test_what_other_code_computed_is_never_shown(roll, ann):
    roll.value.store()
    Result.objects.update(definitions="of an earlier release")
    assert for_page(ann, roll.value).value is None


def test_requests_at_once_share_one_computation_with_no_worker(transactional_db, roll, ann):
    entered, release = Event(), Event()
    roll.meanwhile = [lambda: (entered.set(), release.wait(10))]

    def ask(_):
        try:
            return roll.value.value()
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        answers = threads.map(ask, range(4))
        entered.wait(10)
        release.set()
        assert list(answers) == [["ann"]] * 4
    assert roll.computed == 1


def test_an_erased_name_is_in_no_result_even_one_under_way(transactional_db, roll, ann, project):
    bob = join(project, "bob")
    roll.value.store()
    roll.meanwhile = [lambda: erase(user=bob.user, by=ann.user)]
    roll.file.store()
    assert [result_store.read(each).read() for each in Result.objects.all()] == [b"ann\n"]


def test_a_large_file_comes_back_whole(project):
    content = random.Random(1).randbytes(20 * result_store.PIECE_BYTES + 1)
    result = project.results.create(key="k")
    result.size = result_store.write(result, [content[:5], content[5:]])
    assert result_store.read(result).read() == content
    result.pieces.last().delete()
    with pytest.raises(UserError, match="cleared"):
        result_store.read(result)


def test_old_replaced_and_abandoned_results_are_cleared(roll, ann, project):
    for _ in range(4):
        latest = roll.value.store(silent)
    assert Result.objects.count() == 2
    old = roll.file.store()
    Result.objects.filter(pk=old.pk).update(began=timezone.now() - result_store.KEPT)
    project.results.create(key="killed", began=timezone.now() - timedelta(days=1))
    running = project.results.create(key="running")
    result_store.clear_results()
    assert set(Result.objects.all()) == {latest, running}
    assert {piece.result for piece in Piece.objects.all()} == {latest}


class TestADownload:
    @pytest.fixture
    def click(self, roll, ann, monkeypatch):
        def render(request, template, context):
            page = HttpResponse()
            page.context = context
            return page

        monkeypatch.setattr(result_pages, "render", render)
        return lambda address: download_when_ready(RequestFactory().get(address), ann, roll.file, "Roll", "txt")

    def test_with_no_worker_the_request_waits(self, click):
        response = click("/roll")
        assert (response.getvalue(), response["Content-Length"]) == (b"ann\n", "4")
        assert response["Content-Disposition"] == 'attachment; filename="roll.txt"'

    def test_it_holds_the_work_up_to_the_click_although_people_go_on(self, roll, click, project):
        Worker.objects.create(name="test")
        roll.file.store()
        join(project, "bob")
        waiting = click("/roll?names=1").url
        assert click(waiting).context["result"].jobs[0]["state"] == "queued"
        run_jobs()
        join(project, "cat")
        address = click(waiting).context["file_url"]
        assert "names=1" in address
        assert click(address).getvalue() == b"ann\nbob\n"
        Job.objects.update(finished=timezone.now() - result_pages.CLICK_LASTS)
        bookmarked = click(address).url
        run_jobs()
        assert click(click(bookmarked).context["file_url"]).getvalue() == b"ann\nbob\ncat\n"
        join(project, "dan")
        assert click("/roll").status_code == 302
