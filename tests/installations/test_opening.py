"""What earlier versions stored opens whole."""

import json
import zipfile

import pytest
from django.apps import apps
from django.conf import global_settings
from django.core.files.storage import default_storage
from django.core.management import call_command

from evaluation.play.models import Match
from evaluation.reports.files.bundle_reading import read_bundle
from evaluation.reports.files.checking import Check
from tests.installations.make import FOLDER, digest, read, request
from tests.server import PASSWORD

STORED, BUNDLES, CORPORA = (sorted(FOLDER.glob(f"*.{suffix}")) for suffix in ("zip", "bundle", "jsonl"))


def holds(now, then):
    """JSON may have gained fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


def short_tables(backup):
    """Those that have fewer rows than the backup gave them."""
    with zipfile.ZipFile(backup) as archive:
        tables = json.loads(archive.read("manifest.json"))["tables"]
    models = {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}
    rows = {table: models[table]._base_manager.count() for table in tables.keys() & models.keys()}
    return [table for table, then in tables.items() if rows.get(table, 0) < then["rows"]]


def changed_figures(token, route, bundle):
    """Between a report as it is now, and the bundle that its release exported."""
    now = read_bundle(request(token, f"{route}exports/bundle.zip"), route)
    return list(Check(read_bundle(bundle.read_bytes(), bundle.name).statistics, now.statistics).differences())


def test_each_stored_installation_has_a_bundle():
    assert {path.stem for path in STORED} == {path.stem.partition("-")[0] for path in BUNDLES} >= {"0.1.0"}


@pytest.mark.parametrize("backup", STORED, ids=lambda path: path.stem)
def test_a_stored_installation_opens(transactional_db, settings, client, backup):
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    call_command("restore", backup)
    assert short_tables(backup) == []
    known = json.loads(backup.with_suffix(".json").read_text())
    token = known["token"]
    for route, reply in known["replies"].items():
        assert holds(read(token, route), reply), route
    for route, then in known.get("files", {}).items():
        assert digest(token, route) == then, route
    for name, route in known.get("bundles", {}).items():
        assert changed_figures(token, route, FOLDER / f"{backup.stem}-{name}.bundle") == [], name
    assert default_storage.open("uploads/kept").read() == bytes(range(256))
    assert "Étude 一" in client.post("/sign-in/", {"username": "maya", "password": PASSWORD}, follow=True).text

    for route, file in known["replies"].items():
        if route.endswith("/file/"):
            copy = json.loads(request(token, "studies/", file))["id"]
            assert holds(read(token, f"studies/{copy}/file/")["scenarios"], file["scenarios"]), route
    running = list(Match.objects.filter(outcome="").values_list("pk", flat=True))
    for route, body in known.get("unsent", {}).items():
        request(token, route, body)
    assert Match.objects.filter(pk__in=running, outcome="finished").count() == len(known.get("unsent", {}))


@pytest.mark.parametrize("bundle", BUNDLES, ids=lambda path: path.stem)
def test_a_stored_bundle_gives_its_figures(bundle, capsys):
    call_command("recompute", bundle)
    assert "All equal the bundle's" in capsys.readouterr().out


@pytest.mark.parametrize("file", CORPORA, ids=lambda path: path.stem)
def test_a_stored_corpus_file_is_imported_whole(project, file, tmp_path):
    call_command("import_corpus", file, "--strict")
    call_command("export_corpus", "-o", tmp_path / "again.jsonl")
    now, then = (list(map(json.loads, each.read_bytes().splitlines())) for each in (tmp_path / "again.jsonl", file))
    assert holds(now, then)
