"""The audit log says what was done to what."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.test import Client

from annotator.accounts import deeds
from annotator.accounts.models import Invitation
from annotator.discourse.campaigns.reviewing import start_review
from annotator.discourse.models import UploadedParser
from evaluation.studies.models import Shown, Study
from parser_worker.models import Doubt, TrainedWeights
from tests.annotator.discourse.campaigns import scenes
from tests.factories import client_for, make_member, make_project
from tests.full_project import fill_project
from tests.routes import route_names
from tests.study_factories import GOOD, judge_all, make_study

API = "/api/v1/projects/main"


def log(manager):
    entries = client_for(manager).get(f"/p/{manager.project.slug}/people/audit/").context["page"]
    return [entry.action for entry in reversed(entries) if entry.action != "Signed in"]


def test_it_has_this_projects_changes_and_no_judgment_refusal_or_stranger(manager):
    study, member = make_study(manager.project, count=1), make_member(manager.project, "evaluator", "eva")
    client = client_for(manager)
    client_for(member).post(f"{API}/studies/{study.pk}/next/")
    client.post(f"/p/main/people/{member.pk}/", {"role": "reviewer"})
    client.patch(f"{API}/studies/{study.pk}/", {"state": "paused"}, "application/json")
    client.patch(f"{API}/studies/{study.pk}/", {"state": "nonsense"}, "application/json")
    for name in ("eva", "a password typed too soon"):
        Client().post("/sign-in/", {"username": name, "password": "wrong"})
    client_for(make_member(make_project("other"), "manager")).post("/p/other/rename/", {"name": "Secret"})
    client.post(f"/p/main/people/{member.pk}/", {"remove": ""})
    client.post("/p/main/people/", {"role": "a form with errors"})
    client.post("/p/main/people/", {"role": "annotator", "count": 2})
    client.post(f"/p/main/invitations/{Invitation.objects.first().pk}/revoke/")
    client.post(f"/p/main/studies/{study.pk}/preview/")
    client.post("/p/main/rename/", {"name": "<b>{}</b>"})
    assert log(manager) == [
        "Set the role to reviewer",
        "Paused the study “Pilot”, through the API",
        "Wrong password",
        "Removed from the project",
        "Made 2 invitations for the role of annotator",
        "Revoked an invitation for the role of annotator",
        "Renamed the project from “Main” to “<b>{}</b>”",
    ]
    assert {entry.actor for entry in manager.project.audit_log.filter(action__contains="the")} == {manager.user}
    assert "&lt;b&gt;" in client.get("/p/main/people/audit/").text


def test_it_has_every_kind_of_download(manager):
    project, client = manager.project, client_for(manager)
    study, second = make_study(project, count=1, name="Étude"), make_study(project, count=1, games=0)
    [ann] = scenes.make_team(project, "ann")
    graph = scenes.graphs_of(scenes.make_campaign(manager, [ann], split="test", number=1))[0]
    client.get(f"/p/main/studies/{study.pk}/exports/judgments.csv?names=1")
    client.head(f"/p/main/studies/{study.pk}/study.json")
    client.get(f"{API}/studies/{study.pk}/file/")
    client.post("/admin/studies/study/", {"action": "judgments_csv", "_selected_action": [study.pk, second.pk]})
    client_for(ann).get(f"/p/main/graphs/{graph.pk}/export/?to=svg")
    dialogue = graph.game.dialogue_id
    assert log(manager) == [
        "Downloaded “étude-judgments.csv” from the study “Étude”, with people’s names",
        "Downloaded the study file from the study “Étude”, through the API",
        "Downloaded “judgments.csv” from the study “Pilot”, through Records",
        "Downloaded “judgments.csv” from the study “Étude”, through Records",
        f"Downloaded “{dialogue.lower()}.svg” from graph {graph.pk} of the dialogue “{dialogue}”",
    ]


def test_a_script_that_polls_is_in_it_once_an_hour(manager):
    study, other = make_study(manager.project, count=1), make_member(manager.project, "manager")
    address, entries = f"{API}/studies/{study.pk}/judgments/", manager.project.audit_log
    for member, query in ((manager, ""), (manager, "?page_size=1"), (other, ""), (manager, "?names=1"), (other, "")):
        assert client_for(member).get(address + query).status_code == 200
    entries.update(created=F("created") - timedelta(minutes=61))
    client_for(other).get(address)
    read = entries.filter(action__contains="judgments").order_by("pk")
    found = [(entry.actor, "names" in entry.action) for entry in read]
    assert found == [(manager.user, False), (other.user, False), (manager.user, True), (other.user, False)]


def test_it_names_what_was_made_changed_and_deleted_in_a_study(manager):
    study, client = make_study(manager.project, count=1), client_for(manager)
    judge_all(study, make_member(manager.project, "evaluator"))
    judge_all(study, manager, lambda shown: GOOD | {"correctness": "None"})
    here, item = f"/p/main/studies/{study.pk}", Shown.objects.first().pk
    decision = {"key": "k", "revision": 0, "criterion": "correctness", "labels": "Full"}
    client.post(f"{here}/items/{item}/", decision)
    client.post(f"{here}/people/1/", {"reason": "Too fast"})
    client.post(f"{here}/people/1/", {"reinstate": ""})
    client.post(f"/p/main/pools/{study.pk}/state/", {"state": "closed"})
    client.post(f"{here}/copy/")
    copy = Study.objects.latest("pk")
    client.post(f"/p/main/studies/{copy.pk}/setup/systems/", {"remove": "zebra-net"})
    client.post(f"/p/main/studies/{copy.pk}/setup/review/", {"delete": ""})
    file = client.get(f"{API}/studies/{study.pk}/file/").json()
    made = client.post(f"{API}/studies/", file | {"name": "Again"}, "application/json")
    assert made.status_code == 201, made.text
    assert log(manager) == [
        f"Settled item {item} of the study “Pilot”",
        "Excluded evaluator E1 from the study “Pilot”",
        "Let evaluator E1 back into the study “Pilot”",
        "Closed the study “Pilot”",
        f"Copied the study “Pilot” as the study “{copy}”",
        f"Removed the system “zebra-net” from the study “{copy}”",
        f"Deleted the draft of the study “{copy}”",
        "Downloaded the study file from the study “Pilot”, through the API",
        "Created the study “Again”, through the API",
    ]


def test_a_form_that_was_saved_in_part_is_in_it_and_one_that_was_refused_is_not(manager):
    study, client = make_study(manager.project, count=1), client_for(manager)
    judge_all(study, make_member(manager.project, "evaluator"))
    judge_all(study, manager, lambda shown: GOOD | {"correctness": "None"})
    item = Shown.objects.first().pk
    address = f"/p/main/studies/{study.pk}/items/{item}/"
    form = {"key": "k", "criterion": ["acts", "correctness"], "revision": [0, 0], "labels": "Other"}
    for more in ({}, {"labels1": "Full"}):
        assert "has not been saved" in client.post(address, form | more, follow=True).text
    assert log(manager) == [f"Settled item {item} of the study “Pilot”"]


def test_it_names_graphs_jobs_and_models(manager):
    project, client = manager.project, client_for(manager)
    campaign = fill_project(project)
    project.audit_log.all().delete()
    weights, doubt, entry = TrainedWeights.objects.get(), Doubt.objects.get(), campaign.entries[0]
    review = start_review(member=campaign.project.members.get(user__username="rae"), item=entry)
    client.post(f"/p/main/campaigns/{campaign.pk}/dialogues/{entry.pk}/review/", {"take_over": ""})
    client.post(f"/p/main/graphs/{review.pk}/copy/")
    client.post(f"/p/main/campaigns/mistakes/{doubt.pk}/dismiss/")
    client.post(f"/p/main/models/weights/{weights.pk}/", {"shipped": ""})
    client.post(f"/p/main/models/predictions/{UploadedParser.objects.get().pk}/delete/")
    job = client.post(f"{API}/imports/", {"files": SimpleUploadedFile("a.json", b"[]")}).json()
    client.post(f"{API}/jobs/{job['id']}/cancel/")
    dialogue = f"the dialogue “{entry.game.dialogue_id}”"
    assert log(manager) == [
        f"Took over the review of {dialogue} in the campaign “Pilot”",
        f"Made a copy of graph {review.pk} of {dialogue}",
        f"Dismissed a likely mistake in {dialogue}",
        f"Went back from the weights “{weights}” to the shipped ones",
        "Deleted the predictions of the uploaded parser “theirs”",
        "Started importing “a.json”, through the API",
        f"Asked to cancel the job “{job['title']}”, through the API",
    ]


def test_every_wording_belongs_to_a_route():
    assert set(deeds.WORDINGS) - route_names() == set()


def test_a_route_without_wording_still_says_what_it_touched(manager, monkeypatch):
    study, client = make_study(manager.project, count=1), client_for(manager)
    monkeypatch.setattr(deeds, "WORDINGS", {})
    client.post(f"/p/main/studies/{study.pk}/people/")
    client.patch(f"{API}/studies/{study.pk}/", {"state": "paused"}, "application/json")
    client.post("/p/main/demo/remove/")
    assert log(manager) == [
        "Made a change to the study “Pilot”, under “people”",
        "Changed the study “Pilot”, through the API",
        "Made a change to the project, under “demo remove”",
    ]


def test_a_new_project_is_in_its_own_log_and_in_those_that_its_maker_manages(manager):
    elsewhere = make_member(make_project(), "manager")
    elsewhere.project.members.create(user=manager.user, role="reviewer")
    client_for(manager).post("/projects/", {"name": "Next"})
    new = manager.user.memberships.get(project__slug="next")
    assert log(manager) == log(new) == ["Started the project “Next”"]
    assert log(elsewhere) == []


@pytest.mark.parametrize("has_left", [False, True])
def test_an_erasure_shows_in_the_persons_other_project(manager, has_left):
    other = make_project("other").members.create(user=manager.user, role="manager")
    eva = make_member(other.project, "evaluator", "eva")
    manager.project.members.create(user=eva.user, role="evaluator")
    if has_left:
        client_for(other).post(f"/p/other/people/{eva.pk}/", {"remove": ""})
    client_for(manager).post("/p/main/people/erase/", {"name": "eva"})
    assert log(manager) == log(other)[-1:] == ["Erased an identity"]


def test_entries_in_an_earlier_releases_words_still_show(manager):
    manager.project.audit_log.create(actor=manager.user, action="API: study (studies/1/)")
    assert "API: study (studies/1/)" in client_for(manager).get("/p/main/people/audit/").text
