import re

from annotator.world.arena import MDC_ARENA
from evaluation.reports import dashboard as dashboards
from evaluation.studies.eligibility import stranded_scenarios
from evaluation.studies.models import Shown
from evaluation.studies.participants import exclude, reinstate
from tests.factories import client_for, make_member
from tests.study_factories import GOOD, judge, judge_all, make_study, take


def dashboard(study):
    return dashboards.dashboard(make_member(study.project, "reviewer"), study)


def careful(shown):
    return GOOD if shown.candidates.exists() else GOOD | {"correctness": "None"}


def test_controls_are_spread_evenly_and_name_a_colour_that_is_not_there(project):
    study = make_study(project, count=40, games=8, controls=25)
    controls = Shown.objects.filter(scenario__study=study, candidates=None).order_by("scenario__item__position")
    assert [control.scenario.item.position // 4 for control in controls] == list(range(10))
    assert len({re.sub("|".join(MDC_ARENA.names), "", control.text) for control in controls}) >= 8
    for control in controls:
        (colour,) = re.findall("|".join(MDC_ARENA.names), control.text)
        moment = control.scenario.moment()
        assert colour not in moment.world.values()
        assert colour not in moment.target.values() or len({*moment.world.values(), *moment.target.values()}) == 6


def test_careless_evaluators_are_flagged_and_careful_ones_are_not(manager):
    project = manager.project
    study = make_study(project, count=12, games=4, evaluators=5, controls=25)
    habits = [
        (careful, 30),
        (careful, 30),
        (careful, 1),
        (lambda shown: GOOD, 30),
        (lambda shown: {"acts": ["Other"], "correctness": "None"}, 30),
    ]
    for answer, seconds in habits:
        judge_all(study, make_member(project, "evaluator"), answer, seconds=seconds)
    board = dashboard(study)
    flags = [conduct.flags for _, conduct, _ in board.people]
    assert flags == [[], [], ["very fast"], ["failed controls"], ["far from the rest"]]
    assert (board.judged, board.wanted, board.complete, board.figures.minutes) == (60, 60, 12, 12 * 121 / 60)

    browser, page = client_for(manager), f"/p/main/studies/{study.pk}/"
    assert "Give a reason" in browser.post(f"{page}people/4/", {"reason": " "}, follow=True).text
    assert "48 of 60" in browser.post(f"{page}people/4/", {"reason": "<b>Controls</b>"}, follow=True).text
    assert "&lt;b&gt;Controls" in browser.get(f"{page}?live").text
    assert "60 of 60" in browser.post(f"{page}people/4/", {"reinstate": ""}, follow=True).text


def test_scenarios_that_nobody_may_judge_are_listed(project):
    study = make_study(project, count=2, games=1, evaluators=1)
    ada = make_member(project, "evaluator")
    assert stranded_scenarios(study) == (0, [])
    skipped = judge(take(study, ada), ada, skip="Unclear")
    assert [scenario.pk for scenario in stranded_scenarios(study)[1]] == [skipped.assignment.item_id]
    make_member(project, "evaluator")
    assert stranded_scenarios(study) == (0, [])


def test_an_excluded_evaluator_no_longer_lowers_the_others_agreement(project):
    study = make_study(project, count=4)
    for labels in (GOOD, GOOD, {"acts": ["Other"], "correctness": "None"}):
        judge_all(study, make_member(project, "evaluator"), lambda shown, labels=labels: labels)

    def agreement():
        return [conduct.likeness / conduct.pairs for _, conduct, _ in dashboard(study).people]

    assert agreement() == [0.5, 0.5, 0]
    exclude(participant=study.participants.get(number=3), reason="Careless")
    assert agreement() == [1, 1, 0]


def test_judgments_that_stay_set_aside_are_compared_with_nobody(project):
    study = make_study(project, count=2, evaluators=1)
    judge_all(study, make_member(project, "evaluator"))
    first = study.participants.get()
    exclude(participant=first, reason="Careless")
    judge_all(study, make_member(project, "evaluator"))
    assert reinstate(participant=first) == 2
    assert [conduct.agreement for _, conduct, _ in dashboard(study).people] == [None, None]
