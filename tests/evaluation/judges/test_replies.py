"""Reading a chat judge's reply."""

import json

import pytest

from annotator.rubrics.rubric import Condition, Criterion, Option, Rubric
from evaluation.judges.replies import read_reply


def options(*labels):
    return tuple(map(Option, labels))


RUBRIC = Rubric(
    (
        Criterion("acts", "Dialogue acts", "multiple", options=options("Instruct", "Other")),
        Criterion("clear", "Clarity", "scale", options=options("-1", "0", "1"), when=Condition("acts", "Instruct")),
        Criterion("best", "Preference", "ranking"),
        Criterion("errors", "Errors", "spans", options=options("Colour", "Place")),
        Criterion("why", "Reason", "text"),
    )
)
WORDS = ["put a red on the covered red", "😀 hello"]
FIRST = {"acts": ["Instruct"], "clear": -1, "best": 2, "errors": []}
SECOND = {"acts": ["Other"], "best": 1, "errors": [], "why": "It greets."}
WHOLE = json.dumps({"1": FIRST, "2": SECOND})


@pytest.mark.parametrize(
    "reply",
    [
        WHOLE,
        f"Sure [1]! At first I thought {json.dumps({'1': SECOND})}, but:\n```json\n{WHOLE}\n```\nHope that {{helps}}.",
        json.dumps([FIRST, SECOND]),
        json.dumps({"answers": [SECOND | {"candidate": 2}, FIRST | {"candidate": 1}]}),
        json.dumps({"Candidate 2": SECOND | {"clear": None}, "candidate_1": FIRST | {"confidence": 0.9}}),
        json.dumps({"1": {"Dialogue Acts": "instruct.", "clarity": "-1", "BEST": 2.0, "errors": "none"}, "2": SECOND}),
    ],
)
def test_every_usual_shape_gives_the_same_answers(reply):
    fitted = read_reply(reply, RUBRIC, WORDS)
    assert (fitted.answers, fitted.misfits) == ([FIRST, SECOND], [])


@pytest.mark.parametrize(
    "reply",
    ["The first is better.", WHOLE[:-1], json.dumps({"0": FIRST, "1": SECOND}), json.dumps([FIRST]), "[" * 100_000],
    ids=["prose", "cut", "from-zero", "too-few", "deep"],
)
def test_a_reply_that_is_not_the_answers_counts_each_question_that_was_asked(reply):
    fitted = read_reply(reply, RUBRIC, WORDS)
    assert fitted.answers == [{}, {}]
    assert [each.criterion for each in fitted.misfits] == ["acts", "best", "errors"] * 2


@pytest.mark.parametrize(
    ("change", "lost", "cause"),
    [
        ({"acts": ["Instruct", "Order"]}, {"acts", "clear"}, "has no option 'Order'"),
        ({"acts": ["Other"]}, {"clear"}, "is not asked"),
        ({"clear": 0.5}, {"clear"}, "has no option '0.5'"),
        ({"clear": True}, {"clear"}, "has no option 'True'"),
        ({"clear": [1]}, {"clear"}, "takes one answer"),
        ({"clear": None}, {"clear"}, "has no answer"),
        ({"best": 1}, {"best"}, "allows no two candidates to share a rank"),
        ({"best": 3}, {"best"}, "has no option '3'"),
        ({"errors": None}, {"errors"}, "has no answer"),
        ({"errors": [{"words": "red", "label": "Colour"}]}, {"errors"}, "stands 2 times"),
        ({"errors": [{"words": "red", "occurrence": 3, "label": "Colour"}]}, {"errors"}, "occurrence 3"),
        ({"errors": [{"words": "blue", "label": "Colour"}]}, {"errors"}, "not in the text"),
        ({"errors": [{"words": "put", "label": "Verb"}]}, {"errors"}, "has no label 'Verb'"),
        ({"errors": ["20-99 Place"]}, {"errors"}, "the text ends at 28"),
        ({"why": "a\0b"}, {"why"}, "plain text"),
    ],
)
def test_an_answer_that_does_not_fit_is_counted_and_the_others_stay(change, lost, cause):
    fitted = read_reply(json.dumps({"1": FIRST | change, "2": SECOND}), RUBRIC, WORDS)
    assert fitted.answers[0] == {name: value for name, value in (FIRST | change).items() if name not in lost}
    assert {each.criterion for each in fitted.misfits if each.place == 0} == lost
    assert cause in fitted.misfits[0].cause
    assert ("best" in fitted.answers[1]) == ("best" not in lost)


def test_two_answers_to_one_question_are_neither():
    fitted = read_reply(WHOLE.replace('"clear": -1', '"clear": -1, "clear": 1'), RUBRIC, WORDS)
    assert fitted.misfits == [(0, "clear", "Clarity has two different answers")]


def test_quoted_words_become_spans_in_code_points():
    first = FIRST | {"errors": [{"words": "red", "occurrence": 2, "label": "colour"}, "0-3\xa0Place"]}
    second = SECOND | {"errors": [{"words": "Hello", "label": "Place"}]}
    fitted = read_reply(json.dumps([first, second]), RUBRIC, WORDS)
    assert [each["errors"] for each in fitted.answers] == [["0-3 Place", "25-28 Colour"], ["2-7 Place"]]


def test_tied_ranks_become_competition_ranks():
    rubric = Rubric((Criterion("best", "Preference", "ranking", ties=True),))
    fitted = read_reply('[{"best": 1}, {"best": 2}, {"best": 1}]', rubric, ["a", "b", "c"])
    assert fitted.answers == [{"best": 1}, {"best": 3}, {"best": 1}]
