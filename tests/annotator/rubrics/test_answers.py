import msgspec
import pytest

from annotator.errors import UserError
from annotator.rubrics.answers import check_answers
from annotator.rubrics.rubric import Criterion, Option, Rubric, default_rubric, full_rubric
from evaluation.protocol.practice import fit_practice, practice_scene, standard_practice

FULL = {"acts": ["Other"], "correctness": "N/A", "fluency": "Fluent", "appropriateness": "Maybe"}
CUSTOM = Rubric(
    (
        Criterion("help", "Help", "scale", options=tuple(Option(str(point)) for point in range(3))),
        Criterion("best", "Best", "ranking"),
        Criterion("why", "Why", "text"),
    )
)


def check(rubric, *answers, complete=True):
    return check_answers(rubric, answers, candidates=len(answers), complete=complete)


def test_the_conditional_question_is_asked_of_instructions_alone():
    assert check(full_rubric(), FULL) == [FULL]
    with pytest.raises(UserError, match="Executability needs an answer"):
        check(full_rubric(), FULL | {"acts": ["Instruct B"]})
    with pytest.raises(UserError, match="Executability is not asked"):
        check(full_rubric(), FULL | {"executability": "Clear"})


def test_scales_rankings_and_text_are_stored_in_one_form():
    given = check(CUSTOM, {"help": 0, "best": "2", "why": ""}, {"help": "2", "best": 1, "why": "=1+1"})
    assert given == [{"help": 0, "best": 2}, {"help": 2, "best": 1, "why": "=1+1"}]
    with pytest.raises(UserError, match="cannot share a rank"):
        check(CUSTOM, {"help": 1, "best": 1}, {"help": 1, "best": 1})
    with pytest.raises(UserError, match="Candidate 1: Help has no option '3'"):
        check(CUSTOM, {"help": 3}, complete=False)


@pytest.mark.parametrize(
    ("criterion", "cause"),
    [
        ({"kind": "single", "options": [{"label": "Yes"}]}, "needs 2 to 30 options"),
        ({"kind": "single", "options": [{"label": "Yes"}, {"label": "yes "}]}, "same option twice"),
        ({"kind": "scale", "options": [{"label": "1"}, {"label": "3"}]}, "whole numbers in a row"),
        ({"kind": "text"}, "not free text"),
        ({"kind": "ranking", "colour": "red"}, "unknown field"),
        (
            {"kind": "single", "options": [{"label": "a"}, {"label": "b"}], "when": {"criterion": "x", "option": "a"}},
            "no earlier criterion offers",
        ),
    ],
)
def test_a_faulty_rubric_is_refused_with_the_cause(criterion, cause):
    with pytest.raises(msgspec.ValidationError, match=cause):
        msgspec.convert({"criteria": [{"name": "x", "label": "X"} | criterion]}, Rubric)


def test_the_standard_practice_answers_the_full_rubric_and_shrinks_to_others():
    for each in standard_practice():
        expected = [candidate.answers for candidate in each.candidates]
        assert check(full_rubric(), *expected) == expected
        assert practice_scene(each, 7).events
    assert fit_practice(standard_practice(), default_rubric())[0].candidates[0].answers.keys() == {
        "acts",
        "correctness",
    }
    assert fit_practice(standard_practice(), CUSTOM)[0].candidates[0].answers == {}
