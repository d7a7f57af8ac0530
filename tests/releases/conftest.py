import shutil

import pytest
from django.core.management import call_command

from tests.releases.surface import RELEASES, recorded


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def token(release, transactional_db, tmp_path, monkeypatch):
    """A manager's, in the release's installation. The current folder has the release's files."""
    call_command("restore", release / "backup.zip")
    shutil.copytree(release / "files", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return recorded(release, "stored")["token"]
