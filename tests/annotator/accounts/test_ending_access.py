"""Links die with their maker's right to make them, and tokens do not come back."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.test import Client

from annotator.accounts.audit import record
from annotator.accounts.invitations import invite
from annotator.accounts.models import ApiToken, Invitation, Membership, PasswordLink, User, new_secret
from annotator.accounts.password_links import make_link
from annotator.accounts.tokens import create_token
from annotator.errors import UserError
from evaluation.protocol.crowd import Crowd
from tests.factories import client_for, make_member, make_project
from tests.server import PASSWORD
from tests.study_factories import make_study

NEW = {"new_password1": PASSWORD, "new_password2": PASSWORD}


def works(link):
    return "no longer works" not in Client().get(link, follow=True).text


def status_with(token, slug="main"):
    headers = {"Authorization": f"Bearer {token}"}
    return Client().get(f"/api/v1/projects/{slug}/corpus/", headers=headers).status_code


def change(manager, member, **fields):
    return client_for(manager).post(f"/p/{member.project.slug}/people/{member.pk}/", fields)


def rejoin(manager, user):
    link = invite(project=manager.project, role="manager", by=manager.user)
    assert client_for(SimpleNamespace(user=user)).post(link).status_code == 302


def stored_token(user):
    secret, secret_hash = new_secret()
    user.tokens.create(name="old", secret_hash=secret_hash)
    return secret


@pytest.fixture
def mallory(project):
    return make_member(project, "manager", "mallory")


@pytest.fixture
def eva(project):
    return make_member(project, "evaluator", "eva")


@pytest.mark.parametrize("fate", ["demoted", "removed", "erased"])
def test_links_die_with_their_makers_role_and_do_not_return_with_it(manager, mallory, eva, fate):
    project = manager.project
    links = [invite(project=project, role="manager", by=mallory.user), make_link(member=eva, by=mallory.user)]
    kept = [invite(project=project, role="manager", by=manager.user), make_link(member=manager, by=manager.user)]
    assert all(map(works, links))
    if fate == "erased":
        client_for(manager).post("/p/main/people/erase/", {"name": "mallory"})
    else:
        change(manager, mallory, **{"role": "reviewer"} if fate == "demoted" else {"remove": ""})
    assert not any(map(works, links))
    with pytest.raises(UserError, match="Only a manager"):
        invite(project=project, role="manager", by=mallory.user)
    project.members.update_or_create(user=mallory.user, defaults={"role": "manager"})
    assert not any(map(works, links))
    assert all(map(works, kept))


def test_the_makers_right_is_checked_again_when_a_link_is_used(mallory, eva):
    invitation, visitor = invite(project=eva.project, role="manager", by=mallory.user), Client()
    form = visitor.get(make_link(member=eva, by=mallory.user)).url
    Membership.objects.filter(pk=mallory.pk).update(role="reviewer")
    assert not works(invitation)
    assert "no longer works" in visitor.post(form, NEW).text


@pytest.mark.parametrize("event", ["joins another project", "is removed", "changes password", "gets another"])
def test_a_password_link_dies_when_its_person(manager, eva, event):
    link = make_link(member=eva, by=manager.user)
    if event == "joins another project":
        other = make_member(make_project(), "manager")
        rejoin(other, eva.user)
        change(other, other.project.members.get(user=eva.user), remove="")
    elif event == "is removed":
        change(manager, eva, remove="")
        rejoin(manager, eva.user)
    elif event == "changes password":
        eva.user.set_password(PASSWORD)
        eva.user.save()
    else:
        assert works(make_link(member=eva, by=manager.user))
    assert not works(link)


def test_links_are_listed_with_their_makers_and_can_be_revoked(manager, mallory, eva):
    links = [make_link(member=eva, by=mallory.user), invite(project=eva.project, role="reviewer", by=mallory.user)]
    client = client_for(manager)
    listed = client.get("/p/main/people/").text.partition("Unused links")[2]
    assert "Password of eva" in listed
    assert listed.count("<td>mallory</td>") == 2
    for address in (
        f"people/password-links/{PasswordLink.objects.get().pk}",
        f"invitations/{Invitation.objects.get().pk}",
    ):
        said = [client.post(f"/p/main/{address}/revoke/", follow=True).text for _ in range(2)]
        assert "has been revoked" in said[0]
        assert "already been used or revoked" in said[1]
    assert not any(map(works, links))


def test_a_token_does_not_come_back_with_its_owner(manager, mallory):
    token = create_token(user=mallory.user, name="script")
    change(manager, mallory, remove="")
    rejoin(manager, mallory.user)
    assert (status_with(token), mallory.user.tokens.count()) == (401, 0)


def test_removal_from_one_project_leaves_a_token_its_others(manager, mallory):
    token = create_token(user=mallory.user, name="script")
    rejoin(make_member(make_project("other"), "manager"), mallory.user)
    change(manager, mallory, remove="")
    rejoin(manager, mallory.user)
    assert [status_with(token), status_with(token, "other")] == [401, 200]
    assert "No longer opens Main" in client_for(mallory).get("/account/").text
    assert status_with(create_token(user=mallory.user, name="new")) == 200


@pytest.mark.parametrize(("ticked", "status"), [({"revoke_tokens": "on"}, 401), ({}, 200)])
def test_changing_a_password_offers_to_revoke_tokens(manager, ticked, status):
    manager.user.set_password("the old password")
    manager.user.save()
    client = client_for(manager)
    assert "Also revoke" not in client.get("/account/").text
    token = create_token(user=manager.user, name="script")
    assert "Also revoke" in client.post("/account/", {"old_password": "wrong", **NEW, **ticked}).text
    assert status_with(token) == 200
    client.post("/account/", {"old_password": "the old password", **NEW, **ticked})
    assert status_with(token) == status


def test_a_guest_has_no_token_password_or_list_of_projects(project):
    study, client = make_study(project, count=1, games=1, crowd=Crowd()), Client()
    study.refresh_from_db()
    client.post(f"/crowd/{study.crowd_secret}/", {"participant": "w1"})
    guest = project.members.get()
    for address in ("/account/", "/projects/"):
        assert client.post(address, {"name": "mine"}).status_code == 403
        shown = client.get(address).text.partition("<main")[2]
        assert "w1" in shown
        assert "<form" not in shown
        assert project.name not in shown
    with pytest.raises(UserError, match="cannot have an API token"):
        create_token(user=guest.user, name="mine")
    assert not ApiToken.objects.exists()
    assert status_with(stored_token(guest.user)) == 401


def test_upgrading_ends_what_had_outlived_a_removal_or_a_demotion(manager):
    """Rows as release 0.1.0 left them, which changed roles and wrote the log and did no more."""
    project, other = manager.project, make_project("other")
    names = ("stayed", "removed", "rejoined", "demoted", "promoted again", "rejoined, and in another")
    people = {name: make_member(project, "manager", name) for name in names}
    links = {name: invite(project=project, role="manager", by=each.user) for name, each in people.items()}
    tokens = {name: stored_token(each.user) for name, each in people.items()}
    stored_token(User.objects.create(username="guest-1", crowd_id="w1"))
    other.members.create(user=people[names[-1]].user, role="manager")
    for name in names[1:]:
        action = "Set the role to reviewer" if "moted" in name else "Removed from the project"
        record(action, actor=manager.user, project=project, subject=people[name].user)
    people["removed"].delete()
    Membership.objects.filter(pk=people["demoted"].pk).update(role="reviewer")
    links["made since"] = invite(project=project, role="manager", by=people["rejoined"].user)
    tokens["made since"] = stored_token(people["rejoined"].user)

    migration = import_module("annotator.accounts.migrations.0003_end_stale_access")
    migration.end_stale_access(apps, SimpleNamespace(connection=connection))

    assert [name for name, link in links.items() if works(link)] == ["stayed", "made since"]
    working = [name for name, token in tokens.items() if status_with(token) == 200]
    assert working == ["stayed", "demoted", "promoted again", "made since"]
    assert status_with(tokens[names[-1]], "other") == 200
    assert (Invitation.objects.count(), ApiToken.objects.count()) == (2, 5)
