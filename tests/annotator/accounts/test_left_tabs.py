"""A form in a tab that was left open, while someone else signed in from another."""

from annotator.accounts.invitations import find_invitation, invite
from annotator.accounts.models import Invitation, Project
from tests.factories import client_for, make_member, make_project


def test_it_is_refused_in_and_outside_a_project(manager):
    second = make_member(manager.project, "manager", "noor")
    client, left = client_for(second), {"shown_to": manager.user.browser_key}
    forms = {"/projects/": {"name": "Next"}, "/p/main/people/": {"role": "evaluator", "count": 1}}
    for address, form in forms.items():
        answer = client.post(address, form | left)
        assert (answer.status_code, "signed in as noor" in answer.text) == (409, True)
    assert (Project.objects.count(), Invitation.objects.count()) == (1, 0)
    for address, form in forms.items():
        assert client.post(address, form | {"shown_to": second.user.browser_key}).status_code == 302


def test_a_newcomers_invitation_is_not_used_up_by_whoever_has_signed_in(manager):
    path = invite(project=manager.project, role="manager", by=manager.user)
    client = client_for(make_member(make_project(), "evaluator"))
    assert client.post(path, {"username": "noor", "shown_to": ""}).status_code == 409
    assert find_invitation(path.split("/")[-2])
    assert manager.project.members.count() == 1


def test_signing_in_and_out_work_from_any_tab(manager):
    client = client_for(manager)
    assert client.post("/sign-in/", {"username": "eva", "password": "wrong", "shown_to": ""}).status_code == 200
    client.post("/sign-out/", {"shown_to": "another"})
    assert client.post("/projects/", {"name": "Next", "shown_to": "another"}).url.startswith("/sign-in/")
