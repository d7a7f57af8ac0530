import pytest

from tests.server import Server, new_database
from tests.services import Postgres


@pytest.fixture(scope="module")
def postgres():
    with Postgres("-F") as started:
        yield started


@pytest.fixture(params=["sqlite", "postgresql"])
def empty(request, tmp_path):
    """An installation on which nothing has run."""
    url = new_database(request.getfixturevalue("postgres").url) if request.param == "postgresql" else ""
    return Server(tmp_path / "home", DATABASE_URL=url, REDIS_URL="")
