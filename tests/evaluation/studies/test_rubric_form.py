"""The forms for a rubric, a questionnaire and the practice round."""

import json

import pytest

from annotator.rubrics.rubric import Condition, Criterion, Option, Rubric, full_rubric
from evaluation.protocol.crowd import Screening
from evaluation.protocol.design import Practice, PracticeCandidate
from evaluation.protocol.practice import standard_practice
from evaluation.protocol.stock import has_ready_practice, stock_practice
from evaluation.studies.drafts import change_design
from evaluation.studies.marking import score_of
from evaluation.studies.opening import problems
from evaluation.studies.rubric_forms import use_preset
from tests.factories import client_for
from tests.study_factories import make_builder_study, make_study


class Tab:
    """The form as one tab holds it."""

    def __init__(self, manager, study, step="rubric"):
        self.client, self.study = client_for(manager), study
        self.address = f"/p/main/studies/{study.pk}/setup/{step}/"
        context = self.client.get(self.address).context
        self.version = context["version"]
        self.rows = context.get("editor", {}).get("rows")
        forms = [form for each in context.get("rounds", []) for form in each.forms]
        values = {field.html_name: field.value() for form in forms for field in form}
        self.fields = {name: value for name, value in values.items() if value not in (None, False)}

    def save(self, **more):
        fields = self.fields | {"version": self.version, "rows": json.dumps(self.rows)}
        reply = self.client.post(self.address, fields | more)
        self.study.refresh_from_db()
        return reply


def row(key, label, kind="single", options=(), **more):
    options = [{"id": f"{key}{n}", "label": each} for n, each in enumerate(options)]
    return {"id": key, "label": label, "kind": kind, "options": options, **more}


@pytest.fixture
def study(project):
    return make_study(project, count=2, games=1, opened=False, rubric=full_rubric(), practice=standard_practice())


def test_every_kind_is_saved_and_comes_back_as_it_was(manager, study):
    before = study.design
    assert Tab(manager, study).save(next="").json()["next"].endswith("/evaluators/")
    assert study.design == before
    tab = Tab(manager, study)
    tab.rows += [
        row("+a", "How useful?", "scale", ["", "", ""], start=-1, when=tab.rows[1]["options"][0]["id"]),
        row("+b", "How useful", "spans", ["Colour", ""]),
        row("+c", "?", "ranking", ["left over"], ties=True),
    ]
    tab.save(layout="pairs")
    points = tuple(map(Option, ("-1", "0", "1")))
    assert study.design.rubric.criteria[5:] == (
        Criterion("how_useful", "How useful?", "scale", options=points, when=Condition("correctness", "Full")),
        Criterion("how_useful_2", "How useful", "spans", options=(Option("Colour"),)),
        Criterion("criterion", "?", "ranking", ties=True),
    )
    before = study.design
    Tab(manager, study).save(layout="pairs")
    assert (study.design, study.design.shown) == (before, 2)


def test_new_labels_keep_conditions_controls_and_practice_answers(manager, study):
    tab = Tab(manager, study)
    acts, correctness = tab.rows[:2]
    acts["label"] = "Moves"
    acts["options"][0]["label"] = "Tell"
    full, _, none, _ = correctness["options"]
    full["label"], none["label"] = "None", "Full"  # swapped
    del correctness["options"][1]
    tab.save()
    criteria = study.design.rubric.criteria
    assert (criteria[1].control, criteria[4].when) == (("Full",), Condition("moves", "Tell"))
    answers = [each.answers for each in study.design.practice[0].candidates]
    assert [each.get("correctness") for each in answers] == [None, "None", "Full"]
    assert (answers[0]["moves"], answers[0]["executability"]) == (["Tell"], "Clear")
    assert "The practice round has lost" in tab.client.get(tab.address).text


def test_each_problem_is_filed_under_its_own_part(manager, study):
    tab = Tab(manager, study)
    tab.rows = [
        row("+a", "", options=["Yes", " yes", "a|b"], when="+b0"),
        row("+b", "Twice", options=["One"]),
        row("+c", "twice", "scale", ["", ""], start=None),
    ]
    reply = tab.save(layout="some", shown="1")
    parts = {"+a label", "+a1 label", "+a2 label", "+a when", "+b options", "+c label", "+c start", "shown"}
    assert (reply.status_code, set(reply.json()["problems"])) == (400, parts)
    assert "Pairs need a ranking" in Tab(manager, study).save(layout="pairs").json()["problems"]["shown"]
    for rows in ([row("+a", "Why", "text")], [row("+a", "\0", "ranking")], "nonsense"):
        tab.rows = rows
        assert tab.save().status_code == 400
    assert study.design.rubric == full_rubric()


def test_a_stale_tab_overwrites_nothing(manager, study):
    first, second, practice = Tab(manager, study), Tab(manager, study), Tab(manager, study, "practice")
    first.rows[0]["label"] = "Newer"
    first.save()
    newer = study.design
    assert second.save().status_code == 409
    second.save(preset="default")
    assert "typed here" in practice.save(**{"0-0-feedback": "typed here"}).text
    assert study.design == newer


def test_pairs_are_one_click_and_one_click_back(manager, study):
    Tab(manager, study).save(preset="pairs")
    design = study.design
    assert (design.shown, [(each.kind, each.ties) for each in design.rubric.criteria]) == (2, [("ranking", True)])
    assert {len(each.candidates) for each in design.practice} == {2}
    Tab(manager, study).save(preset="full")
    assert (study.design.shown, study.design.practice) == (None, standard_practice())


def test_a_questionnaire_has_no_candidates(manager, study):
    tab = Tab(manager, study, "after")
    tab.rows = [row("+a", "Best", "ranking")]
    assert list(tab.save().json()["problems"]) == ["+a kind"]
    tab.rows = [row("+a", "Anything else?", "text")]
    tab.save()
    assert study.design.questionnaires.after == (Criterion("anything_else", "Anything else?", "text"),)


def test_practice_takes_spans_and_ranks(manager, project):
    spans = Criterion("errors", "Errors", "spans", options=(Option("Colour"), Option("Place")))
    rubric = Rubric((spans, Criterion("best", "Best", "ranking")))
    twice = PracticeCandidate("🙂 red on red", {"errors": ["9-12 Colour"]})
    practice = (Practice("demo-armchair", 3, (twice, PracticeCandidate("go on"))),)
    study = make_study(project, count=2, games=1, opened=False, rubric=rubric, practice=practice)
    tab = Tab(manager, study, "practice")
    [form] = tab.save(**{"0-0-answer_errors-1": "under"}).context["rounds"]
    assert form.forms[0].errors == {"answer_errors-1": ["The candidate's words have no “under”."]}
    [form] = tab.save(**{"0-0-answer_best": "1", "0-1-answer_best": "1"}).context["rounds"]
    assert list(form.forms[1].errors) == ["answer_best"]
    added = {"0-2-text": "fine", "0-2-answer_errors": "on", "0-2-answer_best": "1"}
    tab.save(**{"0-0-answer_errors-1": "ON", "0-1-text": ""}, **added)
    assert study.design.practice[0].candidates == (
        PracticeCandidate(twice.text, {"errors": ["6-8 Place", "9-12 Colour"]}),
        PracticeCandidate("fine", {"errors": [], "best": 1}),
    )


def test_a_builders_practice_is_edited_as_moves(manager, project):
    study = make_builder_study(project, count=2, games=1, opened=False)
    step = {"name": "Pilot", "overlap": 1, "claim_minutes": 60, "access": "everyone", "context": 7, "controls": 0}
    Tab(manager, study).save(preset="full")
    client_for(manager).post(f"/p/main/studies/{study.pk}/setup/evaluators/", step | {"practice": "on"})
    tab = Tab(manager, study, "practice")
    assert list(tab.save(**{"0-0-text": "[place red 0 1] hm"}).context["rounds"][0].forms[0].errors) == ["text"]
    assert tab.save().status_code == 302
    assert study.design.practice == stock_practice(study.setting, "builder")


@pytest.mark.parametrize(("make", "better"), [(make_study, "BAB"), (make_builder_study, "BAA")])
def test_the_ready_made_practice_of_pairs_says_which_is_better_and_can_be_a_qualification(project, make, better):
    study = make(project, opened=False)
    change_design(study=study, practice=stock_practice(study.setting, study.design.role))
    use_preset(study=study, name="pairs", version=None)
    change_design(study=study, screening=Screening(pass_mark=100))
    assert problems(study) == []
    sheets = {"A": [{"preference": 1}, {"preference": 2}], "B": [{"preference": 2}, {"preference": 1}]}
    assert score_of(study.design, [sheets[side] for side in better]) == 100
    assert max(score_of(study.design, [sheet] * 3) for sheet in sheets.values()) < 70
    assert has_ready_practice(study.design, study.setting)
