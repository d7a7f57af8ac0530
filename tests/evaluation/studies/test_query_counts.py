"""No page or route asks the database more often because a study, or the corpus, is larger."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.accounts.access import url
from annotator.formats.material import Material
from annotator.library.importing import store_material
from annotator.sdrt.graph import Dialogue, Graph
from annotator.sdrt.segmentation import units_from_events
from tests.factories import client_for, make_member, make_project
from tests.study_factories import GOOD, judge_all, make_study


def query_counts(*, scenarios, games, finished):
    project, counts = make_project(), {}
    study = make_study(project, count=scenarios, games=games, limit=scenarios // 2)
    graphs = [Dialogue(game.dialogue_id, Graph(units_from_events(game.version.events))) for game in project.games.all()]
    store_material(project=project, material=Material(dialogues=[("graphs.json", each) for each in graphs]))
    for _ in range(finished):
        judge_all(study, make_member(project, "evaluator"))
    evaluator, manager = (client_for(make_member(project, role)) for role in ("evaluator", "manager"))

    def ask(name, method, address, *body):
        with CaptureQueriesContext(connection) as queries:
            response = method(address, *body, **({"content_type": "application/json"} if body else {}))
            assert response.status_code in (200, 204), name
            response.getvalue()
        counts[name] = len(queries)
        return response

    ask("home", evaluator.get, url("home", project))
    ask("judging page", evaluator.get, url("study-work", project, study.pk))
    sheet = ask("next", evaluator.post, url("api-next", project, study.pk), {}).json()["sheet"]
    work = {"revision": 0, "answers": [GOOD] * len(sheet["candidates"])}
    ask("draft", evaluator.put, sheet["draft_url"], work)
    saved = ask("submit and next", evaluator.post, sheet["submit_url"], work | {"key": "k", "next": {}})
    ask("going back", evaluator.get, saved.json()["next"]["sheet"]["earlier_url"])
    for route in ("study", "study-file", "study-scenario-file", "api-study"):
        ask(route, manager.get, url(route, project, study.pk))
    for route in ("games", "studies", "export-graphs"):
        ask(route, manager.get, url(route, project))
    ask("graphs' file", manager.get, f"{url('export-graphs', project)}?to=json")
    return counts


def test_ten_times_the_study_and_the_corpus_take_the_same_queries(db):
    small = query_counts(scenarios=6, games=3, finished=1)
    assert query_counts(scenarios=60, games=30, finished=3) == small
