import pytest

from annotator.accounts.invitations import invite
from annotator.accounts.models import Project
from annotator.accounts.projects import create_project
from annotator.corpus.models import Demo, Lexicon
from tests.factories import client_for, make_games, make_member

ADDRESS = "/p/spare/people/delete-project/"


@pytest.fixture
def spare(manager):
    return create_project(name="Spare", manager=manager.user)


def test_an_empty_project_is_deleted_with_its_links_ended_jobs_and_keyword_lists(manager, spare):
    client, link = client_for(manager), invite(project=spare, role="evaluator", by=manager.user)
    spare.jobs.create(title="Import", task="import", arguments={}, state="failed")
    Lexicon.objects.create(project=spare, name="terms", entries=[])
    assert "Delete “Spare”?" in client.get(ADDRESS).text
    assert "“Spare” has been deleted" in client.post(ADDRESS, follow=True).text
    assert (Project.objects.get(), client.get(link).status_code) == (manager.project, 404)
    assert manager.project.audit_log.latest("pk").action == "Deleted the empty project “Spare”"


@pytest.mark.parametrize(
    ("add", "reason"),
    [
        (lambda project: make_games(project, 2), "2 games"),
        (lambda project: project.pools.create(kind="study", name="Draft", overlap=1, seed=1), "1 study or campaign"),
        (lambda project: Demo.objects.create(project=project), "the demo"),
        (lambda project: project.jobs.create(title="Import", task="import", arguments={}), "has not ended"),
        (lambda project: make_member(project, "evaluator"), "1 other member"),
        (lambda project: Project.objects.get(slug="main").members.update(role="reviewer"), "the only project"),
    ],
)
def test_any_other_project_stays_and_says_why(manager, spare, add, reason):
    add(spare)
    client = client_for(manager)
    assert reason in client.get(ADDRESS).text
    assert reason in client.post(ADDRESS, follow=True).text
    assert Project.objects.count() == 2
