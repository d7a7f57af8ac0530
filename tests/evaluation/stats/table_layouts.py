"""One set of invented ratings, in every layout in which people publish such tables."""

import json

import krippendorff
import pytest

from annotator.formats.tables import write_csv, write_workbook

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
