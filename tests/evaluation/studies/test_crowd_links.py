"""What a crowd link opens, who it takes someone for, and the way back to it."""

import html
import re

import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from annotator.accounts.models import User
from annotator.assignments.models import Pool
from annotator.assignments.pools import set_state
from evaluation.studies.models import Judgment
from evaluation.studies.participants import join_crowd
from tests.crowd_workers import EACH, ONE, Worker, codes_in
from tests.factories import client_for
from tests.study_factories import GOOD, make_study


@pytest.fixture
def first(project):
    return make_study(project, name="Alpha", limit=1, crowd=EACH)


@pytest.fixture
def second(project, first):
    return make_study(project, name="Beta", games=0, limit=1, crowd=EACH)


def link(study):
    return f"/crowd/{study.crowd_secret}/"


def test_one_studys_link_opens_nothing_of_another_with_a_borrowed_id(first, second):
    owner = Worker(second).judge()
    client, api = Worker(first).client, f"/api/v1/projects/main/studies/{second.pk}"
    borrower = Worker(second, client=client)
    work = {"revision": 1, "answers": [GOOD] * 2}
    replies = [
        client.get(owner.page),
        client.post(owner.page),
        client.get(f"{api}/sheets/1/"),
        client.put(f"{api}/sheets/1/draft/", work, "application/json"),
        borrower.post("sheets/1/judgments", key="other", **work),
        *map(borrower.post, ("next", "leave", "practised")),
    ]
    assert {reply.status_code for reply in replies} == {404}
    home = client.get("/p/main/").text
    assert ("Alpha" in home, "Beta" in home) == (True, False)
    assert second.crowd_secret not in client.get(f"/sign-in/?next={owner.page}", follow=True).text
    assert Judgment.objects.count() == 1
    assert owner.told() == ("done", "finished", "FIN1SHED")


def test_a_worker_with_both_links_does_both_as_one_person(first, second):
    worker = Worker(first, "w1")
    worker.client.post(link(second), {"participant": "W1"})
    other_tab = Worker(second, client=worker.client)
    worker.judge()
    other_tab.judge()
    assert first.participants.get().user == second.participants.get().user

    Session.objects.all().delete()
    assert other_tab.post("next").status_code == 401
    worker.client.post(link(first), {"participant": "w1"})
    assert other_tab.told() == ("done", "finished", "FIN1SHED")

    join_crowd(pool=second, crowd_id="w2")
    worker.client.post(link(first), {"participant": "w2"})
    assert other_tab.post("next").status_code == 404


def test_a_session_that_names_no_link_keeps_its_only_study_and_gains_no_other(first, second):
    client = client_for(join_crowd(pool=first, crowd_id="w1").memberships.get())
    assert Worker(first, client=client).post("next").status_code == 200
    join_crowd(pool=second, crowd_id="w1")
    assert Worker(first, client=client).post("next").status_code == 200
    assert Worker(second, client=client).post("next").status_code == 404


def test_a_session_that_could_be_of_two_links_is_signed_out_so_its_answers_wait(first, second):
    join_crowd(pool=first, crowd_id="w1")
    client = client_for(join_crowd(pool=second, crowd_id="w1").memberships.get())
    assert Worker(first, client=client).post("next").status_code == 401
    assert "Open your link again" in client.get("/sign-in/").text
    client.post(link(first), {"participant": "w1"})
    assert [Worker(s, client=client).post("next").status_code for s in (first, second)] == [200, 404]


def test_letter_case_makes_no_second_person_and_merges_no_stored_ones(project, first, second):
    assert join_crowd(pool=first, crowd_id="Zoë") == join_crowd(pool=first, crowd_id="ZOË")
    stored = [User.objects.create_user(f"guest-{n}", crowd_id=n) for n in ("ab1", "AB1")]
    for user, study in zip(stored, (first, second), strict=True):
        project.members.create(user=user, role="evaluator")
        study.people.add(user)
    assert [join_crowd(pool=study, crowd_id="Ab1") for study in (first, second)] == stored
    assert [join_crowd(pool=first, crowd_id=name) for name in ("ab1", "AB1")] == stored


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("PROLIFIC_PID=&workerId=A1", "A1"),
        ("PROLIFIC_PID=%20&participant=&workerId=A1", "A1"),
        ("PROLIFIC_PID={{%PROLIFIC_PID%}}&workerId=A1", "A1"),
        ("PROLIFIC_PID=5f&PROLIFIC_PID=&workerId=A1", "5f"),
        ("PROLIFIC_PID={{%PROLIFIC_PID%}}", ""),
    ],
)
def test_the_first_real_id_in_the_link_is_offered(first, query, found):
    assert Client().get(f"{link(first)}?{query}").context["form"]["participant"].value() == found


def test_a_signed_out_worker_is_sent_back_to_their_own_link(first, second):
    worker = Worker(first)
    own = f"{link(first)}?participant=w1"
    assert worker.client.get(worker.page).context["data"]["sign_in_url"] == own
    assert worker.client.post("/sign-out/", follow=True).redirect_chain[-1][0] == own
    for address in ("/", "/p/main/", "/account/", worker.page):
        assert worker.client.get(address, follow=True).redirect_chain[-1][0] == own
    worker.client.post(link(second), {"participant": "w1"})
    Session.objects.all().delete()
    assert worker.client.get(worker.page, follow=True).redirect_chain[-1][0] == own

    stranger = Client().get(worker.page, follow=True).text
    assert "Open your link again" in stranger
    assert [each for each in (first.crowd_secret, first.name, "password") if each in stranger] == []


@pytest.mark.parametrize("target", ["//[", "/nowhere", f"/p/main/judge/{10**30}/", "%00"])
def test_others_get_the_password_form(project, target):
    assert 'type="password"' in Client().get(f"/sign-in/?next={target}").text


def test_a_member_of_a_study_with_a_crowd_link_signs_in_and_comes_back_to_it(manager, first):
    first.people.add(manager.user)
    address = f"/p/main/judge/{first.pk}/"
    from_screen = client_for(manager).get(address).context["data"]["sign_in_url"]
    [offered] = re.findall(r'href="([^"]+)">Use your account', Client().get(address, follow=True).text)
    for sign_in in (from_screen, html.unescape(offered)):
        assert f'name="next" value="{address}"' in Client().get(sign_in).text


def test_a_member_is_warned_before_being_signed_out_and_can_get_back(manager, first):
    client = client_for(manager)
    for page in (client.get(link(first)), client.post(link(first), {"participant": "me"})):
        assert "signs you out" in page.text
        assert f"/studies/{first.pk}/preview/" in page.text
    assert client.get("/p/main/people/").status_code == 200
    assert not first.people.exists()

    client.post(link(first), {"participant": "me", "sign_out": ""})
    assert client.get("/p/main/people/").status_code == 403
    assert "/sign-in/?member" in client.post("/sign-out/", follow=True).text
    assert 'type="password"' in client.get("/sign-in/?member").text
    client.force_login(manager.user)
    client.get("/p/main/")
    assert 'type="password"' in client.post("/sign-out/", follow=True).text


@pytest.mark.parametrize(
    ("crowd", "state", "codes"),
    [(EACH, Pool.State.CLOSED, ["RAN0UT"]), (ONE, Pool.State.CLOSED, []), (EACH, Pool.State.PAUSED, [])],
)
def test_a_newcomer_to_a_stopped_study_is_told_what_to_do(project, crowd, state, codes):
    study = make_study(project, crowd=crowd)
    set_state(pool=study, state=state)
    page = Client().post(link(study), {"participant": "w1"})
    assert f"This study is {state}." in page.text
    assert (codes_in(page), "return the task" in page.text) == (codes, not codes)
    assert not study.people.exists()
