"""The report on its page, in the API, in the admin and from the `export` command."""

import io
import json
import zipfile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator.accounts.access import url
from annotator.jobs.queueing import cancel
from docs.examples.answer_counts import answer_counts
from evaluation.reports import reporting
from evaluation.reports.files.catalogue import FILES
from evaluation.reports.files.wording import written
from evaluation.reports.review import AnalysisWrite, save_analysis
from evaluation.stats.analysis import Analysis, Rule
from evaluation.stats.rater_table import measure_table
from evaluation.stats.study_report import STATISTICS
from evaluation.studies.models import Judgment, Shown
from evaluation.studies.participants import exclude, reinstate
from tests.factories import client_for, make_member, make_project, run_jobs
from tests.report_factories import values
from tests.study_factories import judge_all, make_study


def get(member, route, study, *arguments, **query):
    return client_for(member).get(url(route, study.project, study.pk, *arguments), query)


def test_who_may_open_each_route(judged, project):
    other = make_project()
    members = [make_member(project, role) for role in ("evaluator", "annotator", "reviewer")]
    members.append(make_member(other, "manager"))
    for route, *arguments in (
        ("study-report",),
        ("study-items",),
        ("study-item", Shown.objects.first().pk),
        ("study-export", "judgments.csv"),
        ("study-recoding",),
        ("api-study-statistics",),
        ("api-study-judgments",),
        ("api-study-export", "bundle.zip"),
        ("api-study-decisions",),
        ("api-study-analysis",),
    ):
        reviewer = 403 if route in ("study-recoding", "api-study-analysis") else 200
        assert [get(each, route, judged, *arguments).status_code for each in members] == [403, 403, reviewer, 404], (
            route
        )
        assert client_for(members[-1]).get(url(route, other, judged.pk, *arguments)).status_code == 404


@pytest.mark.parametrize("rules", [(), (Rule("correctness", "Partial", "None"),)])
def test_one_data_set_has_one_alpha_everywhere(judged, manager, rules):
    save_analysis(study=judged, author=manager.user, write=AnalysisWrite("k", 0, Analysis(rules)))
    page = get(manager, "study-report", judged)
    alpha = values(page.context["report"], "agreement", "Correctness")["Alpha"]
    assert alpha == pytest.approx(1 - 23 * 8 / 256 if rules else 1 - 23 * 12 / 288)
    statistics = get(manager, "api-study-statistics", judged).json()
    assert next(t for t in statistics["tables"] if t["key"] == "agreement")["rows"][-1]["cells"][0]["value"] == alpha
    assert json.loads(get(manager, "study-export", judged, "statistics.json").content) == statistics
    whole = get(manager, "api-study-export", judged, "judgments.json")
    assert measure_table(whole.content, "f").criteria["correctness"].alpha == alpha
    client, rows, address = client_for(manager), [], url("api-study-judgments", manager.project, judged.pk)
    part = {"next": f"{address}?page_size=7"}
    while part["next"]:
        part = client.get(part["next"]).json()
        rows += part["results"]
    assert rows == whole.json()
    assert part["count"] == len(rows) > 7
    assert written(alpha, "coefficient") in page.text
    assert written(alpha, "coefficient") in get(manager, "study", judged).text


def test_an_undefined_figure_shows_its_reason_and_the_raw_agreement(judged, manager):
    assert (
        "undefined</a><small>no variation</small><small>raw 100.0%</small>" in get(manager, "study-report", judged).text
    )


def test_an_exclusion_is_on_the_page_until_it_is_reversed(judged, manager):
    participant = judged.participants.get(number=3)
    exclude(participant=participant, reason="<failed> controls")
    page = get(manager, "study-report", judged).text
    assert "Excluded: E3, with 4 judgments (&lt;failed&gt; controls)." in page
    assert 'id="majority-correctness-with-excluded"' in page
    assert get(manager, "study-items", judged, rater="E3").context["page"].paginator.count == 0
    assert get(manager, "study-items", judged, rater="E3", everyone=1).context["page"].paginator.count == 8
    reinstate(participant=participant)
    assert "xcluded" not in get(manager, "study-report", judged).text


def test_evaluators_are_pseudonymous_unless_a_manager_asks(judged, project, manager):
    def text_of(file, **query):
        content = get(manager, "api-study-export", judged, file, **query).content
        if not content.startswith(b"PK"):
            return content.decode()
        archive = zipfile.ZipFile(io.BytesIO(content))
        return b"".join(map(archive.read, archive.namelist())).decode()

    assert [file for file in FILES if "cyd" in text_of(file)] == []
    assert {file for file in FILES if "cyd" in text_of(file, names=1)} == {
        *("judgments.csv", "judgments.json", "judgments.xlsx", "bundle.zip")
    }
    for route in ("study-export", "api-study-export"):
        assert get(make_member(project, "reviewer"), route, judged, "judgments.csv", names=1).status_code == 403


def test_an_unknown_export_names_the_known_ones(judged, manager):
    response = get(manager, "api-study-export", judged, "tables.pdf")
    assert response.status_code == 400
    assert "tables.tex" in response.json()["error"]["message"]


@pytest.mark.parametrize("opened", [False, True])
def test_a_study_with_no_judgments_says_what_to_do_and_still_exports(project, manager, opened):
    study = make_study(project, count=2, games=2, opened=opened)
    assert "No judgments yet" in get(manager, "study-report", study).text
    assert "once they have been judged" in get(manager, "study-items", study).text
    assert {get(manager, "api-study-export", study, file).status_code for file in FILES} == {200}


def test_queries_do_not_grow_with_the_study(project, manager):
    counts = []
    for size in (2, 6):
        study = make_study(project, count=size, games=size)
        judge_all(study, make_member(project, "evaluator"))
        with CaptureQueriesContext(connection) as queries:
            for route in ("study-report", "study-items"):
                get(manager, route, study)
            client_for(manager).get(reverse("admin:studies_judgment_changelist"))
        counts.append(len(queries))
    assert counts[0] == counts[1]


class TestALargeStudy:
    @pytest.fixture(autouse=True)
    def _small_limit(self, monkeypatch):
        monkeypatch.setattr(reporting, "SMALL", 5)
        monkeypatch.setattr("evaluation.reports.api.LARGE", 5)

    def test_one_job_computes_the_report_and_a_change_is_never_passed_over(self, judged, manager):
        assert "a job computes" in get(manager, "study-report", judged).text
        assert get(manager, "api-study-statistics", judged).status_code == 202
        assert [job.state for job in run_jobs()] == ["done"]
        exported = json.loads(get(manager, "api-study-export", judged, "statistics.json").getvalue())
        assert get(manager, "api-study-statistics", judged).json() == exported
        assert "have changed" not in get(manager, "study-report", judged).text

        exclude(participant=judged.participants.get(number=1), reason="asleep")
        assert "have changed since" in get(manager, "study-report", judged).text
        assert b"asleep" in get(manager, "api-study-export", judged, "statistics.json").getvalue()
        ticket = get(manager, "study-report", judged).context["result"].ticket
        client_for(manager).post(url("compute-again", judged.project), {"ticket": ticket})
        run_jobs()
        assert "asleep" in get(manager, "study-report", judged).text

    def test_a_visit_does_not_restart_a_cancelled_job(self, judged, manager):
        get(manager, "study-report", judged)
        cancel(reporting.report_of(judged).last_job())
        assert "Compute it now" in get(manager, "study-report", judged).text
        assert run_jobs() == []


class TestAdmin:
    def act(self, member, action, *studies):
        fields = {"action": action, "_selected_action": [study.pk for study in studies]}
        return client_for(member).post(reverse("admin:studies_study_changelist"), fields)

    @pytest.mark.parametrize("file", ["judgments.csv", "judgments.json", "statistics.csv", "statistics.json"])
    def test_it_downloads_what_the_page_does(self, judged, manager, file):
        assert (
            self.act(manager, file.replace(".", "_"), judged).content
            == get(manager, "study-export", judged, file).content
        )
        for page in (
            reverse("admin:studies_study_changelist"),
            reverse("admin:studies_study_change", args=[judged.pk]),
        ):
            assert url("study-export", judged.project, judged.pk, file) in client_for(manager).get(page).text

    def test_several_studies_come_as_one_archive_without_another_projects(self, judged, project, manager):
        own, foreign = make_study(project, count=1, games=1), make_study(make_project(), count=1, games=1)
        archive = zipfile.ZipFile(io.BytesIO(self.act(manager, "judgments_csv", judged, own, foreign).content))
        assert set(archive.namelist()) == {f"study-{study.pk}-judgments.csv" for study in (judged, own)}

    def test_judgments_are_read_only_and_scoped(self, judged, manager):
        page = reverse("admin:studies_judgment_change", args=[Judgment.objects.first().pk])
        assert "Instruct B" in client_for(manager).get(page).text
        assert client_for(manager).post(page, {"comment": "changed"}).status_code == 403
        assert client_for(make_member(make_project(), "manager")).get(page).status_code == 302


def test_the_export_command(judged, project, manager, tmp_path):
    def export(*arguments):
        call_command("export", "study", *arguments, stdout=io.StringIO(), stderr=io.StringIO())

    export("-o", tmp_path / "all")
    assert {path.name for path in (tmp_path / "all").iterdir()} == set(FILES)
    export(judged.name, "--project", "main", "--to", "majority-acts.csv", "-o", tmp_path / "3.csv")
    assert (tmp_path / "3.csv").read_bytes() == get(manager, "study-export", judged, "majority-acts.csv").content
    export(str(judged.pk), "--names", "-o", tmp_path / "judgments.csv")
    assert "zoë" in (tmp_path / "judgments.csv").read_text(encoding="utf-8")
    with pytest.raises(CommandError, match="Say with --to"):
        export("-o", tmp_path / "results.csv")
    make_study(project, count=1, games=1)
    with pytest.raises(CommandError, match=r"Name one study.*Größe"):
        export("-o", tmp_path / "none")
    with pytest.raises(CommandError, match="graph"):
        call_command("export", "graphs", "-o", tmp_path / "none")
    assert not (tmp_path / "none").exists()


def test_a_new_statistic_needs_one_registration_and_old_bundles_still_recompute(judged, manager, monkeypatch, tmp_path):
    (tmp_path / "old.zip").write_bytes(get(manager, "study-export", judged, "bundle.zip").content)
    monkeypatch.setitem(STATISTICS, "Counting", answer_counts)
    assert "Answers given" in get(manager, "study-report", judged).text
    assert "Answers given" in get(manager, "api-study-statistics", judged).text
    assert "Answers given" in get(manager, "study-export", judged, "tables.tex").text
    assert "human,12" in get(manager, "study-export", judged, "answers.csv").text
    call_command("recompute", tmp_path / "old.zip", stdout=(out := io.StringIO()))
    assert "All equal the bundle's. It lacks 2 more" in out.getvalue()
    monkeypatch.delitem(STATISTICS, "Agreement")
    with pytest.raises(CommandError, match=r"agreement, row .* nothing now"):
        call_command("recompute", tmp_path / "old.zip")
