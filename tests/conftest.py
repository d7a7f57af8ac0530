from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

from tests.factories import make_member, make_project, restart_numbers

settings.register_profile("blocktalk", deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("blocktalk")
if settings.default.derandomize:  # as it is under CI
    # Hypothesis also draws the constants of whichever of our modules are loaded, which depends on the tests before.
    patch.object(providers, "_get_local_constants", Constants).start()

LONGEST = {"test_main_job.py", "test_real_import.py"}
EARLY = {"browser", "docs", "faults", "fuzz", "releases", "site"}
SLOW = (
    "tests/annotator/library/test_real_import.py",
    "tests/annotator/site/test_backups.py",
    "tests/browser/",
    "tests/docs/test_commands.py",
    "tests/faults/",
    "tests/fuzz/test_api.py",
    "tests/releases/test_examples.py",
)
# One browser file for each of the main screens is not slow.
EVERYDAY = (
    "tests/browser/test_editor.py",
    "tests/browser/test_judging.py",
    "tests/browser/test_main_job.py::test_the_main_job[demo]",
    "tests/browser/test_playing.py",
)
SAVING = {"test_counting.py", "test_editor_saving.py", "test_judging.py", "test_wandering.py"}


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    restart_numbers()


@pytest.fixture
def project(db):
    return make_project("main")


@pytest.fixture
def manager(project):
    return make_member(project, "manager")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """`stored` marks what depends on the database or the broker. The fault tests bring their own of both."""
    for item in items:
        uses_them = {"db", "transactional_db", "editor"} & set(item.fixturenames) or hasattr(item.module, "Server")
        if uses_them and item.path.parent.name != "faults":
            item.add_marker("stored")
        if item.path.parent.name == "browser":
            item.add_marker("browser")
        if item.path.name in SAVING:
            item.add_marker("saving")
        if item.nodeid.startswith(SLOW) and not item.nodeid.startswith(EVERYDAY):
            item.add_marker("slow")
    yield
    # Long files go first, so that no process is left to run one alone at the end.
    items.sort(key=lambda item: (item.path.name not in LONGEST, item.path.parent.name not in EARLY))
