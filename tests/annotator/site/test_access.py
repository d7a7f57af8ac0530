"""Every route, as every role, as another project's member, and signed out."""

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.messages import get_messages
from django.db import transaction
from django.test import Client
from django.urls import reverse

from annotator.accounts.models import PasswordLink, Role, User
from annotator.discourse.models import Campaign, StoredGraph, UploadedParser
from annotator.site.models import Process
from annotator.storage.models import StoredFile
from evaluation.judges.models import Judge
from evaluation.play.models import Match
from evaluation.studies.models import Shown, Study
from parser_worker.models import Comparison, Doubt, TrainedWeights
from tests.annotator.discourse.campaigns.scenes import graphs_of, make_campaign
from tests.factories import client_for, make_member, make_project
from tests.full_project import fill_project
from tests.routes import all_routes, fill, project_addresses, project_routes
from tests.study_factories import make_study

NO_SUCH_LINK = "That link has already been used or revoked."
OURS = ("annotator", "evaluation", "parser_worker")
METHODS = ("get", "post", "put", "patch", "delete")
OUTSIDE_PROJECTS = {
    "/",
    "/projects/",
    "/account/",
    "/account/tokens/<int:pk>/revoke/",
    "/api/v1/schema/",
    "/api-docs/",
    "/sign-out/",
    # These are open to anyone.
    "/reset/<slug:uidb64>/<slug:token>/",
    "/sign-in/",
    "/join/<slug:secret>/",
    "/crowd/<slug:secret>/",
    "/healthz",
    "/favicon.ico",
}


def test_every_route_is_a_projects_or_is_listed_here():
    others = {pattern for pattern, _ in all_routes() if "<slug:project>" not in pattern}
    assert {pattern for pattern in others if not pattern.startswith("/admin/")} == OUTSIDE_PROJECTS


def test_evaluators_reach_only_the_home_page_judging_and_playing():
    patterns = {pattern.split("<slug:project>/")[1] for pattern, role in project_routes() if role == Role.EVALUATOR}
    sheet = "studies/<int:pk>/sheets/<int:number>/"
    judging = {"judge/<int:pk>/", "studies/<int:pk>/next/", "studies/<int:pk>/practised/"}
    judging |= {"studies/<int:pk>/leave/", "studies/<int:pk>/qualification/"}
    around = {f"judge/<int:pk>/{part}" for part in ("before/", "after/", "pictures/<str:file>")}
    playing = {"play/<int:pk>/", "play/games/<int:pk>/", "play/games/<int:pk>/questions/", "rooms/<int:pk>/visit/"}
    of_a_game = ("", "stream/", "steps/", "presence/", "give-up/", "answers/")
    assert patterns == {
        "",
        *playing,
        *(f"matches/<int:pk>/{part}" for part in of_a_game),
        *judging,
        *around,
        sheet,
        *(f"{sheet}{part}/" for part in ("draft", "judgments", "context")),
    }


@pytest.mark.parametrize("method", METHODS)
def test_strangers_and_lower_roles_are_turned_away(project, method):
    members = {role: client_for(make_member(project, role)) for role in Role.values[:-1]}
    outsider = client_for(make_member(make_project(), "manager"))
    for pattern, least in project_routes():
        address = fill(pattern, project, 1)
        signed_out = getattr(Client(), method)(address)
        assert signed_out.status_code == 401 or signed_out.url.startswith("/sign-in/"), address
        assert getattr(outsider, method)(address).status_code == 404, address
        for role in Role.values[: Role.values.index(least)]:
            assert getattr(members[role], method)(address).status_code == 403, (address, role)


@pytest.fixture
def foreign(db):
    """Another project, full of things."""
    project = make_project("foreign")
    fill_project(project)
    return project


def our_tables():
    """With those of many-to-many fields. No project uses Django's permissions, or the list of processes."""
    tables = apps.get_models(include_auto_created=True)
    unused = (User.groups.through, User.user_permissions.through, Process)
    return [each for each in tables if each._meta.app_config.name.startswith(OURS) and each not in unused]


def stored():
    return {table: list(table.objects.order_by("pk").values()) for table in our_tables()}


def picture_name():
    """A study and the guidelines have the same picture, which is named after its content."""
    return StoredFile.objects.filter(name__startswith="pictures/").first().name.rpartition("/")[2]


def foreign_addresses(pattern, project):
    """The route with the ids of real things. A route whose ids are not known here fails the test."""
    campaign, trained = (Campaign.objects.get(name=name) for name in ("Pilot", "Trained"))
    study = Study.objects.get(name="Pilot")
    rows = {
        "annotate": [campaign, trained],
        "campaigns": [campaign, trained],
        "campaigns/mistakes": Doubt.objects.all(),
        "corpora": project.corpora.filter(demo=None),
        "games": [project.games.real().first()],
        "graphs": [graphs_of(campaign)[0], graphs_of(trained)[0], StoredGraph.objects.get(source="review")],
        "invitations": project.invitations.all(),
        "jobs": [project.jobs.first()],
        "judge": [study],
        "matches": Match.objects.all(),
        "models/comparisons": Comparison.objects.all(),
        "models/predictions": UploadedParser.objects.all(),
        "models/weights": TrainedWeights.objects.all(),
        "parser-comparisons": Comparison.objects.all(),
        "people": [project.members.last()],
        "people/password-links": PasswordLink.objects.all(),
        "play": [Match.objects.get().room],
        "play/games": Match.objects.all(),
        "pools": [study],
        "releases": project.releases.all(),
        "rooms": [Match.objects.get().room],
        "studies": [study, Study.objects.get(name="Draft")],
        "targets": [project.targets.filter(blocks__isnull=False).first()],
    }
    folder, has_id, _ = pattern.split("<slug:project>/")[1].partition("/<int:")
    parts = {
        "<int:dialogue>": campaign.entries[0].pk,
        "<int:item>": Shown.objects.filter(scenario__study=study).first().pk,
        "<int:judge>": Judge.objects.get(study=study).pk,
        "<int:number>": 1,
        "<int:scenario>": study.scenarios.first().pk,
        "evaluators/<str:file>": "evaluators/evaluators.csv",
        "pictures/<str:file>": f"pictures/{picture_name()}",
        "<str:file>": "judgments.csv",
    }
    for part, value in parts.items():
        pattern = pattern.replace(part, str(value))
    return [fill(pattern, project, row.pk) for row in rows[folder]] if has_id else []


def methods_of(pattern):
    api = getattr(dict(all_routes())[pattern], "cls", None)
    return [method for method in METHODS if hasattr(api, method)] if api else ["get", "post"]


def send(client, method, address):
    """Some routes read the body before the id, and these bodies get past that."""
    client.cookies.pop("messages", None)
    move = {"key": "key", "revision": 0, "comment": "Again."}
    edit = {"key": "key", "base": 0, "patch": {}, "summary": "Nothing"}
    if method == "get":
        return client.get(address)
    if address.startswith("/api/"):
        return getattr(client, method)(address, edit if address.endswith("/revisions/") else move, "application/json")
    return client.post(address, move | {"seen": 0})


def gist(reply):
    said = [str(message) for message in get_messages(reply.wsgi_request)]
    is_json = reply.get("Content-Type") == "application/json"
    return reply.status_code, reply.get("Location"), said, is_json and reply.json()


def test_another_projects_ids_open_nothing(manager, foreign):
    client = client_for(manager)
    owner = client_for(foreign.members.filter(role="manager").first())
    before, opened = stored(), set()
    assert [table for table, rows in before.items() if not rows] == [], "Add a row in tests/full_project.py."
    for pattern, _ in project_routes():
        nowhere, methods = fill(pattern, manager.project, 10**9), methods_of(pattern)
        for address in foreign_addresses(pattern, foreign):
            with transaction.atomic():  # the owner's requests prove that the ids are real, and are undone
                if any(send(owner, method, address).status_code not in (404, 405) for method in methods):
                    opened.add(pattern)
                transaction.set_rollback(True)
            address = address.replace("/foreign/", "/main/")
            for method in methods:
                # Any difference from an id that is nobody's would show that the thing was found.
                reply, expected = (gist(send(client, method, each)) for each in (address, nowhere))
                assert reply == expected, (method, address)
                assert reply[0] in (404, 405) or reply[2] == [NO_SUCH_LINK], (method, address, reply)
    assert opened == {pattern for pattern, _ in project_routes() if "<int:" in pattern}
    assert stored() == before


def test_nor_do_they_beside_ones_own_ids_in_a_query_or_in_a_body(manager, foreign):
    client, api = client_for(manager), "/api/v1/projects/main"
    study, campaign = make_study(manager.project, count=1, games=1), make_campaign(manager, [manager], split="test")
    ours = f"studies/{study.pk}"
    theirs, their_campaign = Study.objects.get(name="Pilot", project=foreign), Campaign.objects.get(name="Trained")
    second_pass = {"key": "k", "name": "Again", "annotators": [str(manager.user)], "overlap": 1, "start": "campaign"}

    def get(address):
        return lambda pk: client.get(address.format(pk))

    def post(address, body):
        return lambda pk: client.post(address, body(pk), "application/json")

    def answer(ask, pk):
        client.cookies.pop("messages", None)
        return gist(ask(pk))

    searches = ("labels/?", "links/?", "graph-tables/?", "graphs/export/?to=dialogue-json&")
    for pk, ask in (
        (theirs.pk, get(f"{api}/{ours}/compare/?with={{}}")),
        (theirs.pk, get(f"{api}/{ours}/plan/?pilot={{}}")),
        (Judge.objects.get(study=theirs).pk, get(f"{api}/{ours}/judges/{{}}/")),
        (Judge.objects.get(study=theirs).pk, get(f"/p/main/{ours}/judges/{{}}/replies.jsonl")),
        (theirs.scenarios.first().pk, get(f"/p/main/{ours}/browse/{{}}/")),
        (Shown.objects.filter(scenario__study=theirs).first().pk, get(f"/p/main/{ours}/items/{{}}/")),
        (their_campaign.entries[0].pk, lambda pk: client.post(f"{api}/campaigns/{campaign.pk}/dialogues/{pk}/review/")),
        *((their_campaign.pk, get(f"{api}/{search}campaign={{}}")) for search in searches),
        (their_campaign.pk, post(f"{api}/releases/", lambda pk: {"name": "2.0", "campaigns": [pk]})),
        (their_campaign.pk, post(f"{api}/campaigns/", lambda pk: second_pass | {"follows": pk})),
    ):
        reply, expected = answer(ask, pk), answer(ask, 10**9)
        assert reply[0] in (302, 400, 404), reply
        assert str(reply) == str(expected).replace(str(10**9), str(pk))

    name = picture_name()
    owner = client_for(foreign.members.filter(role="manager").first())
    assert owner.get(f"/p/foreign/guidelines/pictures/{name}").status_code == 200
    for folder in ("guidelines", f"judge/{study.pk}"):
        assert client.get(f"/p/main/{folder}/pictures/{name}").status_code == 404


def test_an_id_too_large_for_the_database_opens_nothing(manager):
    client = client_for(manager)
    for address in set(project_addresses(manager.project, [10**30])) - set(project_addresses(manager.project, [0])):
        assert {client.get(address).status_code, client.post(address).status_code} == {404}, address


def test_the_admin_shows_a_manager_their_projects_alone_and_changes_nothing(manager, foreign):
    client, owner = client_for(manager), client_for(make_member(foreign, "manager"))
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        listed = client.get(reverse(f"{name}_changelist")).context["cl"].result_list
        assert list(listed) == ([manager] if model is type(manager) else []), model
        theirs = owner.get(reverse(f"{name}_changelist")).context["cl"].result_list
        assert theirs, model
        for row in theirs[:1]:
            assert owner.get(reverse(f"{name}_change", args=[row.pk])).status_code == 200
            assert client.get(reverse(f"{name}_change", args=[row.pk])).status_code == 302
            assert owner.post(reverse(f"{name}_change", args=[row.pk])).status_code == 403
            assert owner.post(reverse(f"{name}_delete", args=[row.pk]), {"post": "yes"}).status_code == 403
    assert client_for(make_member(foreign, "reviewer")).get("/admin/").status_code == 302
