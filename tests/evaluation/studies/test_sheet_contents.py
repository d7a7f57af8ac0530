"""What an evaluator is sent of a Builder's candidates and of earlier context, and what they are not."""

import json
import re

import msgspec
import pytest

from annotator.accounts.access import url
from annotator.world.acting import Act
from annotator.world.game import Message, Pick, Place
from evaluation.protocol.practice import standard_practice
from evaluation.studies.models import Sheet
from tests.factories import client_for, make_member, make_project
from tests.study_factories import make_builder_study, make_study

pytestmark = pytest.mark.django_db

TOWER = [Place("blue", (4, 1, 4)), Place("blue", (4, 2, 4))]
CLUMSY = (Place("red", (-4, 9, -4)), Pick("red", (-4, 9, -4)), TOWER[1], Pick("red", (-3, 9, -3)), TOWER[0])
OUTPUTS = {"clumsy": lambda turn, real: Act(CLUMSY, "so?")}


def claim(study):
    client = client_for(make_member(study.project, "evaluator"))
    return client, client.post(url("api-next", study.project, study.pk), content_type="application/json")


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def previewed(study):
    client = client_for(make_member(study.project, "manager"))
    page = client.get(url("study-preview", study.project, study.pk) + "?welcomed").content.decode()
    return json.loads(re.search(r'id="judge-data"[^>]*>(.*?)</script>', page)[1])["rehearsal"]


@pytest.mark.parametrize("net_effects", [True, False])
def test_slips_and_order_are_sent_only_without_net_effects(net_effects):
    study = make_builder_study(make_project(), count=1, games=1, outputs=OUTPUTS, net_effects=net_effects)
    for sheet in (claim(study)[1].json()["sheet"], *previewed(study)):
        [act] = [each for each in sheet["acts"] if each["text"]]
        assert act == {
            "text": "so?",
            "moves": as_json(TOWER if net_effects else CLUMSY),
            "added": [[4, 1, 4, "blue"], [4, 2, 4, "blue"]],
            "removed": [],
            "summary": "Adds 2 blue.",
        }
        assert ("-4 9 -4" in sheet["candidates"][sheet["acts"].index(act)]) != net_effects


@pytest.mark.parametrize("show_target", [False, True])
def test_a_hidden_target_is_in_no_scene(show_target):
    design = {"show_target": show_target, "earlier_context": True, "context": 1}
    study = make_builder_study(make_project(), count=1, games=1, practice=standard_practice("builder")[:1], **design)
    practice, preview = previewed(study)
    study.design = msgspec.structs.replace(study.design, practice=())
    study.save()
    client, reply = claim(study)
    whole = client.get(url("api-sheet-context", study.project, study.pk, 1)).json()
    scenes = [reply.json()["sheet"]["scene"], whole, practice["scene"], practice["earlier"]["scene"], preview["scene"]]
    assert {(bool(scene["layouts"]), bool(scene["fits"])) for scene in scenes} == {(show_target, show_target)}
    assert all(each.keys() == {"answers", "feedback"} for each in practice["expected"])


def test_earlier_context_ends_where_the_scenario_does_and_is_only_for_its_own_evaluator():
    study = make_builder_study(make_project(), count=1, games=1, context=1, earlier_context=True)
    client, reply = claim(study)
    sheet = reply.json()["sheet"]
    scenario = Sheet.objects.get().assignment.item.scenario
    so_far = scenario.version.events[: scenario.item.moment]
    hidden = so_far[: -len(sheet["scene"]["events"])]
    messages = sum(isinstance(event, Message) for event in hidden)
    assert (sheet["earlier"]["messages"], sheet["earlier"]["moves"]) == (messages, len(hidden) - messages)
    assert client.get(sheet["earlier"]["url"]).json()["events"] == as_json(so_far)
    assert client_for(make_member(study.project, "evaluator")).get(sheet["earlier"]["url"]).status_code == 404


def test_a_study_that_keeps_its_window_sends_nothing_earlier():
    study = make_study(make_project(), count=3, games=1, context=1)
    client, reply = claim(study)
    for sheet in (reply.json()["sheet"], *previewed(study)):
        assert (sheet["earlier"], sheet["acts"]) == (None, None)
    assert client.get(url("api-sheet-context", study.project, study.pk, 1)).status_code == 404
