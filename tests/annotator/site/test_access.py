"""Every route, as every role, as another project's member, and signed out."""

import pytest
from django.apps import apps
from django.contrib import admin
from django.test import Client
from django.urls import reverse

from annotator.accounts.models import Role
from evaluation.studies.models import Study
from parser_worker.demo import load_demo
from tests.factories import client_for, make_member, make_project
from tests.routes import all_routes, fill, project_addresses, project_routes
from tests.study_factories import judge_all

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


def test_evaluators_reach_only_the_home_page_and_judging():
    patterns = {pattern.split("<slug:project>/")[1] for pattern, role in project_routes() if role == Role.EVALUATOR}
    sheet = "studies/<int:pk>/sheets/<int:number>/"
    judging = {"judge/<int:pk>/", "studies/<int:pk>/next/", "studies/<int:pk>/practised/"}
    assert patterns == {"", *judging, sheet, f"{sheet}draft/", f"{sheet}judgments/", "studies/<int:pk>/leave/"}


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
    load_demo(project)
    judge_all(Study.objects.get(), make_member(project, "evaluator", "foreign-evaluator"))
    return project


def test_another_projects_ids_open_nothing(manager, foreign):
    rows = (model.objects.order_by("pk").first() for model in apps.get_models() if model._meta.pk.name != "session_key")
    client, own = client_for(manager), set(project_addresses(manager.project, [0]))
    ids = {row.pk for row in rows if row} - {manager.pk}
    before = {model: list(model.objects.values()) for model in admin.site._registry}
    for address in set(project_addresses(manager.project, {*ids, 10**30})) - own:
        assert client.get(address).status_code in (404, 405), address
        posted = client.post(address, {}, "application/json")
        assert posted.status_code in (400, 404, 405, 415) or posted.url == "/p/main/", address
    assert {model: list(model.objects.values()) for model in before} == before


def test_the_admin_shows_a_manager_their_projects_alone_and_changes_nothing(manager, foreign):
    client, owner = client_for(manager), client_for(make_member(foreign, "manager"))
    filled = 0
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        listed = client.get(reverse(f"{name}_changelist")).context["cl"].result_list
        assert list(listed) == ([manager] if model is type(manager) else []), model
        for row in owner.get(reverse(f"{name}_changelist")).context["cl"].result_list[:1]:
            filled += 1
            assert owner.get(reverse(f"{name}_change", args=[row.pk])).status_code == 200
            assert client.get(reverse(f"{name}_change", args=[row.pk])).status_code == 302
            assert owner.post(reverse(f"{name}_change", args=[row.pk])).status_code == 403
            assert owner.post(reverse(f"{name}_delete", args=[row.pk]), {"post": "yes"}).status_code == 403
    assert filled >= 6
    assert client_for(make_member(foreign, "reviewer")).get("/admin/").status_code == 302
