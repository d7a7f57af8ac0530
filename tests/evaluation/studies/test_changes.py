"""A change of many rows is seen whole or not at all, whatever happens to it."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotator.assignments.models import Item
from annotator.corpus.models import GameVersion
from annotator.errors import ConflictError
from annotator.formats.tables import write_csv
from annotator.jobs import queueing, running
from annotator.jobs.models import Job
from annotator.library.importing import import_files
from annotator.storage.models import StoredFile
from evaluation.protocol.design import Sampling
from evaluation.reports import dashboard
from evaluation.studies import changes, downloads, drafts, ordering, orders, previews
from evaluation.studies.drawing import draw
from evaluation.studies.models import Candidate, Edition, Shown, Study
from evaluation.studies.opening import open_study
from evaluation.studies.records import export_candidates, load_record, study_file
from evaluation.studies.sweeping import LONGEST_CHANGE, sweep_all
from evaluation.studies.uploads import Upload, put_aside
from tests.corpus_files import GAME, LOG_PATH, MDC, MSDC, save
from tests.factories import client_for, make_games, make_member, run_jobs
from tests.study_factories import copy_study, judge_all, make_study

API = "/api/v1/projects/main/studies/"


class Killed(BaseException):
    """No handler catches it, so nothing is cleared away."""


@pytest.fixture
def draft(manager):
    return make_study(manager.project, count=20, games=4, opened=False, controls=25)


@pytest.fixture
def large(monkeypatch):
    for module in (ordering, previews, downloads):
        monkeypatch.setattr(module, "SMALL", 0)
    monkeypatch.setattr(queueing, "STOPPING_SECONDS", 0)


def after_batch(monkeypatch, number, act):
    """Do something once, between two batches."""
    original, done = changes.write_in_batches, []

    def write_in_batches(rows, write):
        rows = list(rows)
        for start in range(0, len(rows), 8):
            original(rows[start : start + 8], write)
            done.append(start)
            if len(done) == number:
                act()

    monkeypatch.setattr(changes, "write_in_batches", write_in_batches)


def kill():
    raise Killed


def contents(study):
    record = load_record(Study.objects.get(pk=study.pk))
    return record.study.scenarios, [(item.text, item.originals) for item in record.items]


def seen(browser, study):
    return browser.get(API).json(), browser.get(f"{API}{study.pk}/").json(), contents(study)


def outputs_for(study, text):
    return write_csv(["game", "utterance", "text"], [(e.game, e.utterance, text) for e in study_file(study).scenarios])


def has_no_hidden_rows():
    sizes = sum(Edition.objects.filter(live=True).values_list("size", flat=True))
    counts = (Item.objects.count(), Candidate._base_manager.count(), Study._base_manager.count())
    unopened = Shown.objects.filter(scenario__study__state="draft")
    return counts == (sizes, Candidate.objects.count(), Study.objects.count()) and not unopened.exists()


ORDERS = {
    "open": lambda study: orders.Open(),
    "resample": lambda study: orders.Resample(Sampling("test", 30), 9, None, from_split=True),
    "replace": lambda study: orders.SendOutputs(Upload("a.csv", outputs_for(study, "new"), "zebra-net"), sample=True),
}


@pytest.mark.parametrize("name", ORDERS)
def test_a_change_that_is_killed_changes_nothing_and_can_be_run_again(manager, draft, monkeypatch, name):
    browser, twin = client_for(manager), copy_study(study=draft)
    order = ORDERS[name](draft)
    ordering.carry_out(twin, order, None)
    before = seen(browser, draft)
    after_batch(monkeypatch, 5 if name == "replace" else 2, kill)
    with pytest.raises(Killed):
        ordering.carry_out(Study.objects.get(pk=draft.pk), order, None)
    assert not has_no_hidden_rows()
    assert seen(browser, draft) == before
    ordering.carry_out(draft, order, None)
    assert contents(draft) == contents(twin) != before[2]
    assert has_no_hidden_rows()


@pytest.mark.parametrize("state", ["draft", "open"])
def test_the_chores_clear_what_a_killed_opening_left(draft, monkeypatch, state):
    ordering.carry_out(draft, orders.Resample(Sampling("test", 10), draft.seed, None, from_split=True), None)
    if state == "draft":
        after_batch(monkeypatch, 1, kill)
    else:
        monkeypatch.setattr(ordering, "_follow_up", lambda *_: kill())
    with pytest.raises(Killed):
        ordering.carry_out(draft, orders.Open(), None)
    left = Candidate._base_manager.count()
    outputs = list(export_candidates(Study.objects.get()))
    sweep_all()
    assert Candidate._base_manager.count() == left  # it may still be running
    Study.objects.update(change_began=timezone.now() - LONGEST_CHANGE)
    sweep_all()
    assert Candidate._base_manager.count() < left
    assert (Study.objects.get().state, has_no_hidden_rows()) == (state, True)
    assert list(export_candidates(Study.objects.get())) == outputs


@pytest.mark.parametrize(
    ("meanwhile", "state", "cause"),
    [
        (lambda study: open_study(study=study), "open", "has been opened"),
        (lambda study: drafts.change_design(study=study, controls=0), "draft", "changed the draft meanwhile"),
        (lambda study: drafts.delete_draft(study=study), None, "has been deleted"),
    ],
)
def test_an_opening_gives_way_to_whatever_happens_meanwhile(draft, monkeypatch, meanwhile, state, cause):
    twin = copy_study(study=draft)
    open_study(study=twin)
    after_batch(monkeypatch, 1, lambda: meanwhile(Study.objects.get(pk=draft.pk)))
    with pytest.raises(ConflictError, match=cause):
        ordering.carry_out(draft, orders.Open(), None)
    assert Study.objects.filter(pk=draft.pk).values_list("state", flat=True).first() == state
    assert has_no_hidden_rows()
    if state == "open":
        assert contents(draft) == contents(twin)


def test_the_wizard_leaves_a_large_study_to_jobs(manager, large):
    make_games(manager.project, 3)
    browser = client_for(manager)

    def by_job(address, form):
        page = browser.post(address, form, follow=True)
        assert page.context["jobs"][0]["state"] == "queued"
        assert {job.state for job in run_jobs()} == {"done"}
        return browser.get(page.request["PATH_INFO"], follow=True)

    page = by_job("/p/main/studies/new/", {"name": "Pilot", "split": "test", "count": 12, "seed": 5})
    study = page.context["study"]
    steps = f"/p/main/studies/{study.pk}/setup"
    file = SimpleUploadedFile("ours.csv", outputs_for(study, "Ours says go"))
    assert "a job computes this" in browser.post(f"{steps}/systems/", {"upload": "", "file": file}, follow=True).text
    run_jobs()
    assert browser.get(f"{steps}/outputs/").context["found"].answered == {"ours": 12}
    assert "12 of 12" in by_job(f"{steps}/outputs/", {"system": "ours"}).text
    assert "It is in the outputs of ours." in browser.get(f"{steps}/review/").text
    by_job(f"{steps}/scenarios/", {"split": "test", "count": 15, "seed": 5})
    assert "Left out 3 scenarios." in by_job(f"{steps}/systems/", {"drop": ""}).text
    assert "0 of 36" in by_job(f"{steps}/review/", {}).text
    assert has_no_hidden_rows()
    assert not StoredFile.objects.exists()


def test_a_draft_takes_no_edit_and_no_second_job_while_one_opens_it(manager, draft, large):
    browser, steps = client_for(manager), f"/p/main/studies/{draft.pk}/setup"
    browser.post(f"{steps}/review/")
    for step, form in (("review", {}), ("review", {"delete": ""}), ("systems", {"remove": "zebra-net"})):
        assert "Wait for it to end" in browser.post(f"{steps}/{step}/", form, follow=True).text
    assert browser.patch(f"{API}{draft.pk}/", {"state": "open"}, "application/json").status_code == 409
    assert browser.get(f"{steps}/rubric/").url == f"{steps}/change/"
    assert [job.state for job in run_jobs()] == ["done"]
    Job.objects.update(state="queued")  # as if its worker had died just before it said so
    opened = contents(draft)
    assert ([job.state for job in run_jobs()], contents(draft)) == (["done"], opened)


@pytest.mark.parametrize(("when", "end", "state"), [(1, "cancelled", "draft"), (3, "done", "open")])
def test_a_cancelled_opening_says_truly_whether_it_opened(manager, draft, large, monkeypatch, when, end, state):
    def report_every_batch(change, stage, rows, total, write):
        for number, row in enumerate(rows, 1):
            if number % 8 == 1:
                change.progress(stage, number, total)
            write([row])
            if number == min(8 * when, total):
                queueing.cancel(Job.objects.get())

    client_for(manager).post(f"/p/main/studies/{draft.pk}/setup/review/")
    with monkeypatch.context() as patch:
        patch.setattr(running, "REPORT_SECONDS", 0)
        patch.setattr(changes.Change, "write", report_every_batch)
        job = run_jobs()[0]
    assert (job.state, Study.objects.get().state, has_no_hidden_rows()) == (end, state, True)
    if end == "cancelled":
        queueing.retry(job)
        assert ([job.state for job in run_jobs()], Study.objects.get().state) == (["done"], "open")


def test_a_large_file_that_is_refused_leaves_no_study(manager, large):
    file = SimpleUploadedFile("study.json", b'{"name": "Pilot", "design": {"sampling": {"count": 5}}}')
    browser = client_for(manager)
    address = browser.post("/p/main/studies/new/", {"study_file": file}).url
    [job] = run_jobs()
    assert job.message.startswith("study.json: There are no scenarios in the test split")
    assert "Back to New study" in browser.get(address).text
    assert browser.get(API).json()["results"] == []
    Study._base_manager.update(created=timezone.now() - timedelta(days=4))
    sweep_all()
    assert not Study._base_manager.exists()


def test_a_large_draft_is_gone_at_once_and_its_rows_by_a_job(manager, draft, large):
    client_for(manager).post(f"/p/main/studies/{draft.pk}/setup/review/", {"delete": ""})
    assert (Study.objects.count(), Item.objects.count()) == (0, 20)
    run_jobs()
    assert (Study._base_manager.count(), Item.objects.count(), Candidate._base_manager.count()) == (0, 0, 0)


def test_the_api_waits_for_a_large_study_and_needs_no_worker(transactional_db, manager, draft, large):
    browser = client_for(manager)
    file = b"".join(browser.get(f"{API}{draft.pk}/file/").streaming_content)
    made = browser.post(API, file, "application/json").json()
    opened = browser.patch(made["url"], {"state": "open"}, "application/json").json()
    assert (opened["state"], opened["scenarios"], Job.objects.count()) == ("open", 20, 0)


def test_stored_files_and_previews_follow_an_import_that_only_renames_a_game(manager, large, tmp_path):
    project, browser = manager.project, client_for(manager)

    def add(name, files):
        import_files(project=project, files=[(save(tmp_path / name, files), name)])

    def unmatched():
        address = f"/p/main/studies/{draft.pk}/setup/outputs/"
        browser.get(address)
        run_jobs()
        return browser.get(address).context["found"].unmatched

    add("graphs", MSDC | {name: data for name, data in MDC.items() if "logs/day" not in name})
    project.targets.update(split="test")
    draft = make_study(project, count=1, games=0, opened=False)
    put_aside(draft, Upload("ours.csv", write_csv(["game", "utterance", "text"], [("B7-A7-C7-7", 0, "go")])))
    file = downloads.contents_of(draft, "study")
    figures = dashboard.FIGURES.of(project, "", study=draft.pk)
    figures.store()
    assert GAME.encode() not in file.value()
    add("log", {LOG_PATH: MDC[LOG_PATH]})
    assert GAME.encode() in file.value()
    assert figures.current() is None
    assert unmatched()
    add("more", {name.replace(GAME, "B7-A7-C7-7"): data for name, data in MDC.items()})
    assert unmatched() == []


def test_drawing_decodes_no_game(project):
    make_games(project, 3)
    drawn = draw(project, Sampling("test", 10), 1)
    GameVersion.objects.update(data="damaged")
    assert draw(project, Sampling("test", 10), 1) == drawn


def test_a_large_studys_dashboard_counts_at_once_and_gets_its_figures_from_a_job(manager, monkeypatch):
    study = make_study(manager.project, count=4)
    for _ in range(2):
        judge_all(study, make_member(manager.project, "evaluator"))
    at_once = dashboard.dashboard(manager, study).figures
    monkeypatch.setattr(dashboard, "SMALL", 0)
    browser, poll = client_for(manager), f"/p/main/studies/{study.pk}/?live"
    assert all(text in browser.get(poll).text for text in ("8 of 12", "being computed"))
    run_jobs()
    assert dashboard.dashboard(manager, study).figures == at_once
    judge_all(study, make_member(manager.project, "evaluator"))
    assert all(text in browser.get(poll).text for text in ("12 of 12", "about once a minute"))
