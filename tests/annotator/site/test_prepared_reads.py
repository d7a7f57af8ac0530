"""Every prepared query in the source gives what its queryset gives, on rows that real work has made."""

import gc
from datetime import timedelta
from functools import partial

from django.db.models import Model
from django.test import Client
from django.utils import timezone

from annotator.accounts.access import url
from annotator.accounts.tokens import create_token
from annotator.assignments.models import Assignment
from annotator.site.prepared import Prepared
from evaluation.play.systems import referee
from tests.factories import client_for, make_member
from tests.play_factories import make_match, make_room, match_url
from tests.study_factories import GOOD, make_study

JSON = {"content_type": "application/json"}


def spelt_out(row, holders=()):
    """Models compare by their keys alone, so this gives their fields and the rows that came with them."""
    if not isinstance(row, Model):
        return row
    fields = {name: value for name, value in vars(row).items() if not name.startswith("_")}
    related = {name: each for name, each in row._state.fields_cache.items() if each not in holders}
    return type(row), fields, {name: spelt_out(each, (*holders, row)) for name, each in related.items()}


def judge_everything(client, study):
    sheet = client.post(url("api-next", study.project, study.pk), {}, **JSON).json()["sheet"]
    while sheet:
        body = {"revision": 0, "key": "once", "answers": [GOOD] * len(sheet["candidates"]), "next": {}}
        client.post(sheet["submit_url"], body, **JSON)
        sheet = client.post(sheet["submit_url"], body, **JSON).json()["next"]["sheet"]


def work(project):
    """Enough for every query to find something."""
    study = make_study(project, count=6, games=1, evaluators=2)
    ada, ben = make_member(project, "evaluator"), make_member(project, "evaluator")
    client_for(ada).post(url("api-next", project, study.pk), {}, **JSON)
    Assignment.objects.update(expires=timezone.now() - timedelta(minutes=1))
    script = Client(headers={"Authorization": f"Bearer {create_token(user=ben.user, name='script')}"})
    judge_everything(script, study)
    judge_everything(client_for(make_member(project, "evaluator")), study)
    script.get(url("api-sheet", project, study.pk, 1))
    newcomer = make_member(project, "evaluator")  # who gets both scenarios, whichever games they are from
    judge_everything(client_for(newcomer), make_study(project, count=2, games=2, shown=2))
    ben.user.tokens.get().shut_out_of.add(project)
    script.get(url("api-sheet", project, study.pk, 1))


def play(project):
    builder = make_member(project, "evaluator")
    match = make_match(make_room(project, project.corpora.get(), architects=["planner"]), "planner", builder)
    client = client_for(builder)
    for _ in range(2):
        client.post(match_url(match, "steps"), {"key": "once", "kind": "message", "text": "hello"}, **JSON)
    client.get(match_url(match))
    referee._due(timezone.now() + timedelta(minutes=1))  # a look would hand the turn to another thread


def test_each_returns_what_its_queryset_does(project, monkeypatch):
    run, found_rows = Prepared.__call__, set()

    def compare(query, *arguments, **variant):
        rows = run(query, *arguments, **variant)
        expected = query.build(*arguments, **variant)
        arranged = list if expected.ordered else partial(sorted, key=lambda row: repr(getattr(row, "pk", row)))
        assert list(map(spelt_out, arranged(rows))) == list(map(spelt_out, arranged(expected))), query.build
        if rows:
            found_rows.add(query.build)
        return rows

    monkeypatch.setattr(Prepared, "__call__", compare)
    work(project)
    play(project)
    every = {each.build for each in gc.get_objects() if type(each) is Prepared}
    assert {each for each in every if not each.__module__.startswith("tests")} == found_rows
