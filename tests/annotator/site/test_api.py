"""What every API route shares: its schema, paging and errors."""

import json

import pytest
from django.test import Client
from drf_spectacular.drainage import reset_generator_stats
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

from tests.factories import client_for, make_member
from tests.routes import project_routes
from tests.study_factories import make_study, take

API = "/api/v1/projects/main"


def test_the_schema_is_valid_and_covers_every_api_route(capsys):
    reset_generator_stats()
    schema = SchemaGenerator().get_schema(request=None, public=True)
    validate_schema(schema)
    assert capsys.readouterr().err == ""
    assert len(schema["paths"]) == sum(pattern.startswith("/api/") for pattern, _ in project_routes())
    for path, operations in schema["paths"].items():
        for operation in operations.values():
            assert "Error" in str(operation["responses"]["default"]), path
            body = operation["responses"].get("200", {}).get("content", {}).get("application/json", {})
            assert body.get("schema", {}).get("type") != "array", f"{path} is a list with no pages"
            if "multipart/form-data" in operation.get("requestBody", {}).get("content", ()):
                for reply in operation["responses"].values():
                    name = reply["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
                    assert schema["components"]["schemas"][name]["properties"]["notes"]["type"] == "array", path
    for name, shape in schema["components"]["schemas"].items():
        if "results" in shape.get("properties", {}):
            assert set(shape["properties"]) == {"count", "next", "results"}, name


@pytest.mark.parametrize(
    ("role", "method", "route", "status", "code"),
    [
        (None, "get", "studies/", 401, "not_authenticated"),
        ("evaluator", "get", "studies/", 403, "permission_denied"),
        ("manager", "get", "studies/9/", 404, "not_found"),
        ("manager", "get", "studies/?page=9", 404, "not_found"),
        ("manager", "get", "nothing/", 404, "not_found"),
        ("manager", "delete", "studies/", 405, "method_not_allowed"),
        ("manager", "post", "studies/", 400, "invalid"),
        ("manager", "get", "games/?shortest=x", 400, "invalid"),
    ],
)
def test_every_error_has_one_shape(project, role, method, route, status, code):
    response = getattr(client_for(make_member(project, role)) if role else Client(), method)(f"{API}/{route}")
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)
    assert response.json()["error"]["message"].strip()


def test_a_post_that_lacks_its_final_slash_stays_a_post(manager):
    response = client_for(manager).post(f"{API}/studies", {"name": ""}, "application/json")
    assert (response.status_code, response.url) == (308, f"{API}/studies/")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_body_may_come_in_the_encoding_of_a_windows_shell(project, encoding):
    study, member = make_study(project), make_member(project, "evaluator")
    sheet = take(study, member)
    draft = {"revision": 0, "answers": [{} for _ in sheet.order], "comment": "déjà vu"}
    sent = json.dumps(draft, ensure_ascii=False).encode(encoding)
    client_for(member).put(f"{API}/studies/{study.pk}/sheets/1/draft/", sent, content_type="application/json")
    sheet.refresh_from_db()
    assert sheet.draft["comment"] == "déjà vu"
