"""Password links and erasure."""

import zipfile
from datetime import timedelta

import msgspec
import pytest
from django.test import Client
from django.utils import timezone

from annotator.accounts.models import User, new_secret
from annotator.discourse.graphs import append_revision
from annotator.discourse.history import graph_at
from annotator.sdrt.graph import Graph, Link, Unit
from annotator.site.backups import write_backup
from evaluation.studies.participants import join_crowd
from evaluation.studies.records import load_record
from tests.factories import client_for, make_games, make_member, make_project
from tests.server import PASSWORD
from tests.study_factories import judge_all, make_study

NEW = {"new_password1": PASSWORD, "new_password2": PASSWORD}


def reset_link(manager, member):
    page = client_for(manager).post(f"/p/main/people/{member.pk}/", {"reset": ""}, follow=True)
    return (page.context.get("reset") or {}).get("link")


def erase(manager, name):
    return client_for(manager).post("/p/main/people/erase/", {"name": name}, follow=True).text


def test_a_password_link_works_once_lifts_a_lockout_and_signs_others_out(manager):
    member = make_member(manager.project, "evaluator", "eva")
    thief, owner = client_for(member), Client()
    thief.post("/account/", {"name": "a way back in"})
    for _ in range(10):
        Client().post("/sign-in/", {"username": "eva", "password": "a guess"})
    link = reset_link(manager, member)
    assert owner.post(owner.get(link).url, NEW, follow=True).request["PATH_INFO"] == "/p/main/"
    assert "no longer works" in Client().get(link, follow=True).text
    assert (thief.get("/p/main/").status_code, member.user.tokens.count()) == (302, 0)
    assert Client().post("/sign-in/", {"username": "eva", "password": PASSWORD}).url == "/"


def test_a_password_link_expires(manager, monkeypatch):
    link = reset_link(manager, make_member(manager.project, "evaluator"))
    later = timezone.now() + timedelta(hours=25)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert "no longer works" in Client().get(link, follow=True).text


def test_a_manager_cannot_reach_another_project_through_a_shared_member(manager):
    member = make_member(manager.project, "evaluator", "eva")
    make_project().members.create(user=member.user, role="manager")
    assert reset_link(manager, member) is None
    assert "also in a project that you do not manage" in erase(manager, "eva")
    assert User.objects.get(username="eva").is_active


@pytest.mark.parametrize("guest", [False, True])
def test_erasing_keeps_the_work_and_leaves_the_name_nowhere(manager, guest, tmp_path):
    project, name = manager.project, "zora.quill"
    study = make_study(project, count=2)
    if guest:
        member = join_crowd(pool=study, crowd_id=name).memberships.get()
    else:
        member = make_member(project, "annotator", name)
    judge_all(study, member)
    session, (token, secret_hash) = client_for(member), new_secret()
    member.user.tokens.create(name=f"{name}'s laptop", secret_hash=secret_hash)
    Client().post("/sign-in/", {"username": member.user.username, "password": "wrong"})
    if not guest:
        [game], units = make_games(project, 1), (Unit("a", 0, "A", "one"), Unit("b", 1, "A", "two", cut_by=(name,)))
        game.graphs.create(source="person", owner=member.user, graph=Graph(units[:1]))
        disputed = Graph(units, (Link("a", "b", "Result", "disputed", drawn_by=("bo", name)),))
        review = game.graphs.create(source="review", owner=manager.user, graph=disputed)
        append_revision(review, Graph(units), key="1", author=manager.user, summary=f"Settled as {name} has it")
    before = load_record(study)

    assert "Their work stays" in erase(manager, name)
    assert load_record(study) == before
    assert session.get("/p/main/").status_code == 302
    assert Client().get("/api/v1/schema/", headers={"Authorization": f"Bearer {token}"}).status_code == 401
    write_backup(tmp_path / "all.zip")
    with zipfile.ZipFile(tmp_path / "all.zip") as everything:
        assert [table for table in everything.namelist() if name.encode() in everything.read(table)] == []
    if not guest:
        review.refresh_from_db()
        assert msgspec.structs.asdict(graph_at(review, 0).links[0])["drawn_by"] == ("bo", f"erased:{member.user_id}")


def test_someone_who_was_removed_can_still_be_erased_but_not_the_last_manager(manager):
    member = make_member(manager.project, "evaluator", "eva")
    client_for(manager).post(f"/p/main/people/{member.pk}/", {"remove": ""})
    assert "Their work stays" in erase(manager, "eva")
    assert "Nobody in this project goes by" in erase(manager, make_member(make_project(), "evaluator").user.username)
    assert "A project needs a manager" in erase(manager, manager.user.username)


def guests(project, *ids):
    for number, crowd_id in enumerate(ids):
        user = User.objects.create(username=f"guest-{number}", crowd_id=crowd_id)
        project.members.create(user=user, role="evaluator")


def guest_ids():
    return set(User.objects.filter(is_active=True).exclude(crowd_id="").values_list("crowd_id", flat=True))


def test_a_participant_is_found_whatever_the_case_of_their_id(manager):
    guests(manager.project, "Émile7", "w2")
    assert "Their work stays" in erase(manager, "éMILE7")
    assert guest_ids() == {"w2"}


def test_participants_who_are_stored_under_two_spellings_are_erased_one_at_a_time(manager):
    guests(manager.project, "ab1", "AB1")
    assert "Several participants go by “Ab1”. Give one of these: AB1, ab1." in erase(manager, "Ab1")
    assert "The participant “ab1” is stored apart, and has not been erased" in erase(manager, "AB1")
    assert guest_ids() == {"ab1"}
