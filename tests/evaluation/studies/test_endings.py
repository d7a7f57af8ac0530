"""Which ending a crowd worker gets, and which code."""

import pytest

from annotator.assignments.models import Assignment, Pool
from annotator.assignments.pools import set_state
from evaluation.studies.models import Study
from evaluation.studies.participants import exclude
from tests.crowd_workers import EACH, ONE, Worker, codes_in
from tests.factories import client_for, make_member
from tests.study_factories import GOOD, make_study


def finishes(study):
    return Worker(study).judge(2)


def finishes_and_returns_after_the_close(study):
    worker = finishes(study)
    set_state(pool=study, state=Pool.State.CLOSED)
    return worker


def runs_out(study):
    Worker(study, "other").judge(2)
    return Worker(study).judge()


def waits(study):
    worker, other = Worker(study).judge(), Worker(study, "other")
    other.post("next")
    other.post("next", on_screen=1)
    return worker


def arrives_when_all_is_held(study):
    waits(study)
    return Worker(study, "late")


def is_closed_on(study):
    worker = Worker(study).judge()
    set_state(pool=study, state=Pool.State.CLOSED)
    return worker


def is_paused_on(study):
    worker = Worker(study).judge()
    set_state(pool=study, state=Pool.State.PAUSED)
    return worker


def is_excluded(study):
    worker = finishes(study)
    exclude(participant=study.participants.get(), reason="Too fast")
    return worker


@pytest.mark.parametrize("crowd", [EACH, ONE], ids=["each", "one"])
@pytest.mark.parametrize(
    ("story", "ending", "outcome", "own_code", "one_code"),
    [
        (finishes, "done", "finished", ["FIN1SHED"], ["FIN1SHED"]),
        (finishes_and_returns_after_the_close, "closed", "finished", ["FIN1SHED"], ["FIN1SHED"]),
        (runs_out, "finished", "out_of_work", ["RAN0UT"], ["FIN1SHED"]),
        (waits, "waiting", "out_of_work", ["RAN0UT"], ["FIN1SHED"]),
        (arrives_when_all_is_held, "waiting", "out_of_work", ["RAN0UT"], []),
        (is_closed_on, "closed", "out_of_work", ["RAN0UT"], ["FIN1SHED"]),
        (is_paused_on, "paused", None, [], []),
        (is_excluded, "excluded", "excluded", ["EXCL0"], ["FIN1SHED"]),
    ],
)
def test_each_ending_earns_its_own_code_and_one_code_goes_to_all_who_judged(
    project, crowd, story, ending, outcome, own_code, one_code
):
    worker = story(make_study(project, count=3, evaluators=1, limit=2, crowd=crowd))
    expected = (ending, outcome, *(own_code if crowd.endings else one_code))
    assert worker.told() == worker.told("leave") == expected
    assert codes_in(worker.client.get(worker.page)) == []
    assert codes_in(worker.post("next", on_screen=1)) == []


@pytest.mark.parametrize("limit", [None, 10])
def test_judging_all_that_there_is_finishes_the_task(project, limit):
    study = make_study(project, count=2, limit=limit, crowd=EACH)
    worker, halfway = Worker(study).judge(2), Worker(study, "w2").judge()
    completion = {"completion_code": "FIN1SHED", "redirect": "https://example.org/done"}
    assert worker.post("next").json()["completion"] == completion
    set_state(pool=study, state=Pool.State.CLOSED)
    assert worker.told() == ("closed", "finished", "FIN1SHED")
    assert halfway.told() == ("closed", "out_of_work", "RAN0UT")


@pytest.mark.parametrize("crowd", [EACH, ONE], ids=["each", "one"])
def test_leaving_frees_the_claims_at_once_earns_nothing_and_keeps_the_draft(project, crowd):
    study = make_study(project, count=3, evaluators=1, crowd=crowd)
    worker, other = Worker(study).judge(), Worker(study, "other")
    sheet = worker.post("next").json()["sheet"]
    worker.post("next", on_screen=2)
    draft = {"revision": 0, "answers": [{}, {}], "comment": "hm"}
    worker.client.put(sheet["draft_url"], draft, "application/json")
    assert other.told()[0] == "waiting"

    assert worker.told("leave") == worker.told("leave") == ("left", None)
    assert not Assignment.objects.filter(state="open").exists()
    assert worker.post("next").json()["sheet"]["work"]["comment"] == "hm"
    worker.post("leave")
    assert other.judge(2).told() == ("finished", "finished", "FIN1SHED")


def test_first_answers_are_named_at_the_ending_once_they_cannot_be_submitted(project):
    study = make_study(project, count=1, evaluators=1, crowd=EACH)
    worker = Worker(study)
    sheet = worker.post("next").json()["sheet"]
    draft = {"revision": 0, "answers": [GOOD, {}]}
    worker.client.put(sheet["draft_url"], draft, "application/json")
    assert worker.post("leave").json()["unfinished"] == []
    Worker(study, "other").judge()
    [named] = worker.post("next").json()["unfinished"]
    assert named["url"] == sheet["url"]
    assert "other evaluators have taken it" in named["locked"]
    worker.client.delete(named["draft_url"])
    assert worker.post("next").json()["unfinished"] == []


def test_an_excluded_worker_is_not_told_that_an_earlier_answer_counts(project):
    study = make_study(project, count=1, crowd=EACH)
    worker = Worker(study).judge()
    sheet = worker.client.get(worker.post("next").json()["last_url"]).json()
    worker.client.put(sheet["draft_url"], {"revision": 1, "answers": [{}, {}]}, "application/json")
    assert [each["locked"] for each in worker.post("next").json()["unfinished"]] == [""]
    exclude(participant=study.participants.get(), reason="Too fast")
    assert worker.post("next").json()["unfinished"] == []


def test_a_member_can_leave_too(project):
    member = Worker(make_study(project), client=client_for(make_member(project, "evaluator")))
    data = member.client.get(member.page).context["data"]
    member.post("next")
    assert member.client.post(data["leave_url"]).json()["ending"] == "left"
    assert Assignment.objects.get().slot is None
    assert data["sign_in_url"].startswith("/sign-in/?next=")


def test_a_worker_declines_consent_and_may_think_again(manager):
    study = make_study(manager.project, crowd=EACH, consent="May we?")
    worker = Worker(study)
    assert codes_in(worker.client.get(worker.page)) == codes_in(worker.post("leave")) == []
    declined = worker.client.post(worker.page, {"decline": "", "consent": "on"}, follow=True)
    assert (declined.context["data"]["ending"], codes_in(declined)) == ("declined", ["N0THANKS"])
    assert worker.told() == ("declined", "declined", "N0THANKS")
    assert study.participants.get().consented is None
    assert "declined consent" in client_for(manager).get(f"/p/main/studies/{study.pk}/").text
    assert "You have declined" in worker.client.get("/p/main/").text

    assert "May we?" in worker.client.get(f"{worker.page}?consent").text
    worker.client.post(worker.page, {"consent": "on"})
    assert worker.post("next").json()["sheet"]
    worker.client.post(worker.page, {"decline": ""})  # from a tab that still had the form
    assert Assignment.objects.get().slot is None
    assert worker.told()[0] == "declined"


def test_nobody_can_decline_what_was_not_asked(project):
    worker = Worker(make_study(project, crowd=EACH, instructions="Take care."))
    assert codes_in(worker.client.post(worker.page, {"decline": ""}, follow=True)) == []
    assert worker.post("next").json()["sheet"]


def test_a_latecomer_gets_the_code_for_no_work_before_the_consent_form(project):
    study = make_study(project, count=1, evaluators=1, crowd=EACH, consent="May we?")
    first, late = Worker(study), Worker(study, "late")
    first.client.post(first.page, {"consent": "on"})
    first.post("next")
    page = late.client.get(late.page)
    assert (page.context["data"]["ending"], codes_in(page)) == ("waiting", ["RAN0UT"])


def as_shown(page):
    return {field.name: field.value() for field in page.context["form"] if field.value() is not None}


@pytest.mark.parametrize("crowd", [EACH, ONE], ids=["each", "one"])
def test_saving_a_draft_as_it_is_shown_changes_nobodys_code(manager, crowd):
    study, client = make_study(manager.project, crowd=crowd, opened=False), client_for(manager)
    address = f"/p/main/studies/{study.pk}/setup/evaluators/"
    assert client.post(address, as_shown(client.get(address))).status_code == 302
    assert Study.objects.get().design.crowd == crowd


def test_a_manager_changes_the_codes_of_a_running_study(manager):
    study, client = make_study(manager.project, limit=2, crowd=ONE), client_for(manager)
    worker, page = is_excluded(study), f"/p/main/studies/{study.pk}/"
    assert codes_in(client_for(make_member(study.project, "reviewer")).get(page)) == []
    form = {"completion_code": "FIN1SHED", "excluded_completion_code": "EXCL0"}
    refused = client.post(f"{page}codes/", form | {"declined_redirect": "javascript:alert(1)"})
    assert "Give a whole address" in refused.text
    assert as_shown(refused).items() >= form.items()
    assert worker.told() == ("excluded", "excluded", "FIN1SHED")
    client.post(f"{page}codes/", form)
    assert worker.told() == ("excluded", "excluded", "EXCL0")
