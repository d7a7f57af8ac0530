"""A form that is sent twice, as a browser without scripts sends it."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from threading import Event

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.test import Client
from django.utils import timezone

from annotator.accounts import views
from annotator.accounts.invitations import invite
from annotator.accounts.models import ApiToken, Invitation, Project, User, hash_secret
from annotator.site import resending
from tests.factories import make_member
from tests.server import PASSWORD
from tests.study_factories import make_study


@pytest.fixture
def browser(manager):
    client = Client(enforce_csrf_checks=True)
    client.force_login(manager.user)
    return client


def form_at(client, address, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(address).text)[1]
    return {"csrfmiddlewaretoken": token, **fields}


def twin_of(client):
    """The same browser, to which the first answer never came."""
    twin = Client(enforce_csrf_checks=True)
    twin.cookies = deepcopy(client.cookies)
    return twin


def test_one_token_is_made_and_both_answers_show_it(browser):
    form = form_at(browser, "/account/", name="script")
    shown = [browser.post("/account/", form, follow=True).context["secret"] for _ in range(2)]
    assert [hash_secret(secret) for secret in shown] == [ApiToken.objects.get().secret_hash] * 2
    assert browser.get("/account/").context["secret"] is None


def test_links_are_made_once_and_again_from_a_new_page_or_with_other_values(browser):
    form = form_at(browser, "/p/main/people/", role="evaluator", count=2)
    first, second = (browser.post("/p/main/people/", form, follow=True) for _ in range(2))
    assert first.context["invited"] == second.context["invited"]
    assert len(second.context["invited"]["links"]) == Invitation.objects.count() == 2
    browser.post("/p/main/people/", form | {"role": "reviewer"})
    browser.post("/p/main/people/", form_at(browser, "/p/main/people/", role="evaluator", count=2))
    assert Invitation.objects.count() == 6


@pytest.mark.parametrize("answered", [False, True])
def test_joining_twice_signs_the_person_in(manager, answered):
    path = invite(project=manager.project, role="evaluator", by=manager.user)
    client = Client(enforce_csrf_checks=True)
    form = form_at(client, path, username="noor", password1=PASSWORD, password2=PASSWORD)
    second = client if answered else twin_of(client)
    client.post(path, form)
    page = second.post(path, form, follow=True)
    assert (page.request["PATH_INFO"], page.context["user"].username) == ("/p/main/", "noor")
    assert User.objects.count() == 2
    assert second.cookies["blocktalk_session"]["httponly"]


def test_changing_a_password_twice_leaves_the_person_signed_in(manager, browser):
    manager.user.set_password("the old password")
    manager.user.save()
    browser.force_login(manager.user)
    new = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    form = form_at(browser, "/account/", old_password="the old password", **new)
    second = twin_of(browser)
    browser.post("/account/", form)
    assert "Your password has been changed" in second.post("/account/", form, follow=True).text


def test_a_removal_sent_twice_is_reported_as_done(manager, browser):
    address = f"/p/main/people/{make_member(manager.project, 'evaluator', 'eva').pk}/"
    form = form_at(browser, "/p/main/people/", remove="")
    for _ in range(2):
        assert browser.post(address, form, follow=True).text.count("eva has left the project") == 1


def test_the_answer_is_not_for_whoever_uses_the_browser_next(manager, browser):
    form = form_at(browser, "/account/", name="script")
    browser.post("/account/", form, follow=True)
    browser.post("/sign-out/", form)
    assert browser.post("/account/", form).url.startswith("/sign-in/")
    browser.force_login(make_member(manager.project, "evaluator").user)
    assert browser.get("/account/").context["secret"] is None


def test_a_refused_form_runs_again(manager, browser):
    empty = form_at(browser, "/projects/", name=" ")
    for _ in range(2):
        assert "This field is required" in browser.post("/projects/", empty).text
    address = f"/p/main/people/{manager.pk}/"
    form = form_at(browser, "/p/main/people/", role="reviewer")
    assert "A project needs a manager" in browser.post(address, form, follow=True).text
    make_member(manager.project, "manager")
    browser.post(address, form)
    manager.refresh_from_db()
    assert manager.role == "reviewer"


def test_a_download_comes_each_time(manager, browser):
    address, study = "/admin/studies/study/", make_study(manager.project, count=1)
    form = form_at(browser, address, action="judgments_csv", _selected_action=study.pk, index=0)
    for _ in range(2):
        assert browser.post(address, form)["Content-Disposition"].startswith("attachment")


def test_old_receipts_are_forgotten_and_cleared(browser):
    form = form_at(browser, "/projects/", name="Next")
    browser.post("/projects/", form)
    browser.post("/projects/", form | {"name": "Other"})
    receipts = Session.objects.filter(pk__startswith="form:")
    assert receipts.update(expire_date=timezone.now()) == 2
    assert browser.post("/projects/", form).url == "/p/next-2/"
    assert receipts.count() == 1


def test_a_repeat_waits_for_the_first_sending(transactional_db, browser, monkeypatch):
    form, create = form_at(browser, "/projects/", name="Next"), views.create_project
    started, waited = Event(), Event()

    def slowly(**arguments):
        started.set()
        assert waited.wait(60)
        return create(**arguments)

    def send():
        try:
            return twin_of(browser).post("/projects/", form)
        finally:
            connection.close()

    monkeypatch.setattr(views, "create_project", slowly)
    with ThreadPoolExecutor(2) as threads:
        first = threads.submit(send)
        assert started.wait(60)
        with monkeypatch.context() as impatient:
            impatient.setattr(resending, "PATIENCE", 0)
            assert "has already been sent" in twin_of(browser).post("/projects/", form).text
        monkeypatch.setattr(resending, "sleep", lambda _: waited.set())
        second = threads.submit(send)
        assert [first.result().url, second.result().url] == ["/p/next/"] * 2
    assert Project.objects.filter(name="Next").count() == 1
