"""A judge's answers and a metric's scores, from a file, a script, or an evaluator who was a model."""

import csv
import io
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.errors import UserError
from annotator.formats.tables import write_csv
from annotator.rubrics.rubric import Criterion, Option, Rubric, default_rubric
from annotator.storage.models import StoredFile
from evaluation.judges import changes, uploading
from evaluation.judges.models import Judge, Verdict
from evaluation.judges.records import judges_of, judges_stamp
from evaluation.protocol.turn_fields import turn_fields
from evaluation.studies.models import Sheet
from evaluation.studies.participants import reinstate
from evaluation.studies.records import load_record
from tests.factories import client_for, make_member, run_jobs
from tests.study_factories import GOOD, judge_all, make_builder_study, make_study, take

RANKED = Rubric((*default_rubric().criteria, Criterion("best", "Preference", "ranking")))


@pytest.fixture
def study(manager):
    return make_study(manager.project, count=3)


def api(study):
    return f"/api/v1/projects/main/studies/{study.pk}/judges/"


def send(manager, study, rows, name="critic", query=""):
    return client_for(manager).post(f"{api(study)}answers/{query}", {"name": name, "rows": rows}, "application/json")


def items_of(study):
    return [item for item in load_record(study).items if not item.is_control]


@pytest.mark.parametrize("is_large", [False, True])
def test_the_template_is_filled_in_checked_and_used(manager, monkeypatch, is_large):
    study = make_study(manager.project, count=4, controls=100)
    monkeypatch.setattr(uploading, "SMALL", 0 if is_large else 2000)
    client = client_for(manager)
    tab = f"/p/main/studies/{study.pk}/judges/"
    template = client.get(f"{tab}items.csv").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(template)))
    assert {int(row["item"]): row["text"] for row in rows} == {item.id: item.text for item in items_of(study)}
    assert "zebra" not in template
    rows = [row | {"acts": "instruct b|Other", "correctness": "full"} for row in rows]
    rows[0]["correctness"] = "Mostly"
    rows[1]["item"] = next(item.id for item in load_record(study).items if item.is_control)
    file = SimpleUploadedFile("Critic 2.csv", write_csv(list(rows[0]), [list(row.values()) for row in rows]))

    address = client.post(tab, {"upload": "", "file": file}).url
    client.get(address)
    run_jobs()
    page = client.get(address).text
    assert "line 2: Correctness has no option &#x27;Mostly&#x27;" in page
    assert f"line 3: the study has no item {rows[1]['item']} to judge." in page
    assert judges_of(study) == []
    client.post(address)
    assert len(run_jobs()) == is_large
    [judge] = judges_of(study)
    acts = {"acts": ["Instruct B", "Other"]}
    wanted = {int(row["item"]): acts | {"correctness": "Full"} for row in rows[2:]} | {int(rows[0]["item"]): acts}
    assert (judge.name, judge.source, judge.answers, judge.unfit) == ("Critic 2", "upload", wanted, {"correctness": 1})
    assert not StoredFile.objects.filter(name__startswith="uploads/").exists()
    assert "no longer waiting" in client.get(address, follow=True).text


def test_a_script_reads_the_items_and_sends_its_answers_in_parts(manager, study):
    lines = [json.loads(line) for line in client_for(manager).get(f"{api(study)}items/").text.splitlines()]
    assert all("The world now" in line["scene"] for line in lines)
    assert send(manager, study, [lines[0] | GOOD], query="?preview=true").json()["answered"] == 1
    assert judges_stamp(study) == []
    send(manager, study, [line | GOOD | {"correctness": "Perhaps"} for line in lines[:3]])
    stamp = judges_stamp(study)
    assert send(manager, study, [line | GOOD for line in lines[1:]], "CRITIC").json()["extends"]
    [judge] = judges_of(study)
    assert judge.answers == {line["item"]: GOOD for line in lines} | {lines[0]["item"]: {"acts": GOOD["acts"]}}
    assert judge.unfit == {"correctness": 1}
    assert judges_stamp(study) != stamp
    assert load_record(study).evaluators == []


def test_a_metric_names_outputs_by_turn_and_system(manager):
    study = make_builder_study(manager.project, count=3, turns="either", outputs={"twin": lambda turn, real: real})
    record = load_record(study)
    rows = [
        {"game": each.game, **turn_fields("builder", each.utterance), "system": system, "Reward": score}
        for each, scores in zip(record.scenarios, [(0, 0), ("0,5", 1.5), ("inf", 1)], strict=True)
        for system, score in zip(("human", "Twin"), scores, strict=True)
    ]
    file = SimpleUploadedFile("reward.json", json.dumps([*rows, rows[0] | {"system": "other"}]).encode())
    preview = client_for(manager).post(f"{api(study)}file/", {"file": file}).json()
    assert [preview[kind]["count"] for kind in ("averaged", "unfit", "unmatched", "conflicting")] == [1, 1, 1, 0]
    [metric] = judges_of(study)
    assert metric.scores == {record.items[0].id: 0, record.items[1].id: 1}
    assert (metric.source, metric.answers, metric.unfit) == ("metric", {}, {"score": 1})


def test_ranks_spans_and_a_criterion_named_as_a_column(manager):
    spans = Criterion("text", "Errors", "spans", options=(Option("Verb"),))
    score = Criterion("score", "Score", "scale", options=(Option("1"), Option("2")))
    study = make_study(manager.project, count=2, rubric=Rubric((RANKED.criteria[-1], spans, score)))
    first, second, third, _ = (item.id for item in items_of(study))
    rows = [
        {"item": first, "best": 2, "answer_text": "0-1 verb", "text": "not an answer", "score": 2},
        {"item": second, "criterion": "Preference", "value": 1},
        {"item": second, "criterion": "text", "value": []},
        {"item": third, "best": 1},
    ]
    assert "does not rank all" in send(manager, study, rows).json()["unfit"]["first"][0]
    wanted = {first: {"best": 2, "text": ["0-1 Verb"], "score": 2}, second: {"best": 1, "text": []}}
    assert judges_of(study)[0].answers == wanted


def test_what_cannot_be_used_stores_nothing(manager, study):
    row = {"item": items_of(study)[0].id}
    send(manager, study, [row | {"score": 1}], "bleu")
    stamp = judges_stamp(study)
    for rows, name, words in (
        ([row | GOOD, row | {"correctness": "None"}], "a", "entry 1 and entry 2 differ on correctness"),
        ([row | {"score": 1}, row | {"score": 2}], "a", "differ on score"),
        ([row | GOOD | {"score": 1}], "a", "both answers and scores"),
        ([row | {"quality": 1}], "a", "Fill in any of the columns acts, correctness"),
        ([GOOD], "a", "item or game"),
        ([GOOD | {"game": "x"}], "a", "it needs `item`, or else `game`, `utterance` and `system`"),
        ([row | GOOD], " ", "Give the judge a name"),
        ([row | GOOD], "BLEU", "already has a judge called “bleu”"),
    ):
        assert words in send(manager, study, rows, name).json()["error"]["message"]
    assert judges_stamp(study) == stamp


def test_faulty_rows_are_listed_in_the_order_of_the_file(manager, study):
    backwards = sorted((item.id for item in items_of(study)), reverse=True)
    rows = [{"item": item, "correctness": answer} for answer in ("Perhaps", "Full") for item in backwards]
    preview = send(manager, study, rows, query="?preview=true").json()
    for kind in ("unfit", "conflicting"):
        assert [int(re.search(r"\d+", each)[0]) for each in preview[kind]["first"]] == [1, 2, 3, 4, 5, 6]


def test_a_large_judge_is_gone_at_once_and_swept_later(manager, study, monkeypatch):
    monkeypatch.setattr(changes, "SMALL", 1)
    send(manager, study, [{"item": item.id, **GOOD} for item in items_of(study)])
    changes.remove_judge(judge=Judge.objects.get())
    assert (judges_of(study), Verdict.objects.count()) == ([], 3)
    changes.sweep_removed()
    assert (Judge._base_manager.count(), Verdict.objects.count()) == (0, 0)


def test_an_evaluator_who_was_a_model_gives_their_places_back(manager):
    study = make_study(manager.project, count=3, evaluators=1, controls=100, rubric=RANKED)
    script, person = (make_member(manager.project, "evaluator") for _ in range(2))
    ranks = {None: 1, "zebra-net": 2, "human": 3}
    judge_all(study, script, lambda shown: GOOD | {"best": ranks[getattr(shown.candidates.first(), "system", None)]})
    assert not isinstance(take(study, person), Sheet)

    client = client_for(manager)
    given = {"evaluator": 2, "name": "scripted"}
    assert "E2 has judged nothing" in client.post(f"{api(study)}evaluator/", given, "application/json").text
    assert not study.participants.get(number=2).excluded
    form = {"adopt": "", "model-evaluator": 1, "model-name": "scripted"}
    client.post(f"/p/main/studies/{study.pk}/judges/", form)
    [judge] = judges_of(study)
    assert judge.answers == {item.id: GOOD | {"best": 1 + ("human" in item.originals)} for item in items_of(study)}
    record = load_record(study)
    assert ([each.name for each in record.evaluators], record.judgments) == (["E2"], [])
    assert not isinstance(take(study, script), Sheet)
    assert len(judge_all(study, person, lambda shown: GOOD | {"best": shown.position + 1})) == 3
    with pytest.raises(UserError, match="model judge"):
        reinstate(participant=study.participants.get(number=1))

    changes.remove_judge(judge=Judge.objects.get())
    record = load_record(study)
    assert [(each.name, each.excluded) for each in record.evaluators] == [("E1", True), ("E2", False)]
    assert len(record.judgments) == 6
