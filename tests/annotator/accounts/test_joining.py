from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotator.accounts.invitations import first_manager_path, invite
from annotator.accounts.models import ApiToken, Invitation, User
from annotator.accounts.projects import find_project
from annotator.errors import UserError
from tests.factories import client_for, make_member, make_project

PASSWORD = "a long test password"


def sign_up(client, path, name="noor", password=PASSWORD):
    return client.post(path, {"username": name, "password1": password, "password2": password})


def test_a_new_installation_has_no_account_and_one_link_that_makes_a_manager(db, client):
    stale, path = first_manager_path(), first_manager_path()
    assert not User.objects.exists()
    assert sign_up(client, path).url == "/p/main/"
    assert client.get(stale).status_code == 404
    assert User.objects.get().memberships.get().role == "manager"
    assert first_manager_path() is None


def test_a_link_admits_one_person_and_is_not_stored(manager):
    path = invite(project=manager.project, role="annotator", by=manager.user)
    assert path.split("/")[2] not in str(list(Invitation.objects.values()))
    assert sign_up(Client(), path).status_code == 302
    assert sign_up(Client(), path, "second").status_code == 404
    assert manager.project.members.get(user__username="noor").role == "annotator"
    assert not User.objects.filter(username="second").exists()


def test_a_weak_password_or_a_members_click_does_not_use_the_link_up(manager, client):
    path = invite(project=manager.project, role="evaluator", by=manager.user)
    assert "too common" in sign_up(client, path, password="password").text
    assert "already a member" in client_for(manager).post(path).text
    manager.refresh_from_db()
    assert manager.role == "manager"
    assert sign_up(client, path).status_code == 302


def test_an_expired_link_admits_nobody(manager, client):
    path = invite(project=manager.project, role="evaluator", by=manager.user)
    Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert sign_up(client, path).status_code == 404


def test_someone_with_an_account_joins_a_second_project_with_it(manager):
    other = make_project("other")
    assert client_for(manager).post(invite(project=other, role="evaluator", by=None)).url == "/p/other/"
    assert client_for(manager).get("/").url == "/projects/"
    with pytest.raises(UserError, match=r"several projects.*main, other"):
        find_project(None)


def test_signing_in_is_throttled(manager, client):
    manager.user.set_password(PASSWORD)
    manager.user.save()
    attempts = [client.post("/sign-in/", {"username": manager.user.username, "password": "no"}) for _ in range(10)]
    assert [attempt.status_code for attempt in attempts] == [200] * 9 + [429]
    assert client.post("/sign-in/", {"username": manager.user.username, "password": PASSWORD}).status_code == 429


def test_the_pause_ends_after_ten_minutes_however_often_it_is_tried(manager, client, monkeypatch):
    manager.user.set_password(PASSWORD)
    manager.user.save()
    start = timezone.now()

    def attempt(minute, password):
        monkeypatch.setattr("axes.handlers.proxy.now", lambda: start + timedelta(minutes=minute))
        return client.post("/sign-in/", {"username": manager.user.username, "password": password}).status_code

    assert [attempt(0, "no") for _ in range(10)][-1] == 429
    assert [attempt(5, "no"), attempt(9, PASSWORD), attempt(11, PASSWORD)] == [429, 429, 302]
    assert manager.project.audit_log.filter(action="Wrong password").count() == 10


def test_the_last_manager_cannot_step_down(manager):
    page = client_for(manager).post(f"/p/main/people/{manager.pk}/", {"role": "evaluator"}, follow=True)
    assert "A project needs a manager" in page.text
    make_member(manager.project, "manager")
    client_for(manager).post(f"/p/main/people/{manager.pk}/", {"role": "evaluator"})
    manager.refresh_from_db()
    assert manager.role == "evaluator"


def test_only_a_manager_starts_a_project(manager):
    assert client_for(make_member(manager.project, "reviewer")).post("/projects/", {"name": "Main"}).status_code == 403
    assert client_for(manager).post("/projects/", {"name": "Main"}).url == "/p/main-2/"


def test_a_token_works_until_it_is_revoked(manager, client):
    browser = client_for(manager)
    headers = {
        "Authorization": f"Bearer {browser.post('/account/', {'name': 'script'}, follow=True).context['secret']}"
    }
    assert client.get("/api/v1/projects/main/corpus/", headers=headers).json()["games"] == 0
    browser.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    refused = client.get("/api/v1/projects/main/corpus/", headers=headers)
    assert (refused.status_code, refused.json()["error"]["code"]) == (401, "authentication_failed")
