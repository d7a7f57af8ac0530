import pytest
from django.apps import apps

from annotator.discourse.models import StoredGraph
from annotator.errors import UserError
from annotator.library.selectors import corpus_stats
from annotator.sdrt.segmentation import units_from_events
from evaluation.protocol.design import Sampling
from evaluation.studies.drawing import available_turns, draw
from evaluation.studies.models import Study
from parser_worker.collection.material import learnable_graphs
from parser_worker.site.demo import load_demo, load_demo_once
from tests.factories import client_for, make_games, make_member
from tests.study_factories import GOOD_ACT, judge_all, make_study


def row_counts():
    models = (model for model in apps.get_models() if model.__name__ not in ("Session", "AuditEntry"))
    return {model.__name__: model.objects.count() for model in models}


def test_the_demo_is_an_open_study_and_parsed_games_that_stay_out_of_real_work(project):
    load_demo(project)
    study = Study.objects.get(name="Demo study")
    assert (study.state, project.games.count()) == ("open", 8)
    assert "human" not in study.candidates.values_list("system", flat=True)
    assert all(stored.link_count > 10 for stored in StoredGraph.objects.filter(source="model"))
    parsed = StoredGraph.objects.select_related("game")
    assert sum(g.unit_count for g in parsed) > sum(len(units_from_events(g.game.version.events)) for g in parsed)
    assert corpus_stats(project).games == 0
    with pytest.raises(UserError, match="no scenarios"):
        draw(project, Sampling("all", 1), seed=1)
    StoredGraph.objects.update(source="import")
    assert learnable_graphs(project, ["imported"]) == []
    (real,) = make_games(project, 1)
    assert {turn.game for turn in available_turns(project, "test", listed=True).all} == {real.name}


def test_one_click_removes_the_demo_with_its_work_and_nothing_else(manager):
    judge_all(make_study(manager.project), manager)
    before = row_counts()
    load_demo(manager.project)
    judge_all(Study.objects.get(name="Demo study"), manager)
    client_for(manager).post("/p/main/demo/remove/")
    assert row_counts() == before


def test_the_demo_has_a_builder_study_and_either_study_leaves_all_of_the_other(project):
    load_demo(project)
    architects, builders = Study.objects.order_by("pk")
    assert [each.name for each in builders.design.systems][:3] == ["demo-script", "builder", "literal"]
    anna, ben = make_member(project, "evaluator"), make_member(project, "evaluator")
    assert (len(judge_all(architects, anna)), len(judge_all(builders, anna, lambda _: GOOD_ACT))) == (16, 12)
    assert (len(judge_all(builders, ben, lambda _: GOOD_ACT)), len(judge_all(architects, ben))) == (12, 16)


def test_a_removed_demo_stays_removed(manager):
    load_demo_once()
    assert manager.project.games.count() == 8
    client_for(manager).post("/p/main/demo/remove/")
    load_demo_once()
    assert manager.project.games.count() == 0
