import pytest

from annotator.site.models import Process


@pytest.fixture(autouse=True)
def stopped_server(request):
    """The tests with a foreign project want a row in every table, and no project fills this one."""
    if "foreign" in request.fixturenames:
        request.getfixturevalue("db")
        Process.objects.create(name="a server", heartbeat="2020-01-01T00:00Z")
