"""One set of invented ratings gives the same agreement in every layout in which people publish it."""

import json
import re
from pathlib import Path

import krippendorff
import pytest

from annotator.errors import UserError
from annotator.formats.tables import write_csv, write_workbook
from evaluation.stats.rater_table import measure_table
from evaluation.stats.ratings.choices import Choices

FLUENCY = {"ann": [1, 4, 3, 5, 2, 3], "bob": [2, 5, 2, 5, 1, 4], "cy": [1, 4, 3, 4, 2, 3]}
TONE = {"ann": "ABBABA", "bob": "ABBBBA", "cy": "AABABB"}
ALPHAS = {
    name: pytest.approx(
        krippendorff.alpha([[ord(str(x)) for x in row] for row in each.values()], level_of_measurement="nominal")
    )
    for name, each in (("fluency", FLUENCY), ("tone", TONE))
}
ITEMS = range(6)
TEXTS = [f"put a block on tower number {item}, then stop" for item in ITEMS]
ANSWERS = [(item, rater, FLUENCY[rater][item], TONE[rater][item]) for item in ITEMS for rater in FLUENCY]
BOTH = {"fluency": ALPHAS["fluency"], "tone": ALPHAS["tone"]}
ONE = {"value": ALPHAS["fluency"]}


def table(header, rows):
    return write_csv(header.split(","), rows)


def long(header, row):
    return table(header, [row(number, *answer) for number, answer in enumerate(ANSWERS)])


def by_item(header, row):
    return table(header, [row(item, *(each[item] for each in FLUENCY.values())) for item in ITEMS])


def by_rater(header, raters):
    return table(header, [[rater, *row] for rater, row in zip(raters, FLUENCY.values(), strict=True)])


def json_by_item(entry):
    answers = (([each[item] for each in table.values()] for table in (FLUENCY, TONE)) for item in ITEMS)
    return "\n".join(json.dumps(entry(item, *each)) for item, each in enumerate(answers)).encode()


def indented(value):
    return json.dumps(value, indent=1).encode()


def when(number):
    return f"2024-05-01 10:{number:02}:00"


def label_studio_json():
    def annotation(number, rater, item):
        result = [
            {"id": "x", "from_name": "fluency", "to_name": "text", "value": {"rating": FLUENCY[rater][item]}},
            {"id": "y", "from_name": "tone", "to_name": "text", "value": {"choices": [TONE[rater][item]]}},
        ]
        return {"id": 10 * item + number, "completed_by": number, "result": result, "task": item, "lead_time": 1.5}

    tasks = [
        {
            "id": item,
            "annotations": [annotation(*each, item) for each in enumerate(FLUENCY)],
            "data": {"text": TEXTS[item]},
        }
        for item in ITEMS
    ]
    return json.dumps(tasks).encode()


def qualtrics(*questions, answers):
    names = ["StartDate", "Status", "Progress", "Duration (in seconds)", "ResponseId", *questions, "Q9_TEXT"]
    words = ["Start Date", "Response Type", "Progress", "Duration (in seconds)", "Response ID"]
    words += ["How fluent is this, from 1 to 5?"] * (len(questions) + 1)
    rows = [
        [when(n), "IP Address", 100, 60 + n, f"R_{rater}", *answers(rater), "fun"] for n, rater in enumerate(FLUENCY)
    ]
    return [names, words, [json.dumps({"ImportId": name}) for name in names], *rows]


SURVEY = qualtrics(*(f"Q1_{item}" for item in ITEMS), answers=FLUENCY.get)
TWO_QUESTIONS = qualtrics(
    *(f"s{item}_{name}" for name in BOTH for item in ITEMS), answers=lambda rater: [*FLUENCY[rater], *TONE[rater]]
)
LAYOUTS = {
    "other names": (long("sentence_id,worker_id,score", lambda n, i, r, f, t: [i, r, f]), {"score": ALPHAS["fluency"]}),
    "a row's own id": (
        long("id,doc_id,annotator,label", lambda n, i, r, f, t: [n, i, r, t]),
        {"label": ALPHAS["tone"]},
    ),
    "an id of any name": (long("story_id,judge,tone", lambda n, i, r, f, t: [i, r, t]), {"tone": ALPHAS["tone"]}),
    "criteria as columns": (
        long(
            "item,rater,response,fluency,tone,submitted,WorkTimeInSeconds,why,nationality",
            lambda n, i, r, f, t: [i, r, TEXTS[i], f, t, when(n), n % 4, f"it is {n} times odd" * (n % 2), r[0]],
        ),
        BOTH,
    ),
    "aspects as rows": (
        table(
            "item,rater,aspect,rating",
            [[i, r, *each] for i, r, f, t in ANSWERS for each in zip(BOTH, (f, t), strict=True)],
        ),
        BOTH,
    ),
    "documents and systems": (
        long("doc_id,system,rater,fluency,tone", lambda n, i, r, f, t: [i // 2, "xy"[i % 2], r, f, t]),
        BOTH,
    ),
    "MTurk": (
        long(
            "HITId,Reward,AssignmentId,WorkerId,WorkTimeInSeconds,Input.id,Answer.fluency,Answer.tone,Answer.comments",
            lambda n, i, r, f, t: [i, "$0.10", n, r, n % 3, i, f, t, "none"],
        ),
        BOTH,
    ),
    "MTurk's radio buttons": (
        long(
            "HITId,WorkerId,Answer.fluency,Answer.tone.A,Answer.tone.B",
            lambda n, i, r, f, t: [i, r, f, str(t == "A").lower(), str(t == "B").lower()],
        ),
        BOTH,
    ),
    "MTurk's answers as JSON": (
        long(
            "HITId,WorkerId,Answer.taskAnswers",
            lambda n, i, r, f, t: [i, r, json.dumps([{"fluency": f, "tone": {"A": t == "A", "B": t == "B"}}])],
        ),
        {f"taskAnswers / {name}": alpha for name, alpha in BOTH.items()},
    ),
    "Label Studio's CSV": (
        long(
            "annotation_id,annotator,created_at,fluency,id,lead_time,text,tone,updated_at",
            lambda n, i, r, f, t: [n, r, when(n), json.dumps([{"rating": f}]), i, n / 7, TEXTS[i], t, when(n)],
        ),
        BOTH,
    ),
    "Label Studio's JSON": (label_studio_json(), BOTH),
    "Appen": (
        long(
            "_unit_id,_created_at,_id,_tainted,_trust,_worker_id,_country,fluency,tone,tone_gold,id,tweet",
            lambda n, i, r, f, t: [i, when(n), n, "false", 0.9, r, "USA", f, t, "A", i, TEXTS[i]],
        ),
        BOTH,
    ),
    "Toloka": (
        long(
            "INPUT:left,INPUT:right,OUTPUT:tone,GOLDEN:tone,ASSIGNMENT:assignment_id,ASSIGNMENT:worker_id",
            lambda n, i, r, f, t: [i // 2, i % 2, t, "A", r, r],
        ),
        {"tone": ALPHAS["tone"]},
    ),
    "Prolific": (
        long("STUDY_ID,PROLIFIC_PID,SESSION_ID,stimulus,rt,response", lambda n, i, r, f, t: [1, r, r, i, 900 + n, f]),
        {"response": ALPHAS["fluency"]},
    ),
    "raters as columns": (
        by_item(
            "id,passage,genre,words,ann,bob,cy,mean", lambda i, *f: [i, TEXTS[i], "news", 200 + i, *f, sum(f) // 3]
        ),
        ONE,
    ),
    "raters named like a column of raters": (by_item("item,annotator,judge,expert", lambda i, *f: [i, *f]), ONE),
    "raters beside their label": (by_item("pairID,label,label1,label2,label3", lambda i, *f: [i, f[0], *f]), ONE),
    "pandas' index": (by_item(",ann,bob,cy", lambda i, *f: [i, *f]), ONE),
    "no ids": (by_item("Rater 1,Rater 2,Rater 3", lambda i, *f: f), ONE),
    "criteria as rows, raters as columns": (
        table(
            "item,criterion,ann,bob,cy",
            [
                [i, name, *(x[i] for x in each.values())]
                for i in ITEMS
                for name, each in zip(BOTH, (FLUENCY, TONE), strict=True)
            ],
        ),
        BOTH,
    ),
    "criterion and rater in a name": (
        by_item(
            "item,fluency_r1,fluency_r2,fluency_r3,tone_r1,tone_r2,tone_r3",
            lambda i, *f: [i, *f, *(each[i] for each in TONE.values())],
        ),
        BOTH,
    ),
    "items as columns": (
        table("participant,age,handedness,a,b,c,d,e,f", [[r, 30, "left", *f] for r, f in FLUENCY.items()]),
        ONE,
    ),
    "Krippendorff's matrix": (by_rater(",1,2,3,4,5,6", FLUENCY), ONE),
    "coders under the corner “Unit”": (by_rater("Unit,1,2,3,4,5,6", ["Coder A", "Coder B", "Coder C"]), ONE),
    "respondents' ids beside items": (by_rater("id,item1,item2,item3,item4,item5,item6", "123"), ONE),
    "items whose ids look like raters": (by_item("id,ann,bob,cy", lambda i, *f: [f"r{i}", *f]), ONE),
    "pandas' pivot table": (b"rater,a,b,c\n" + by_item("item,,,", lambda i, *f: [i, *f])[3:], ONE),
    "R's row numbers": (by_item("X,rater1,rater2,rater3", lambda i, *f: [i + 1, *f]), ONE),
    "row numbers beside the item": (by_item("No.,item,ann,bob,cy", lambda i, *f: [i + 1, f"t{i}", *f]), ONE),
    "a count beside the raters": (by_item("item,words,J1,J2,J3", lambda i, *f: [i, 5 + 3 * i, *f]), ONE),
    "a first column of ids": (by_item("essay_id,ann,bob,cy", lambda i, *f: [i, *f]), ONE),
    "items of any name": (long("wine,judge,value", lambda n, i, r, f, t: [f"w{i}", r, f]), ONE),
    "turns of dialogues": (by_item("dialogue_id,turn,a,b,c", lambda i, *f: [i // 3, i % 3, *f]), ONE),
    "teams' outputs": (long("id,team,worker_id,value", lambda n, i, r, f, t: [i // 2, "xy"[i % 2], r, f]), ONE),
    "lists by criterion": (json_by_item(lambda i, f, t: {"annotations": {"value": f}}), ONE),
    "a list for each criterion": (
        json_by_item(lambda i, f, t: {"id": i, "fluency": f, "tone": [ord(x) for x in t], "refs": ["a", "b"]}),
        BOTH,
    ),
    "Qualtrics": (write_csv(SURVEY[0], SURVEY[1:]), ONE),
    "Qualtrics' workbook": (write_workbook({"s": SURVEY[:2] + SURVEY[3:]}), ONE),
    "a sheet for each rater": (
        write_workbook(
            {"Help": [["Be kind"], ["Thanks"]]} | {r: [["item", "value"], *enumerate(f)] for r, f in FLUENCY.items()}
        ),
        ONE,
    ),
    "sheets that name a column differently": (
        write_workbook(
            {
                r: [["item", "Rater", name], *([i, r, x] for i, x in enumerate(FLUENCY[r]))]
                for r, name in zip(FLUENCY, ("value", "label", "Value"), strict=True)
            }
        ),
        ONE,
    ),
    "an experiment's subjects": (long("subject,item,value", lambda n, i, r, f, t: [r, i, f]), ONE),
    "pairs of systems": (
        long("question_id,model_a,model_b,tone,judge", lambda n, i, r, f, t: [i // 2, "x", "yz"[i % 2], t, r]),
        {"tone": ALPHAS["tone"]},
    ),
    "numbered criteria": (
        by_item(
            "item,fluency1,fluency2,fluency3,tone1,tone2,tone3", lambda i, *f: [i, *f, *(x[i] for x in TONE.values())]
        ),
        BOTH,
    ),
    "labels beside who gave them": (
        by_item("id,label_1,label_2,label_3,worker_1,worker_2,worker_3", lambda i, *f: [i, *f, *FLUENCY]),
        ONE,
    ),
    "a list of labels for each item": (
        json_by_item(lambda i, f, t: {"pairID": i, "annotator_labels": t, "gold_label": t[0]}),
        {"annotator_labels": ALPHAS["tone"]},
    ),
    "a list of objects for each item": (
        json_by_item(
            lambda i, f, t: {"expert_annotations": [{"fluency": a, "tone": b} for a, b in zip(f, t, strict=True)]}
        ),
        BOTH,
    ),
    "ratings by rater for each item": (
        json_by_item(lambda i, f, t: {"id": i, "ratings": dict(zip(FLUENCY, f, strict=True))}),
        {"ratings": ALPHAS["fluency"]},
    ),
    "an object of items, with raters beside labels": (
        indented(
            {
                i: {"text": TEXTS[i], "annotators": "ann,bob,cy", "labels": ",".join(x[i] for x in TONE.values())}
                for i in ITEMS
            }
        ),
        {"labels": ALPHAS["tone"]},
    ),
    "an object of raters": (indented({rater: dict(enumerate(f)) for rater, f in FLUENCY.items()}), ONE),
    "an object of columns": (
        indented(dict(zip(("item", "rater", "value"), zip(*ANSWERS, strict=True), strict=False))),
        ONE,
    ),
    "a wrapped list": (
        indented({"version": 1, "data": [{"item": i, "rater": r, "value": f} for i, r, f, _ in ANSWERS]}),
        ONE,
    ),
    "CSV in a fence": (b"```csv\n" + long("item,rater,value", lambda n, i, r, f, t: [i, r, f])[3:] + b"```\n", ONE),
    "Markdown in a fence": (
        "Sure!\n```\n| item | a | b | c |\n|:--|--:|---|---|\n{}```\nAnything else?".format(
            "".join(f"| {i} | {' | '.join(str(f[i]) for f in FLUENCY.values())} |\n" for i in ITEMS)
        ).encode(),
        ONE,
    ),
}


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
