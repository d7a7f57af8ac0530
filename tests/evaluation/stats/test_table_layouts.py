"""One set of invented ratings gives the same agreement in every layout in which people publish it."""

import re
from pathlib import Path

import pytest

from annotator.errors import UserError
from annotator.formats.tables import write_csv
from evaluation.stats.rater_table import measure_table
from evaluation.stats.ratings.choices import Choices
from tests.evaluation.stats.table_layouts import ALPHAS, BOTH, ITEMS, LAYOUTS, ONE, TWO_QUESTIONS, by_item, long, table


def alphas(data, **choices):
    return {name: each.alpha for name, each in measure_table(data, "f", Choices(**choices)).criteria.items()}


def notes(data, **choices):
    return "\n".join(measure_table(data, "f", Choices(**choices)).notes)


@pytest.mark.parametrize(("data", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_is_read_with_no_help_and_says_how(data, expected):
    found = measure_table(data, "f")
    assert {name: each.alpha for name, each in found.criteria.items()} == expected
    assert {(each.items, each.raters, each.answers) for each in found.criteria.values()} == {(6, 3, 18)}
    assert any(note.startswith("Read ") for note in found.notes)
    assert alphas(data, roles=tuple(column.role for column in found.columns)) == expected  # as the page sends them


@pytest.mark.parametrize("name", ["mturk", "no-criterion", "wide"])
def test_three_layouts_of_a_choice(name):
    [alpha] = alphas((Path(__file__).parent / "tables" / f"{name}.csv").read_bytes()).values()
    assert alpha == pytest.approx(13 / 27)


def test_it_says_what_it_left_out_and_why():
    assert notes(LAYOUTS["criteria as columns"][0]).splitlines() == [
        "Read “item” as the item, “rater” as the rater, and each of “fluency” and “tone” as a criterion.",
        "Left out: “response” (the same for all of an item's raters); “submitted” and “WorkTimeInSeconds” (a time); "
        "“why” (free text); “nationality” (the same for all of a rater's items).",
    ]
    assert "Skipped 2 rows of Qualtrics' own" in notes(LAYOUTS["Qualtrics"][0])
    assert "were left out: “Help”" in notes(LAYOUTS["a sheet for each rater"][0])


def test_a_criterion_is_not_left_out_for_its_name_or_for_perfect_agreement():
    data = long("item,rater,target,clear", lambda n, i, r, f, t: [i, r, t, i % 2])
    assert alphas(data) == {"target": ALPHAS["tone"], "clear": 1}
    assert "No two raters ever differ on “clear”" in notes(data)
    assert alphas(data, ignore=("Clear",)) == {"target": ALPHAS["tone"]}


def test_kinds_of_rater_are_no_criteria_and_sets_of_labels_are_no_raters():
    data = by_item("item,expert1,expert2,crowd1,crowd2", lambda i, a, b, c: [i, a, b, *((c, "") if i % 2 else ("", c))])
    assert alphas(data) == ONE
    data = table("item,ann_labels,bob_labels", [[1, "['a', 'b']", "['b', 'a']"], [2, "['a']", "['a']"]])
    assert alphas(data) == {"value": 1}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("doc_id,sent_id,rater,value", lambda n, i, r, f, t: [i // 2, i % 2, f"{r}{i // 2}", f]),
        ("id,system,rater,value", lambda n, i, r, f, t: [i // 2, "xy"[i % 2], f"{r}{i % 2}", f]),
        ("HITId,AssignmentId,Answer.value", lambda n, i, r, f, t: [i, n, f]),
        ("item,turn,rater,value", lambda n, i, r, f, t: [i, n % 4, r, f]),
    ],
)
def test_items_stay_right_where_raters_see_only_some(header, row):
    assert alphas(long(header, row)) == ONE


@pytest.mark.parametrize("other", ["654321", "123455"])
def test_ranks_in_order_are_no_row_numbers(other):
    found = measure_table(table("item,ann,bob", [[f"t{i}", i + 1, other[i]] for i in ITEMS]), "f")
    assert found.criteria["value"].raters == 2


def test_columns_can_be_named():
    assert alphas(LAYOUTS["a list of objects for each item"][0], value=("tone",)) == {"tone": ALPHAS["tone"]}
    data = (
        b"A title, with; separators\n" + long("what,half,who,how,x", lambda n, i, r, f, t: [i // 2, i % 2, r, f, t])[3:]
    )
    assert alphas(data, item=("What", "half"), rater=("who",), value=("how",)) == {"how": ALPHAS["fluency"]}
    survey = write_csv(TWO_QUESTIONS[0], TWO_QUESTIONS[1:])
    assert "give their pattern, {criterion}_{item} or {item}_{criterion}" in notes(survey)
    assert alphas(survey, names="s{item}_{criterion}") == BOTH
    assert alphas(survey, rater=("ResponseId",), value=("*_tone",)) == {"value": ALPHAS["tone"]}


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("item,yes,no,maybe\n1,3,0,0\n2,1,1,1\n3,0,2,1\n", "Every row adds up to 3. If the cells count the raters"),
        (",a,b\nx,1,2\ny,2,2\n", "each row was read as one item. If the rows are raters, say so (--rater 'column 1')"),
        ("item,r1,r2,guess\n1,x,x,x\n", "The raters include “guess”."),
        ("item,a,b\n1,1,2\n2,3,3\nMean,2,2.5\n", "The row “Mean” counts like any other."),
        ("item,rater,condition,value\n1,a,x,1\n1,b,x,1\n1,c,y,2\n1,d,y,2\n", "one item differ in “condition”"),
        ("HITId,WorkerId,AssignmentStatus,Answer.q\n1,a,Rejected,x\n", "“AssignmentStatus” is “Rejected” in 1 row."),
    ],
)
def test_a_doubt_is_spoken(text, doubt):
    assert doubt in notes(text.encode())


@pytest.mark.parametrize(
    ("text", "choices", "message"),
    [
        ("a,b,c\n1,2,3\n", {}, "no column names the item (usually “item”, “id” or “HITId”) or the rater"),
        ("Title\na;b;c\n1,1,1,1,1;2;3\n4;5;6\n", {}, "It has “a”, “b” and “c”."),
        (
            "item,who,value\n1,a,x\n",
            {},
            "names the rater (usually “rater”, “annotator” or “worker_id”). "
            "It has “item”, “who” and “value”, with “item” as the item.",
        ),
        ("item,who,tone\n1,a,x\n1,b,y\n", {}, "no column names the rater"),
        ("id,model,score\n1,a,1\n1,b,2\n", {}, "no column names the rater"),
        ("id,rater,value\n1,a,x\n2,a,y\n", {}, "no column names the item"),
        (",what,who,label\n0,1,a,x\n1,1,b,x\n", {}, "no column names the item"),
        (
            "item,rater,time\n1,a,3\n",
            {},
            "no column holds ratings. It has “item”, “rater” and “time”, "
            "with “item” as the item and “rater” as the rater. Left out: “time” (a time).",
        ),
        (",fluency,,tone,\nitem,a,b,a,b\n1,1,1,3,3\n", {}, "the columns “a” and “b” come more than once"),
        ("item,rater,value,value\n1,a,x,y\n", {}, "two columns are called 'value'"),
        ("item,rater,value,pass\n1,a,x,1\n1,a,y,2\n2,a,x,1\n", {}, "The rows differ in “pass”"),
        ("item,a,b\n1,x,x\n", {"rater": ("who",)}, "it has no column “who”. Its columns are “item”, “a” and “b”."),
        ("item,a,b\n1,x,x\n", {"names": "{judge}"}, "needs {item}, {rater} or {criterion}"),
        ("item,a,b\n1,x,x\n", {"names": "q{rater}"}, "no column of ratings has a name like “q{rater}”"),
        ('ResponseId,Q1\nResponse ID,Why\n"{""ImportId"":1}",x\n', {}, "it has no rows"),
    ],
)
def test_a_refusal_names_what_is_missing_and_what_was_found(text, choices, message):
    with pytest.raises(UserError, match=re.escape(message)):
        alphas(text.encode(), **choices)
