import random

import pytest

from annotator.accounts.access import url
from annotator.rubrics.rubric import Rubric, default_rubric
from evaluation.protocol.stock import PREFERENCE
from evaluation.studies.drafts import change_design
from tests.factories import client_for, make_member
from tests.study_factories import GOOD, judge_all, make_study


def plan(manager, study, **query):
    return client_for(manager).get(url("api-study-plan", manager.project, study.pk), query)


def test_a_draft_is_planned_from_an_assumption_and_then_from_a_pilot(manager):
    project = manager.project
    pilot = make_study(project, count=24, games=24, evaluators=2)
    rng = random.Random(0)
    for _ in range(2):
        answer = lambda shown: GOOD | {"correctness": rng.choice(["Full"] + 9 * ["None"])}  # noqa: E731
        judge_all(pilot, make_member(project, "evaluator"), answer, seconds=72)
    draft = make_study(project, count=48, games=0, name="Main", opened=False)

    assumed = plan(manager, draft).json()
    assert assumed["present"] | {"hours": 0} == {
        "evaluators": 3, "scenarios": 48, "targets": 24, "judgments": 144, "hours": 0, "cost": None, "power": None,
    }  # fmt: skip
    review = client_for(manager).get(url("study-review", project, draft.pk)).text
    assert f"{assumed['smallest']:g} points of % Full" in review

    found = plan(manager, draft, pilot=pilot.pk, difference=15, rate=10, fee=50).json()
    assert found["smallest"] < assumed["smallest"]  # answers that are mostly the same vary less
    assert found["present"]["cost"] == pytest.approx(144 * 72 / 3600 * 10 * 1.5)
    assert [size["evaluators"] for size in found["sizes"]] == [1, 2, 3, 5]
    # Two shares of a tenth differ with a variance of 0.18, so 15 points take some 70 judgments.
    alone, *others = found["sizes"]
    assert (alone["scenarios"], alone["power"] < 80) == (48, True)
    assert all(80 <= size["power"] < 85 and 60 <= size["judgments"] <= 90 for size in others), others
    page = client_for(manager).get(url("study-plan", project, draft.pk), {"pilot": pilot.pk, "difference": 1}).text
    assert "that it can draw on would give only" in page


def test_what_cannot_be_planned_is_refused_with_the_cause(manager):
    project = manager.project
    pilot = make_study(project)
    judge_all(pilot, make_member(project, "evaluator"))
    alone = make_study(project, games=0, outputs={}, name="Alone", opened=False)
    for study, query, cause in (
        (alone, {}, "A difference takes two systems"),
        (pilot, {"pilot": pilot.pk}, "do not vary yet"),
        (pilot, {"pilot": alone.pk}, "pilot: Select a valid choice"),
        (pilot, {"difference": 101}, "at most 100 points of % Full"),
        (pilot, {"difference": "nan"}, "difference: Enter a number"),
    ):
        assert cause in plan(manager, study, **query).json()["error"]["message"]
        assert cause.rpartition(": ")[2] in client_for(manager).get(url("study-plan", project, study.pk), query).text
    assert plan(manager, pilot).json()["smallest"] is None  # three targets


def test_pairs_are_planned_on_their_preference_without_the_screens_of_controls(manager):
    project = manager.project
    rubric = Rubric((*default_rubric().criteria, PREFERENCE))
    pairs = make_study(project, count=24, games=24, opened=False, rubric=rubric, shown=2, controls=50)
    found = plan(manager, pairs).json()
    assert (found["criterion"], found["unit"]) == ("preference", "points of net wins")
    assert "Two given systems meet in about 12 scenarios." in found["notes"]
    assert "In points of net wins." in client_for(manager).get(url("study-plan", project, pairs.pk)).text

    change_design(study=pairs, controls=0)
    assert plan(manager, pairs).json()["smallest"] < found["smallest"]
    change_design(study=pairs, controls=100)
    said = plan(manager, pairs, difference=9).json()["sentences"]
    assert "is too small to find any difference in “Preference”" in said[0]
