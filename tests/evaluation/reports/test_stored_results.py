"""A large study's pages, routes and files give what a small one's do."""

import re
import subprocess
import sys

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import get_resolver
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.formats.tables import write_csv
from annotator.jobs.models import Result
from annotator.jobs.results import KINDS
from evaluation.protocol.crowd import Crowd
from evaluation.reports import item_lists, reporting
from evaluation.reports.files.catalogue import FILES
from evaluation.reports.metrics import stored
from evaluation.reports.metrics.stored import metrics_of
from evaluation.reports.reporting import export_of
from evaluation.reports.review import AnalysisWrite, DecisionWrite, decide, save_analysis
from evaluation.stats.analysis import Analysis, Rule
from evaluation.studies.participants import exclude, reinstate
from tests.factories import client_for, make_member, run_jobs
from tests.study_factories import GOOD, judge_all, make_study


@pytest.fixture
def study(project):
    made = make_study(project, count=3, games=2)
    judge_all(made, make_member(project, "evaluator"))
    judge_all(made, make_member(project, "evaluator"), lambda shown: GOOD | {"correctness": "None"})
    return made


@pytest.fixture
def make_large(monkeypatch):
    def lower_the_limits():
        for module in (reporting, item_lists, stored):
            monkeypatch.setattr(module, "SMALL", 0)

    return lower_the_limits


def get(member, route, study, *parts, query=""):
    response = client_for(member).get(url(route, study.project, study.pk, *parts) + query)
    assert response.status_code == 200
    return response


def main_of(response):
    return re.sub(r'value="\w{32,}"|\s+', "", response.text.partition("<main")[2])


def listed_items(response):
    return [row["item"].id for row in response.context["rows"]]


def test_routes_answer_the_same_with_no_worker(study, manager, make_large):
    # A workbook holds the time at which it was made.
    files = [name for name in (*FILES, "agreement.csv") if not name.endswith("xlsx")]

    def answers():
        found = {file: get(manager, "api-study-export", study, file).getvalue() for file in files}
        found["metrics"] = get(manager, "api-study-metrics", study).content
        found["report"] = get(manager, "api-study-statistics", study).content
        found["part"] = get(manager, "api-study-export", study, "agreement.csv").getvalue()
        found["rows"] = get(manager, "api-study-judgments", study, query="?page=2&page_size=5&names=1").content
        return found

    small = answers()
    make_large()
    assert answers() == small
    assert Result.objects.count() == len(files) + 3
    unknown = client_for(manager).get(url("api-study-export", study.project, study.pk, "nothing.csv"))
    assert "There is no export 'nothing.csv'. Choose from judgments.csv" in unknown.json()["error"]["message"]


def test_pages_show_the_same_once_their_jobs_are_done(study, manager, make_large):
    exclude(participant=study.participants.get(number=1), reason="asleep")
    item = study.scenarios.first().shown.first().pk
    pages = [("study-report",), ("study-metrics",), ("study-items",), ("study-item", item)]

    def shown():
        return [main_of(get(manager, route, study, *parts, query="?everyone=1")) for route, *parts in pages]

    small = shown()
    make_large()
    assert ["ajobcomputesthis" in page for page in shown()] == [True, True, True, False]
    assert [job.state for job in run_jobs()] == ["done"] * 3
    assert shown() == small


def test_a_decision_shows_in_the_list_at_once(study, manager, make_large):
    make_large()
    query = "?criterion=correctness&state=open"
    get(manager, "study-items", study)
    run_jobs()
    first, *others = listed_items(get(manager, "study-items", study, query=query))
    write = DecisionWrite(key="k", revision=0, item=first, criterion="correctness", labels=["Full"])
    decide(study=study, reviewer=manager.user, write=write)
    after = get(manager, "study-items", study, query=query)
    assert (listed_items(after), after.context["result"].outdated) == (others, None)
    assert others


def test_a_stored_file_of_names_is_still_for_managers_and_is_audited(study, manager, make_large, project):
    make_large()
    for _ in range(2):
        get(manager, "study-export", study, "judgments.csv", query="?names=1")
    assert project.audit_log.filter(action__endswith="with people’s names").count() == 2
    address = url("study-export", project, study.pk, "judgments.csv")
    reviewer = client_for(make_member(project, "reviewer"))
    assert reviewer.get(f"{address}?names=1&since=0&ready=1").status_code == 403
    assert not reviewer.get(address).getvalue().splitlines()[0].endswith(b"name")


def test_every_input_is_in_the_stamps(study, manager, project):
    def recode():
        analysis = Analysis((Rule("correctness", "Partial", "None"),))
        save_analysis(study=study, author=manager.user, write=AnalysisWrite(key="k", revision=0, analysis=analysis))

    def change_the_design():
        study.design = replace(study.design, crowd=Crowd())
        study.save()

    def move_a_game():
        other = project.targets.create(corpus=project.corpora.get(key="mdc"), name="other")
        project.games.filter(pk=study.items.first().game_id).update(target=other)

    def rename_a_game():  # as the import of its log does, if it came as a graph
        project.games.filter(pk=study.items.first().game_id).update(name="B9-A9-C9-9")

    of_both = [
        lambda: judge_all(study, make_member(project, "evaluator")),
        lambda: exclude(participant=study.participants.get(number=1), reason="asleep"),
        recode,
        change_the_design,
        move_a_game,
        rename_a_game,
        lambda: reinstate(participant=study.participants.get(number=1)),
    ]
    of_metrics = [lambda: project.targets.update(split="val"), lambda: project.lexicons.create(name="a", entries=[])]
    wanted = [metrics_of(study), export_of(study, "bundle.zip")]
    for change in of_both + of_metrics:
        before = [each.stamp() for each in wanted]
        change()
        changed = [each.stamp() != stamp for each, stamp in zip(wanted, before, strict=True)]
        assert changed == [True, change in of_both], change


def test_a_drafts_replaced_output_outdates_its_metrics(project, manager, make_large):
    draft = make_study(project, count=2, games=1, opened=False)
    make_large()
    before = get(manager, "api-study-metrics", draft).json()
    rows = [(*each, "the red one") for each in draft.scenarios.values_list("item__game__name", "utterance")]
    file = SimpleUploadedFile("outputs.csv", write_csv(["game", "utterance", "text"], rows))
    sent = client_for(manager).post(url("api-study-outputs", project, draft.pk), {"file": file, "system": "zebra-net"})
    assert sent.status_code == 200, sent.text
    assert get(manager, "api-study-metrics", draft).json() != before


def test_a_worker_knows_every_kind_that_the_pages_ask_for():
    """It loads each app's tasks, and no views."""
    code = "import django; django.setup(); from annotator.jobs.results import KINDS; print(*KINDS)"
    known = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert get_resolver().url_patterns
    assert set(known.stdout.split()) == set(KINDS)
