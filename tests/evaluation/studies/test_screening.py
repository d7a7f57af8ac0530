"""A qualification, failed controls, questionnaires, and paying for it all."""

import csv
import io
from datetime import timedelta

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotator.accounts.identity import erase
from annotator.assignments.models import Assignment, Pool
from annotator.assignments.pools import set_state
from annotator.rubrics.rubric import Condition, Criterion, Option
from evaluation.protocol.crowd import Completion, Crowd, OtherEndings, Questionnaires, Screening, screening_sentences
from evaluation.protocol.design import Practice, PracticeCandidate
from evaluation.protocol.quality import conduct_of
from evaluation.studies.marking import agrees
from evaluation.studies.opening import problems
from evaluation.studies.participants import reinstate
from evaluation.studies.records import load_record
from tests.crowd_workers import Worker
from tests.factories import client_for
from tests.study_factories import GOOD, make_study

CROWD = Crowd("FIN1SHED", "", OtherEndings(unqualified=Completion("N0PASS"), failed_controls=Completion("CTRL0")))
BAD = GOOD | {"correctness": "None"}
PRACTICE = tuple(Practice("demo-armchair", n, (PracticeCandidate("go on", GOOD, f"Secret {n}"),)) for n in (2, 3))
YES_NO = (Option("Yes"), Option("No"))
ASKED = Questionnaires(
    before=(
        Criterion("played", "Played?", "single", options=YES_NO),
        Criterion(
            "where", "Where?", "multiple", options=(Option("PC"), Option("Phone")), when=Condition("played", "Yes")
        ),
    ),
    after=(Criterion("hard", "Hard?", "scale", options=tuple(map(Option, "123"))), Criterion("say", "Say", "text")),
)


def ending(worker):
    reply = worker.post("next").json()
    return reply["ending"], (reply["completion"] or {}).get("completion_code")


def until_control(worker):
    """Skip the scenarios that the world gives no control for."""
    while len((sheet := worker.post("next").json()["sheet"])["candidates"]) < 3:
        worker.post(f"sheets/{sheet['number']}/judgments", key="k", revision=0, skip="No control")
    return worker


def judge(worker, answers, seconds=0):
    sheet = worker.post("next").json()["sheet"]
    work = {"key": "k", "revision": 0, "answers": [answers] * len(sheet["candidates"]), "seconds": seconds}
    return worker.post(f"sheets/{sheet['number']}/judgments", **work, next={}).json()["next"]["ending"]


def test_a_qualification_has_one_try_and_no_way_round(project):
    study = make_study(project, crowd=CROWD, consent="May we?", practice=PRACTICE, screening=Screening(pass_mark=75))
    passer, failer = Worker(study), Worker(study, "w2")
    assert passer.post("qualification", number=1, answers=[GOOD]).status_code == 409  # before consent
    for worker in (passer, failer):
        page = worker.client.post(worker.page, {"consent": "on"}, follow=True)
        assert "Secret" not in page.text
        assert [each["expected"] for each in page.context["data"]["rehearsal"]] == [None] * 2
        assert worker.post("practised").status_code == worker.post("next").status_code == 409
        assert worker.post("qualification", number=2, answers=[GOOD]).status_code == 409
        assert worker.post("qualification", number=1, answers=[{}]).status_code == 400
        first = worker.post("qualification", number=1, answers=[BAD]).json()
        assert (first["expected"][0]["feedback"], first["passed"]) == ("Secret 2", None)
        assert worker.post("qualification", number=1, answers=[GOOD]).json()["answers"] == [BAD]
        assert [each["marking"]["number"] for each in worker.client.get(worker.page).context["data"]["rehearsal"]] == [
            2
        ]
    assert passer.post("qualification", number=2, answers=[GOOD]).json()["passed"] is True  # 3 of 4
    assert ending(passer) == (None, None)
    assert failer.post("qualification", number=2, answers=[BAD]).json()["passed"] is False
    assert failer.post("qualification", number=2, answers=[GOOD]).json()["passed"] is False
    failer.post("practised")
    assert ending(failer) == ("unqualified", "N0PASS")
    assert list(study.participants.order_by("number").values_list("score", flat=True)) == [75, 50]
    reinstate(participant=study.participants.get(excluded=True))
    assert ending(failer) == (None, None)
    ended = [(each.ended, each.excluded) for each in load_record(study).evaluators]
    [sentence] = screening_sentences(study.design.screening, Questionnaires(), ended)
    assert sentence.endswith("turned away 1 person, of whom the researchers let 1 back in.")


@pytest.mark.parametrize(
    ("given", "right"),
    [(["5-7 A"], True), (["0-4 A"], False), (["4-9 B"], False), ([], False), (["4-9 A", "20-22 A"], False)],
)
def test_a_span_is_right_if_it_overlaps_under_the_same_label(given, right):
    assert agrees(Criterion("e", "E", "spans", options=(Option("A"), Option("B"))), given, ["4-9 A"]) is right


def test_rules_that_cannot_work_keep_a_study_from_opening(project):
    assert len(problems(make_study(project, opened=False, screening=Screening(80, 2)))) == 2


def test_failed_controls_end_a_part_until_a_manager_undoes_it(project):
    study = make_study(project, count=12, games=12, crowd=CROWD, controls=100, screening=Screening(failed_controls=2))
    worker = Worker(study)
    assert [judge(until_control(worker), answers) for answers in (GOOD, BAD, GOOD)] == [None, None, "failed_controls"]
    assert ending(worker) == ("failed_controls", "CTRL0")
    assert not Assignment.objects.exclude(slot=None).exists()
    record = load_record(study)
    assert [each.counted for each in record.judgments if each.answers] == [False] * 3
    assert (record.evaluators[0].reason, conduct_of(record)["E1"].failed) == ("Failed 2 of 3 controls", 2)
    reinstate(participant=study.participants.get())
    assert [each.counted for each in load_record(study).judgments if each.answers] == [True] * 3
    assert [judge(until_control(worker), GOOD) for _ in range(2)] == [None, "failed_controls"]


def test_one_who_has_left_is_not_led_back_to_a_scenario(project):
    worker = Worker(make_study(project, crowd=CROWD))
    worker.post("next")
    left = worker.post("leave").json()
    assert (left["ending"], left["last_url"]) == ("left", None)


def table(client, study, file, **rates):
    data = client.get(f"/api/v1/projects/main/studies/{study.pk}/evaluators/{file}", rates).content
    return data.decode() if file.endswith("txt") else list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_questionnaires_come_first_and_last_and_go_with_the_person(manager, project):
    study = make_study(project, crowd=CROWD, limit=1, questionnaires=ASKED)
    workers = sayer, skipper, leaver = [Worker(study, name) for name in ("w1", "w2", "w3")]
    for worker, played in zip(workers, ("Yes", "No", "No"), strict=True):
        first = worker.client.get(worker.page).url
        assert worker.post("next").status_code == 409
        assert worker.client.post(f"{worker.page}after/", {"skip": ""}).status_code == 302
        assert list(worker.client.post(first, {"q-played": "Yes"}).context["form"].errors) == ["where"]
        worker.client.post(first, {"q-played": played, "q-where": ["PC", "Phone"]})
        worker.client.post(first, {"q-played": "No"})
        judge(worker, GOOD)
        assert ending(worker) == ("done", None)
    last = leaver.post("next").json()["questionnaire_url"]
    set_state(pool=study, state=Pool.State.CLOSED)
    sayer.client.post(last, {"q-hard": "3", "q-say": "=1+1"})
    skipper.client.post(last, {"q-hard": "1", "skip": ""})
    assert ending(sayer) == ending(skipper) == ("closed", "FIN1SHED")

    client = client_for(manager)
    assert table(client, study, "approve.txt") == "w1\nw2\nw3"
    assert [list(row.values())[2:] for row in table(client, study, "questionnaires.csv")] == [
        ["Yes", "PC|Phone", "3", "'=1+1"],
        ["No", "", "", ""],
        ["No", "", "", ""],
    ]
    page = f"/p/main/studies/{study.pk}/evaluators/"
    book = openpyxl.load_workbook(io.BytesIO(client.get(page, {"download": "questionnaires.xlsx"}).content))
    assert (book.active["F2"].value, book.active["F2"].data_type) == ("=1+1", "s")
    before, after = client.get(page).context["summaries"]
    assert [(row.cells[0].count, row.cells[0].n) for row in before.rows] == [(1, 3), (2, 3), (1, 1), (1, 1)]
    assert after.rows[-1].cells[0].value == 3

    erase(user=study.participants.get(number=1).user, by=manager.user)
    assert list(table(client, study, "questionnaires.csv")[0].values())[2:] == [""] * 4
    assert table(client, study, "approve.txt") == "w2\nw3"


def test_the_evaluator_table_and_the_lists_for_prolific(manager, project):
    study, client = make_study(project, count=12, games=12, crowd=CROWD, limit=2, controls=100), client_for(manager)
    page = f"/p/main/studies/{study.pk}/evaluators/"

    def work(name, *sheets):
        worker = Worker(study, name)
        for answers, seconds in sheets:
            judge(until_control(worker), answers, seconds)
        with CaptureQueriesContext(connection) as queries:
            client.get(page)
        return len(queries)

    few = work("quick", (BAD, 120), (GOOD, 180))
    work("-slow", (BAD, 600), (BAD, 601))
    assert work("partial", (BAD, 360)) == few
    rates = {"reward": "1.50", "per_scenario": "0.1", "hourly": "9"}
    assert table(client, study, "bonuses.txt", **rates) == "quick,0.20\n-slow,0.20"  # no time has really gone by
    study.participants.update(arrived=timezone.now() - timedelta(hours=1))
    columns = ("name", "status", "active_minutes", "controls", "controls_failed", "pay", "pay_per_hour")
    assert [[row[name] for name in columns] for row in table(client, study, "evaluators.csv", **rates)] == [
        ["quick", "finished", "5.0", "2", "1", "1.7", "20.4"],
        ["'-slow", "finished", "20.02", "2", "0", "3.01", "9.02"],
        ["partial", "unfinished", "6.0", "1", "0", "0.0", "0.0"],
    ]
    assert table(client, study, "approve.txt") == "quick\n-slow"
    set_state(pool=study, state=Pool.State.CLOSED)
    assert table(client, study, "bonuses.txt", **rates) == "quick,0.20\n-slow,1.51\npartial,0.90"
    assert table(client, study, "bonuses.txt", **rates, bonus="out_of_work") == "partial,0.90"
    assert list(client.get(page, {"reward": "NaN", "download": "bonuses.txt"}).context["form"].errors) == ["reward"]
