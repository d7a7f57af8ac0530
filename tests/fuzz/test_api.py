"""Schemathesis, on every operation of the OpenAPI schema: no request gets a server error.

BLOCKTALK_FUZZ=10 makes ten times as many requests, at random.
"""

import os

import pytest
import requests
import schemathesis
from django.db import transaction
from drf_spectacular.generators import SchemaGenerator
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from annotator.jobs.catalogue import TASKS
from annotator.jobs.queueing import enqueue
from tests.annotator.discourse.campaigns.scenes import graphs_of, make_campaign, make_team
from tests.factories import client_for
from tests.study_factories import copy_study, judge_all, make_study, take

TIMES = int(os.environ.get("BLOCKTALK_FUZZ", "0"))


@pytest.fixture
def ids(manager):
    """Real ids for each kind of route, without which nearly every request would end at a 404."""
    project = manager.project
    study = make_study(project, count=3, games=2)
    judge_all(study, make_team(project, "eva")[0])
    take(study, manager)
    campaign = make_campaign(manager, [*make_team(project, "ann"), manager], split="test")
    return {
        "studies": [study.pk, copy_study(study=study).pk],
        "campaigns": [campaign.pk],
        "graphs": [graph.pk for graph in graphs_of(campaign)],
        "games": [project.games.first().pk],
        "jobs": [enqueue(TASKS["parse"], {"games": [], "model": "bilstm"}, project=project, title="Parse", by=None).pk],
    }


def test_no_request_gets_a_server_error(manager, ids):
    schema = schemathesis.openapi.from_dict(SchemaGenerator().get_schema(request=None, public=True))
    client, statuses, faults = client_for(manager), set(), []
    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in (each for each in operations if "{project}" in each.path):
        modes = (operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

        @settings(
            max_examples=10 * (TIMES or 1),
            derandomize=not TIMES,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of(*modes), st.sampled_from(ids.get(operation.path.split("/")[5], [1])))
        def send(case, real):
            known = {"project": "main", "id": real, "number": 1, "file": "statistics.json"}
            case.path_parameters = {name: known.get(name, value) for name, value in case.path_parameters.items()}
            request = requests.Request(**case.as_transport_kwargs("http://testserver")).prepare()
            kind = request.headers.get("Content-Type", "application/json")
            with transaction.atomic():
                response = client.generic(request.method, request.path_url, request.body or b"", kind)
                response.getvalue()
                transaction.set_rollback(True)
            statuses.add(response.status_code)
            assert response.status_code < 500

        try:
            send()
        except Exception as error:
            faults.append(error)
    if faults:
        raise ExceptionGroup("Some operations failed.", faults)
    assert {200, 400} <= statuses
