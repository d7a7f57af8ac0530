import msgspec
import pytest

from annotator.errors import UserError
from annotator.rubrics.answers import check_answers
from annotator.rubrics.rubric import Condition, Criterion, Option, Rubric, default_rubric, full_rubric
from evaluation.protocol.practice import fit_practice, practice_scene, standard_practice

FULL = {"acts": ["Other"], "correctness": "N/A", "fluency": "Fluent", "appropriateness": "Maybe"}
CUSTOM = Rubric(
    (
        Criterion("help", "Help", "scale", options=tuple(Option(str(point)) for point in range(3))),
        Criterion("best", "Best", "ranking"),
        Criterion("why", "Why", "text"),
    )
)
SPANS = Rubric((Criterion("errors", "Errors", "spans", options=(Option("Colour"), Option("Bad place"))),))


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
    ("given", "stored"),
    [([1, 1, 3], [1, 1, 3]), ([1, 1, 2], [1, 1, 3]), ([3, 2, 3], [2, 1, 2]), ([2, 2], [1, 1]), ([2, 1], [2, 1])],
)
def test_tied_ranks_are_stored_as_competition_ranks(given, stored):
    rubric = Rubric((Criterion("best", "Best", "ranking", ties=True),))
    answers = [{"best": rank} for rank in given]
    assert check(rubric, *answers) == [{"best": rank} for rank in stored]
    assert check(rubric, *answers, complete=False) == answers


def test_a_lone_candidate_need_not_be_ranked():
    assert check(CUSTOM, {"help": 1}) == [{"help": 1, "best": 1}]
    with pytest.raises(UserError, match="Best needs an answer"):
        check(CUSTOM, {"help": 1}, {"help": 1, "best": 1})


def test_spans_may_overlap_and_are_stored_in_order():
    given = ["10-12 Colour", "2-11 Bad place", "02-4 Colour", "2-4 Colour"]
    assert check(SPANS, {"errors": given}) == [{"errors": ["2-4 Colour", "2-11 Bad place", "10-12 Colour"]}]


def test_only_a_draft_tells_nothing_to_mark_from_no_answer_yet():
    assert check(SPANS, {}, {"errors": []}, complete=False) == [{}, {"errors": []}]
    assert check(SPANS, {}, {"errors": []}) == [{"errors": []}, {"errors": []}]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (["0-4 Colour"], "has the span “0-4 Colour”, but the text ends at 3"),
        (["0-1 Size"], "has no label 'Size'. Its labels are: Colour, Bad place"),
        (["2-2 Colour"], "takes spans such as"),
        (["Colour"], "takes spans such as"),
        ("0-1 Colour", "takes a list of spans"),
        (["0-1 Colour"] * 201, "takes at most 200 spans"),
    ],
)
def test_a_span_must_lie_in_the_code_points_of_its_own_text(value, cause):
    whole = {"errors": ["0-5 Colour"]}
    with pytest.raises(UserError, match=f"Candidate 2: Errors {cause}"):
        check_answers(SPANS, [whole, {"errors": value}], candidates=2, complete=True, words=["a red", "😀红色"])


def test_no_question_depends_on_marked_words():
    later = Criterion("why", "Why", "text", when=Condition("errors", "Colour"))
    with pytest.raises(ValueError, match="cannot depend on “Errors”, which marks words"):
        Rubric((*SPANS.criteria, later))


@pytest.mark.parametrize(
    ("criterion", "cause"),
    [
        ({"kind": "spans"}, "needs 1 to 30 labels"),
        ({"kind": "spans", "options": [{"label": "a"}], "control": ["a"]}, "can expect nothing of a control"),
        ({"kind": "text", "ties": True}, "cannot allow ties"),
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
