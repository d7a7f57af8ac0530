"""What earlier versions stored opens whole."""

import json

import pytest
from django.conf import global_settings
from django.core.files.storage import default_storage
from django.core.management import call_command

from tests.installations.make import FOLDER, read
from tests.server import PASSWORD

STORED, BUNDLES = sorted(FOLDER.glob("*.zip")), sorted(FOLDER.glob("*.bundle"))


def holds(now, then):
    """JSON may have gained fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


def test_there_is_a_stored_installation():
    assert len(STORED) == len(BUNDLES) > 0


@pytest.mark.parametrize("backup", STORED, ids=lambda path: path.stem)
def test_a_stored_installation_opens(transactional_db, settings, client, backup):
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    call_command("restore", backup)
    expected = json.loads(backup.with_suffix(".json").read_text())
    for route, reply in expected["replies"].items():
        assert holds(read(expected["token"], route), reply), route
    assert default_storage.open("uploads/kept").read() == bytes(range(256))
    assert "Étude 一" in client.post("/sign-in/", {"username": "maya", "password": PASSWORD}, follow=True).text


@pytest.mark.parametrize("bundle", BUNDLES, ids=lambda path: path.stem)
def test_a_stored_bundle_gives_its_figures(bundle, capsys):
    call_command("recompute", bundle)
    assert "All equal the bundle's" in capsys.readouterr().out
