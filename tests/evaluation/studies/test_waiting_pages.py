"""A job that ends while its page is being made must not leave the page behind with nothing to wait for."""

import pytest

from annotator.accounts.access import url
from evaluation.protocol.design import System
from evaluation.studies import setup_views
from evaluation.studies.drafts import add_systems
from evaluation.studies.generating import fill_study
from tests.factories import client_for
from tests.study_factories import make_study


@pytest.mark.parametrize("route", ["study-systems", "study-review"])
def test_a_draft_shows_the_outputs_of_a_job_that_has_just_ended(manager, monkeypatch, route):
    study = make_study(manager.project, count=2, games=2, opened=False)
    add_systems(study=study, systems=[System("planner", "generator")])
    study.refresh_from_db()
    open_jobs = setup_views.open_jobs

    def end_first(shown):
        fill_study(study=study, name="planner")
        return open_jobs(shown)

    monkeypatch.setattr(setup_views, "open_jobs", end_first)
    context = client_for(manager).get(url(route, manager.project, study.pk)).context
    assert context["jobs"] == []
    if route == "study-systems":
        assert [answered for _, answered in context["rows"]] == [2, 2, 2]
    else:
        assert list(context["problems"]) == []
