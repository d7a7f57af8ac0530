"""Exports, bundles and item pages of Builder studies, pairs, spans, model judges and grown studies."""

import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.formats.tables import write_csv
from annotator.rubrics.rubric import Criterion, Option, Rubric
from annotator.rubrics.spans import Span
from annotator.world.acting import Act
from annotator.world.game import Place
from evaluation.protocol.crowd import Questionnaires, Screening
from evaluation.protocol.record import EvaluatorRecord
from evaluation.reports.files.bundle import zipped
from evaluation.reports.files.catalogue import Source
from evaluation.reports.files.publication import make_file
from evaluation.reports.reporting import StudySource, report_of
from evaluation.reports.shown_outputs import marked
from evaluation.stats.analysis import Inputs
from evaluation.stats.rater_table import measure_table
from evaluation.studies.models import Shown, Study
from evaluation.studies.records import load_record
from tests.evaluation.reports.test_files import csv_rows, unzipped
from tests.factories import client_for, make_member
from tests.report_factories import CORRECTNESS, record_of, values
from tests.study_factories import GOOD, GOOD_ACT, judge, judge_all, make_builder_study, make_study, take

ERRORS = Criterion("errors", "Errors", "spans", options=(Option("Colour"), Option("Place")))
PAIR = Criterion("best", "Preference", "ranking", ties=True)


@pytest.fixture
def exports(tmp_path):
    """Every file of a study, once its bundle has given the same ones again."""

    def of(study):
        source = StudySource(Study.objects.get(pk=study.pk))
        files = {name: make_file(source, name) for name in source.files if not name.endswith("xlsx")}
        (tmp_path / "b.zip").write_bytes(files["bundle.zip"])
        call_command("recompute", tmp_path / "b.zip", "-o", tmp_path / "out", stdout=io.StringIO())
        assert [name for name in files if (tmp_path / "out" / name).read_bytes() != files[name]] == []
        return files

    return of


def get(member, route, study, *parts):
    return client_for(member).get(url(route, study.project, study.pk, *parts))


def send(manager, route, study, body):
    response = client_for(manager).post(url(route, study.project, study.pk), body, "application/json")
    assert response.status_code < 300, response.text
    return response.json()


def test_a_builder_study_is_exported_with_runs_messages_and_moves(project, manager, exports):
    slip = Act((Place("red", (5, 1, 5)), Place("red", (5, 1, 5))), "[sic] Red here?")
    outputs = {"asker": lambda turn, real: slip}
    study = make_builder_study(project, count=10, games=3, turns="either", evaluators=2, outputs=outputs)
    for _ in range(2):
        judge_all(study, make_member(project, "evaluator"), lambda shown: GOOD_ACT)
    files = exports(study)
    rows = csv_rows(files["judgments.csv"])
    assert "utterance" not in rows[0]
    turns = {f"{row['game']}, " + (f"run {row['run']}" if row["run"] else f"message {row['message']}") for row in rows}
    assert turns == {str(scenario) for scenario in study.scenarios.all()}
    assert {bool(row["run"]) for row in rows} == {True, False}
    asked = {(row["moves"], row["text"]) for row in rows if row["systems"] == "asker"}
    assert asked == {("place red 5 1 5", "[sic] red here?")}
    assert measure_table(files["judgments.csv"], "j.csv").criteria["follows"].items == 20
    bundle = unzipped(files["bundle.zip"])
    record = json.loads(bundle["record.json"])
    assert not any("utterance" in scenario for scenario in record["scenarios"])
    originals = [item["originals"]["asker"] for item in record["items"] if "asker" in item["originals"]]
    assert originals[0] == {"moves": "place red 5 1 5, place red 5 1 5", "text": slip.text}
    methods = files["methods.txt"].decode()
    for words in ("what the Builder did", "Builder moved blocks or spoke next", "target was hidden", "net effect"):
        assert words in methods
    assert "the target," not in methods
    assert "undefined (no shared items) for What is wrong." in methods
    assert b"a third of the Builder's turns" in files["datasheet.md"]
    headings = [column.label for column in report_of(study).value().summary.table.columns]
    assert headings == ["Follows the instruction (% Fully)", "Asking or acting (% Right choice)", "Scenarios"]

    item = Shown.objects.filter(candidates__system="asker").first()
    page = get(manager, "study-item", study, item.pk)
    assert page.context["acts"][0]["added"] == [(5, 1, 5, "red")]
    assert page.context["scene"]["layouts"] == []
    listed = get(manager, "study-items", study).text
    assert "1 move: place red 5 1 5" in listed
    assert "utterance" not in listed


def test_spans_are_exported_and_marked_on_the_item_page(project, manager, exports):
    outputs = {"zebra-net": lambda turn: "🙂 <red> on top"}
    study = make_study(project, count=2, games=2, evaluators=2, outputs=outputs, rubric=Rubric((ERRORS,)))
    for spans in (["2-7 Colour"], ["2-7 Colour", "5-10 Place"]):

        def answer(shown, spans=spans):
            return {"errors": spans if "🙂" in shown.text else []}

        judge_all(study, make_member(project, "evaluator"), answer)
    files = exports(study)
    found = {(row["rater"], row["label"], row["words"]) for row in csv_rows(files["spans.csv"])}
    assert found == {("E1", "Colour", "<red>"), ("E2", "Colour", "<red>"), ("E2", "Place", "d> on")}
    assert "“human” had the lowest figure, 0.0%" in files["summary.txt"].decode()
    assert get(manager, "study-report", study).status_code == 200
    assert get(manager, "study-items", study).context["page"].paginator.count == 4
    item = Shown.objects.filter(candidates__system="zebra-net").first()
    assert '🙂 <mark>&lt;red&gt;</mark><span class="badge span-label">Colour</span> on' in (
        get(manager, "study-item", study, item.pk).text
    )


def test_overlapping_spans_are_cut_where_they_meet():
    assert marked("abcdef", [Span(1, 4, "A"), Span(3, 5, "B")]) == [
        ("a", False, ""),
        ("bc", True, ""),
        ("d", True, "A"),
        ("e", True, "B"),
        ("f", False, ""),
    ]


def test_pairs_are_exported_with_their_rivals_and_their_ties(project, exports):
    outputs = {name: lambda turn, name=name: name for name in ("one", "two")}
    study = make_study(project, count=6, games=6, evaluators=1, outputs=outputs, rubric=Rubric((PAIR,)), shown=2)
    judge_all(study, make_member(project, "evaluator"), lambda shown: {"best": 1})
    files = exports(study)
    rows = json.loads(files["judgments.json"])
    assert {(row["stored"], row["value"]) for row in rows} == {(1, 1.5)}
    assert {frozenset(row["on_screen"].split("|")) for row in rows} == {
        frozenset(pair) for pair in (("one", "two"), ("one", "human"), ("two", "human"))
    }
    for words in ("showed 2 of the 3 systems", "with ties allowed", "Bradley–Terry strengths"):
        assert words in files["methods.txt"].decode()
    assert b"tab:strengths-best" in files["paper.tex"]


def test_model_judges_are_named_as_models_and_never_mixed_with_people(project, manager, exports, tmp_path):
    study = make_study(project, count=6, games=6, evaluators=2, for_people=4)
    for _ in range(2):
        judge_all(study, make_member(project, "evaluator"))
    before = exports(study)
    stamp = report_of(study).stamp()
    items = [item.id for item in load_record(study).items]
    address = f"/api/v1/projects/main/studies/{study.pk}/judges/answers/"
    for name, answer in (("critic", GOOD | {"correctness": "None"}), ("bleurt", {"score": 0.25})):
        rows = [{"item": item, **answer} for item in items]
        client_for(manager).post(address, {"name": name, "rows": rows}, "application/json")
    assert report_of(study).stamp() != stamp
    files = exports(study)
    for name in ("judgments.csv", "judgments.json", "set-aside.csv"):
        assert files[name] == before[name]
    assert "model-judgments.csv" not in before
    rows = csv_rows(files["model-judgments.csv"])
    assert {(row["model"], row["model_kind"], row["value"], row["score"]) for row in rows} == {
        ("critic", "uploaded model", "Instruct B", ""),
        ("critic", "uploaded model", "None", ""),
        ("bleurt", "automatic metric", "", "0.25"),
    }
    report = report_of(study).value()
    assert (report.facts.complete, report.facts.planned, report.facts.scenarios) == (4, 4, 6)
    assert values([report.summary.table], "summary", "a", "human")["Correctness (% Full)"] == 100
    methods = files["methods.txt"].decode()
    assert "“critic” (a model, whose answers were uploaded) judged 12 items" in methods
    assert "a random 4 of the scenarios" in methods
    assert b"tab:combined-correctness" in files["paper.tex"]
    for table in report.tables:
        if any("critic" in row.labels or "bleurt" in row.labels for row in table.rows):
            assert table.section == "judges"
            assert "model" in f"{table.title} {table.heads}".lower() or "metric" in table.title.lower(), table.key
    assert "model-judgments.csv" in get(manager, "study-report", study).text
    assert "automatic metric" in get(manager, "study-item", study, items[0]).text

    bundle = unzipped(files["bundle.zip"])
    for old, new, cause in ((b'"None"', b'"Full"', "differences"), (b'"None"', b'"Nope"', "model critic's answer")):
        (tmp_path / "edited.zip").write_bytes(zipped(bundle | {"judges.json": bundle["judges.json"].replace(old, new)}))
        with pytest.raises(CommandError, match=cause):
            call_command("recompute", tmp_path / "edited.zip")


def test_a_models_results_are_shown_before_any_person_has_judged(project, manager):
    study = make_study(project, count=4, games=4)
    items = sorted(load_record(study).items, key=lambda item: "human" in item.originals)
    rows = [
        {"item": item.id, "correctness": "Full" if "human" in item.originals or number == 0 else "None"}
        for number, item in enumerate(items)
    ]
    send(manager, "api-study-judge-answers", study, {"name": "critic", "rows": rows})
    report = report_of(study).value()
    assert values(report, "judge-results", "critic", "Correctness", "% Full") == {"human": 100, "zebra-net": 25}
    page = get(manager, "study-report", study).text
    assert ("What the models alone found" in page, "alternative annotator" in page) == (True, False)
    assert get(manager, "study-export", study, "judge-results.csv").status_code == 200
    assert Study.objects.get(pk=study.pk).looked


def test_a_grown_study_says_what_was_added_and_that_results_had_been_seen(project, manager, exports):
    asked = Questionnaires(after=(Criterion("remarks", "Any remarks?", "text"),))
    study = make_study(project, count=3, games=3, evaluators=1, questionnaires=asked)
    judge_all(study, make_member(project, "evaluator"))
    get(manager, "study-report", study)
    draft = Study.objects.get(pk=send(manager, "api-study-addition", study, {"beside": "human"})["addition"]["id"])
    turns = study.scenarios.values_list("item__game__name", "utterance")
    file = SimpleUploadedFile("late.csv", write_csv(["game", "utterance", "text"], [(*turn, "new") for turn in turns]))
    client_for(manager).post(url("api-study-outputs", project, draft.pk), {"file": file, "system": "late"})
    send(manager, "api-study-waves", study, {})
    study = Study.objects.get(pk=study.pk)
    judge_all(study, make_member(project, "evaluator"), lambda shown: GOOD | {"correctness": "None"})
    files = exports(study)
    methods = files["methods.txt"].decode()
    for words in (
        "on 3 scenarios",
        "we added the system “late” (judged beside “human”), after we had looked at the results",
        "Questionnaires had 1 question after",
    ):
        assert words in methods
    assert "had been looked at" in files["summary.txt"].decode()
    assert "Drift between the waves" in get(manager, "study-report", study).text
    assert {(row["wave"], row["value"]) for row in csv_rows(files["judgments.csv"]) if row["systems"] == "human"} >= {
        ("0", "Full"),
        ("1", "None"),
    }
    assert get(manager, "api-study-browse", study).json()["count"] == 3
    assert "a study that had “late” from the start" in get(manager, "study-plan", study).text
    repeat = study.scenarios.filter(is_repeat=True).first()
    assert get(manager, "study-browse-scenario", study, repeat.pk).context["outputs"][-1][1].words == "new"


def test_those_who_failed_the_qualification_are_counted_and_not_listed_as_exclusions():
    record = record_of(CORRECTNESS, {"a": ["Full", "Full", "None"]})
    record.evaluators.extend(EvaluatorRecord(f"E{n}", True, "failed", True, "unqualified") for n in (4, 5))
    design = replace(record.study.design, screening=Screening(pass_mark=80))
    source = Source(Inputs(replace(record, study=replace(record.study, design=design))))
    assert "pass mark of 80% of the expected answers, which turned away 2 people" in source.methods
    assert source.report.facts.exclusions == []


@pytest.mark.parametrize(
    ("route", "parts", "is_look"),
    [
        ("study-report", (), True),
        ("study-items", (), True),
        ("api-study-statistics", (), True),
        ("api-study-judgments", (), True),
        ("study-export", ("summary.txt",), True),
        ("api-study-export", ("study.json",), False),
        ("study-browse", (), False),
    ],
)
def test_seeing_results_is_remembered(project, manager, route, parts, is_look):
    study = make_study(project, count=1, games=1)
    get(manager, route, study, *parts)
    member = make_member(project, "evaluator")
    judge(take(study, member), member)
    assert not Study.objects.get(pk=study.pk).looked
    get(manager, route, study, *parts)
    assert Study.objects.get(pk=study.pk).looked == is_look
