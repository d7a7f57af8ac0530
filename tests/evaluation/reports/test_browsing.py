"""Systems' outputs side by side, and two studies side by side."""

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from msgspec.structs import replace

from annotator.accounts.access import url
from benchmarks.simulation import simulated_record
from evaluation.protocol.design import System
from evaluation.reports import browse_views, browsing
from evaluation.stats.analysis import Analysis, Inputs
from evaluation.stats.coded import Coded
from evaluation.stats.resampling import tail
from evaluation.stats.study_comparison import Side, compare_studies
from evaluation.stats.study_report import build_report
from tests.factories import client_for, make_member, make_project, run_jobs
from tests.report_factories import CORRECTNESS, cells, record_of, values
from tests.study_factories import GOOD, judge_all, make_builder_study, make_study

OUTPUTS = {
    "items": lambda turn: f"<b>ЁЛКА</b> {turn.utterance}" if turn.utterance % 2 else "plain",
    "echo": lambda turn: turn.text if turn.utterance == 0 else "other",
}


def get(member, route, study, *parts, **query):
    return client_for(member).get(url(route, study.project, study.pk, *parts), query)


@pytest.mark.parametrize("opened", [False, True])
def test_outputs_are_browsed_before_any_judgment(project, manager, monkeypatch, opened):
    monkeypatch.setattr(browse_views, "PAGE", 4)
    study = make_study(project, count=9, games=3, outputs=OUTPUTS, opened=opened)
    served = list(study.scenarios.order_by("item__position"))

    def listed(**query):
        return [row["scenario"] for row in get(manager, "study-browse", study, **query).context["rows"]]

    assert listed() + listed(page=2) + listed(page=99) == served
    odd = [each for each in served if each.utterance % 2]
    assert listed(q="ёлка") == listed(q="ёлка", system="items") == odd[:4] != []
    assert listed(q="ёлка", system="echo") == listed(only="missing") == []
    assert listed(only="shared") == [each for each in served if each.utterance == 0][:4]
    assert listed(stage="late") == [each for each in served if each.stage == "late"][:4]
    assert "There is no system “nobody”" in get(manager, "study-browse", study, system="nobody").text

    page = get(manager, "study-browse-scenario", study, odd[0].pk, q="ёлка")
    assert "&lt;b&gt;ЁЛКА" in page.text
    assert (page.context["place"], page.context["total"]) == (1, len(odd))
    assert page.context["next"].startswith(url("study-browse-scenario", project, study.pk, odd[1].pk) + "?q=")
    assert len(page.context["scene"]["events"]) == odd[0].item.moment
    assert get(manager, "study-browse-scenario", study, served[5].pk).context["list"].endswith("?page=2")
    assert get(manager, "study-browse-scenario", study, served[-1].pk + 99).url.endswith("/browse/")

    first = get(manager, "api-study-browse", study, q="ёлка").json()["results"][0]
    real = odd[0].version.events[odd[0].item.moment].text
    assert (first["utterance"], first["outputs"]["human"]) == (odd[0].utterance, {"text": real})
    for route, *parts in (("study-browse",), ("study-browse-scenario", odd[0].pk), ("api-study-browse",)):
        statuses = [get(make_member(project, role), route, study, *parts).status_code for role in ROLES]
        assert statuses == [403, 403, 200]
    study.refresh_from_db()
    assert not study.looked


ROLES = ("evaluator", "annotator", "reviewer")


def test_a_large_study_is_paged_at_once_and_searched_by_a_job(project, manager, monkeypatch):
    counts = []
    for size in (2, 6):
        study = make_study(project, count=size, games=size, outputs=OUTPUTS, opened=False)
        with CaptureQueriesContext(connection) as queries:
            get(manager, "study-browse", study)
        counts.append(len(queries))
    assert counts[0] == counts[1]
    small = get(manager, "study-browse", study, q="other").context["rows"]
    monkeypatch.setattr(browsing, "SMALL", 0)
    assert len(get(manager, "study-browse", study).context["rows"]) == 6
    assert "a job computes" in get(manager, "study-browse", study, q="other").text
    assert [job.state for job in run_jobs()] == ["done"]
    assert get(manager, "study-browse", study, q="other").context["rows"] == small != []
    study.design = replace(study.design, systems=(*study.design.systems, System("late", "upload")))
    study.save()
    assert "No output yet" in get(manager, "study-browse", study).text


def test_a_builders_outputs_come_with_their_effects(project, manager):
    study = make_builder_study(project, count=2, opened=False)
    scenario = study.scenarios.order_by("item__position").first()
    human, other = get(manager, "study-browse-scenario", study, scenario.pk).context["acts"]
    assert (human["title"], other["title"]) == ("human", "zebra-net")
    assert len(other["added"]) == len(human["added"]) + 1
    row = get(manager, "api-study-browse", study).json()["results"][0]
    assert row["run"] == scenario.utterance // 2
    assert row["outputs"]["human"]["moves"].startswith(("place ", "pick "))
    assert "utterance" not in row


def compared(one, other, analysis=None):
    inputs = [Inputs(one), Inputs(other, analysis or Analysis())]
    return compare_studies(*(Side(Coded(each), build_report(each)) for each in inputs))


def test_the_difference_between_studies_resamples_their_targets_together():
    one = simulated_record(1, scenarios=60, targets=30)
    other = simulated_record(2, scenarios=60, targets=30, skills={"human": 0.5, "new": 0.5})
    found = cells(compared(one, other), "figures-correctness", "human")

    targets = list(dict.fromkeys(each.target for each in one.scenarios + other.scenarios))

    def sums(record):
        totals = np.zeros((len(targets), 2))
        real = {item.id for item in record.items if "human" in item.originals}
        for sheet in record.judgments:
            [answer] = [answers for pk, answers in zip(sheet.order, sheet.answers, strict=True) if pk in real]
            target = targets.index(record.scenarios[sheet.scenario].target)
            totals[target] += (100 * (answer["correctness"] == "Full"), 1)
        return totals

    draws = np.random.RandomState(1).randint(len(targets), size=(2000, len(targets)), dtype=np.int32)
    a, b = (np.divide(*sums(record)[draws].sum(1).T) for record in (one, other))
    assert found["Difference"].value == pytest.approx(found["B"].value - found["A"].value)
    ends = found["Difference"].low, found["Difference"].high
    assert ends == pytest.approx(np.quantile(b - a, [tail(len(targets)), 1 - tail(len(targets))]), abs=0.3)


def test_a_criterion_that_is_measured_differently_is_left_out():
    record = record_of(CORRECTNESS, {"a": ["Full", "None"]})
    found = compared(record, record, Analysis(outcomes={"correctness": "None"}))
    assert found.tables == []
    assert found.notes[0] == "Correctness is left out: A reports % Full, and B % None."


def test_two_studies_are_compared_on_the_page_in_the_api_and_in_files(judged, project, manager):
    outputs = {"zebra-net": lambda turn: "changed", "extra": lambda turn: "more"}
    other = make_study(project, count=4, games=0, evaluators=1, outputs=outputs, name="<Second>", context=3)
    judge_all(other, make_member(project, "evaluator"), lambda shown: GOOD)
    query = {"with": other.pk}
    page = get(manager, "study-compare", judged, **query)
    found = page.context["comparison"]
    assert values(found, "figures-correctness", "zebra-net") == pytest.approx(
        {"A": 100 / 3, "B": 100, "Difference": 200 / 3}
    )
    design = {each.aspect: (each.a, each.b) for each in found.design}
    assert design.keys() == {"Systems", "Evaluators for each scenario", "Evaluators", "Context"}
    assert design["Context"] == ("At least 7 events", "At least 3 events")
    assert "“zebra-net” gave different outputs in 4 of the 4 scenarios in both." in found.notes
    assert "&lt;Second&gt;" in page.text
    assert get(manager, "api-study-compare", judged, **query).json()["systems"] == ["human", "zebra-net"]
    for route in ("study-compare", "api-study-compare"):
        assert "Design, Context. A: At least 7" in get(manager, route, judged, download="tables.tex", **query).text
    assert get(manager, "study-compare", judged, download="charts.zip", **query).content.startswith(b"PK")
    other.refresh_from_db()
    assert other.looked

    foreign = make_study(make_project(), count=1, games=1)
    for wrong in (foreign.pk, judged.pk, "x", ""):
        assert get(manager, "api-study-compare", judged, **{"with": wrong}).status_code == 400
    builders = make_builder_study(project, count=1, games=0)
    assert "different roles" in get(manager, "study-compare", judged, **{"with": builders.pk}).text
