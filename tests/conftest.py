import pytest
from hypothesis import HealthCheck, settings

from tests.factories import make_member, make_project

settings.register_profile("blocktalk", deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("blocktalk")


@pytest.fixture
def project(db):
    return make_project("main")


@pytest.fixture
def manager(project):
    return make_member(project, "manager")
