import json
import re

import pytest
from django.test import Client
from django.utils import timezone

from annotator.assignments.models import Assignment, Pool
from annotator.assignments.pools import set_state
from annotator.world.game import Message
from evaluation.protocol.crowd import Crowd
from evaluation.protocol.practice import standard_practice
from evaluation.studies.models import Candidate, Judgment, Sheet, Shown, Study
from evaluation.studies.records import load_record
from tests.factories import client_for, make_member
from tests.routes import project_addresses
from tests.study_factories import GOOD, judge, judge_all, make_study, take


class Evaluator:
    def __init__(self, study, client):
        self.client, self.next_url = client, f"/api/v1/projects/main/studies/{study.pk}/next/"

    def next(self, on_screen=None):
        return self.client.post(self.next_url, {"on_screen": on_screen}, "application/json")

    def send(self, sheet, **fields):
        body = {"key": "k", "revision": 0, "answers": [GOOD] * len(sheet["candidates"])} | fields
        return self.client.post(sheet["submit_url"], body, "application/json")


@pytest.fixture
def study(project):
    return make_study(project)


@pytest.fixture
def ada(study):
    return Evaluator(study, client_for(make_member(study.project, "evaluator")))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({}, "Dialogue acts needs an answer"),
        (GOOD | {"acts": []}, "Dialogue acts needs an answer"),
        (GOOD | {"correctness": ""}, "Correctness needs an answer"),
        (GOOD | {"correctness": None}, "got `null`"),
        (GOOD | {"correctness": "Perfect"}, "has no option 'Perfect'"),
        (GOOD | {"correctness": ["Full"]}, "takes one answer"),
        (GOOD | {"acts": ["Instruct B", "Sing"]}, "has no option 'Sing'"),
        (GOOD | {"mood": "Full"}, "no criterion 'mood'"),
    ],
)
def test_an_unknown_label_or_an_empty_answer_is_refused(ada, answer, cause):
    refused = ada.send(ada.next().json()["sheet"], answers=[GOOD, answer])
    assert refused.status_code == 400
    assert cause in refused.json()["error"]["message"]
    assert not Judgment.objects.exists()


def test_a_retry_stores_nothing_more_a_stale_tab_is_refused_and_a_change_is_appended(ada):
    sheet = ada.next().json()["sheet"]
    assert ada.send(sheet).json() == ada.send(sheet).json() == {"revision": 1}
    assert ada.send(sheet, key="other tab").status_code == 409
    changed = [GOOD | {"correctness": "None"}] * 2
    assert ada.send(sheet, key="change", revision=1, answers=changed).json() == {"revision": 2}
    assert list(Judgment.objects.order_by("revision").values_list("answers", flat=True)) == [[GOOD] * 2, changed]


def test_a_draft_is_kept_even_when_a_pause_refuses_the_judgment(study, ada):
    sheet = ada.next().json()["sheet"]
    set_state(pool=study, state=Pool.State.PAUSED)
    draft = {"revision": 0, "answers": [{"acts": ["Other"]}, {}], "comment": "hm", "seconds": 4}
    assert ada.client.put(sheet["draft_url"], draft, "application/json").status_code == 204
    assert ada.send(sheet).json()["error"]["message"] == "This study is paused."
    set_state(pool=study, state=Pool.State.OPEN)
    assert ada.next().json()["sheet"]["work"] == draft


def test_equal_texts_are_shown_once_and_count_for_both_systems(project):
    study = make_study(project, count=1, outputs={"echo": lambda turn: f" {turn.text.upper()} "})
    judge_all(study, make_member(project, "reviewer"))
    record = load_record(study)
    (item,), (judgment,) = record.items, record.judgments
    assert item.originals == {"echo": f" {item.originals['human'].upper()} ", "human": item.originals["human"]}
    assert (judgment.order, judgment.unblinded) == ([item.id], True)


def test_a_study_can_show_the_original_spelling(project):
    make_study(project, count=1, outputs={"loud": lambda turn: "Stop. NOW."}, one_surface_form=False)
    assert "Stop. NOW." in Shown.objects.values_list("text", flat=True)


@pytest.mark.parametrize("role", ["evaluator", "annotator"])
def test_no_response_tells_an_evaluator_what_the_scenario_does_not_show(project, role):
    outputs = {"zebra-net": lambda turn: f"Zebra SPELLING {turn.moment}"}
    study = make_study(project, count=3, games=3, outputs=outputs, controls=100, seed=987654321)
    colleague = make_member(project, "evaluator", "colleague")
    judge_all(study, colleague, comment="a colleague's remark")
    ada = Evaluator(study, client_for(make_member(project, role)))

    first = ada.next()
    responses = [
        first,
        ada.next(on_screen=1),
        ada.send(first.json()["sheet"], answers=[{}]),
        ada.client.get("/api/v1/schema/"),
    ]
    assert first.json()["sheet"]["work"]["answers"] == [{}, {}, {}]
    ids = {study.pk, *project.games.values_list("pk", flat=True), *study.items.values_list("pk", flat=True), 1, 2, 3}
    for address in ("/", "/projects/", "/account/", "/admin/", *project_addresses(project, ids)):
        responses.append(ada.client.get(address, follow=True))
    seen = "\n".join(f"{response.headers}\n{response.content.decode()}" for response in responses)
    served = list(study.scenarios.order_by("item__position")[:2])

    secrets = ["zebra-net", "SPELLING", "colleague", "987654321", *(game.name for game in project.games.all())]
    for scenario in study.scenarios.all():
        later = scenario.version.events[scenario.item.moment + 1 if scenario in served else 1 :]
        secrets += [json.dumps(each.text)[1:-1] for each in later if isinstance(each, Message) and len(each.text) > 25]
    assert len(secrets) > 15
    assert [secret for secret in secrets if secret in seen] == []
    assert not re.search(r'\bhuman\b|"control":', "\n".join(r.content.decode() for r in responses[:3] + responses[4:]))
    assert all(shown.text in seen or json.dumps(shown.text) in seen for shown in served[0].shown.all())
    assert Candidate.objects.filter(text__contains="SPELLING").count() == 3


def test_a_named_study_is_hidden_from_other_members(study, ada):
    Study.objects.update(everyone=False)
    assert ada.next().status_code == 404
    assert study.name not in ada.client.get("/p/main/").text


def test_a_crowd_worker_consents_practises_judges_and_gets_the_code(project):
    crowd = Crowd("C0DE", "https://example.org/done")
    study = make_study(project, limit=1, crowd=crowd, consent="May we keep your answers?", practice=standard_practice())
    other = make_study(project, games=0, name="For members")
    link, page = f"/crowd/{study.crowd_secret}/", f"/p/main/judge/{study.pk}/"
    worker = Evaluator(study, Client())
    assert 'value="5f3a"' in worker.client.get(f"{link}?PROLIFIC_PID=5f3a").text
    assert worker.client.post(link, {"participant": "5f3a"}).url == page
    assert Evaluator(other, worker.client).next().status_code == 404

    assert "only if you agree" in worker.client.post(page, follow=True).text
    assert worker.next().status_code == 409
    assert "Start judging" not in worker.client.post(page, {"consent": "on"}, follow=True).text
    assert worker.next().status_code == 409
    worker.client.post(f"/api/v1/projects/main/studies/{study.pk}/practised/")
    sheet = worker.next()
    assert "C0DE" not in sheet.text + worker.client.get(page).text + worker.next(on_screen=1).text
    worker.send(sheet.json()["sheet"])

    again = Evaluator(study, Client())
    again.client.post(link, {"participant": "5f3a"})
    assert again.next().json()["completion"] == {"completion_code": "C0DE", "redirect": "https://example.org/done"}
    assert [each.name for each in load_record(study).evaluators] == ["E1"]
    assert [each.user.label for each in study.participants.all()] == ["5f3a"]


def test_the_crowd_link_never_signs_anyone_in_as_a_member(manager):
    study, visitor = make_study(manager.project, crowd=Crowd()), Client()
    visitor.post(f"/crowd/{study.crowd_secret}/", {"participant": manager.user.username})
    assert visitor.get("/p/main/people/").status_code == 403
    guest = manager.project.members.exclude(pk=manager.pk).get()
    assert (
        "can only be an evaluator"
        in client_for(manager).post(f"/p/main/people/{guest.pk}/", {"role": "manager"}, follow=True).text
    )


def test_a_submission_can_claim_the_next_scenario_and_a_retry_claims_no_more(ada):
    first, second = ada.next().json()["sheet"], ada.next(on_screen=1).json()["sheet"]
    saved = ada.send(first, next={"on_screen": 2}).json()
    assert (saved["revision"], saved["next"]["judged"], saved["next"]["sheet"]["number"]) == (1, 1, 3)
    assert ada.send(first, next={"on_screen": 2}).json() == saved
    assert ada.next(on_screen=2).json() == saved["next"]
    assert ada.send(second, next={}, answers=[{}, {}]).status_code == 400
    assert (Judgment.objects.count(), Sheet.objects.count()) == (1, 3)
    assert ada.send(second, next={}).json()["next"]["sheet"]["number"] == 3


def test_a_newcomer_to_a_full_study_is_told_so_before_consent_and_practice(project):
    study = make_study(project, count=1, evaluators=1, consent="May we?", practice=standard_practice())
    first, late = (make_member(project, "evaluator") for _ in range(2))
    study.participants.create(user=first.user, number=1, consented=timezone.now(), introduced=True)
    newcomer, held = Evaluator(study, client_for(late)), take(study, first)

    def told():
        page = newcomer.client.get(f"/p/main/judge/{study.pk}/")
        assert "May we?" not in page.text
        assert page.context["data"]["rehearsal"] == []
        return page.context["data"]["ending"], newcomer.next().json()["ending"]

    assert told() == ("waiting", "waiting")
    Assignment.objects.update(expires=timezone.now())
    assert "May we?" in newcomer.client.get(f"/p/main/judge/{study.pk}/").text
    assert newcomer.next().status_code == 409
    judge(held, first)
    assert told() == ("finished", "finished")
