"""Error spans: agreement against scikit-learn, and rates on records that can be worked out on paper."""

import random
from itertools import combinations

import pytest
from msgspec.structs import replace
from sklearn.metrics import f1_score

from annotator.rubrics.rubric import Condition, Criterion, Option, Rubric
from annotator.rubrics.spans import Span
from evaluation.stats.analysis import Analysis, Inputs, Rule
from evaluation.stats.coded import Coded
from evaluation.stats.span_agreement import MEASURES
from evaluation.stats.span_tables import span_tables
from tests.report_factories import CORRECTNESS, cells, record_of, values

LABELS = ("Colour", "Place")
SPANS = Criterion("errors", "Errors", "spans", options=tuple(map(Option, LABELS)))
PLACES = list(combinations(range(7), 2))  # in "text 1"


def tables_of(record, **more):
    return list(span_tables(Coded(Inputs(record, **more))))


def indicators(written, labels):
    """For each measure, a yes or a no for everything that could be marked."""
    spans = [span for span in map(Span.read, written) if span.label in labels]
    return (
        [any(x.start <= at < x.end for x in spans) for at in range(6)],
        [any(x.start <= at < x.end and x.label == label for x in spans) for at in range(6) for label in LABELS],
        [any(x[:2] == place for x in spans) for place in PLACES],
        [Span(*place, label) in spans for place in PLACES for label in LABELS],
    )


def test_every_f1_equals_scikit_learns():
    rng = random.Random(3)

    def answer():
        return [str(Span(*rng.choice(PLACES), rng.choice(LABELS))) for _ in range(rng.randrange(4))]

    scenarios = [{"a": [answer() for _ in range(rng.randint(1, 3))]} for _ in range(80)]
    tables = tables_of(record_of(SPANS, *scenarios))

    def expected(measure, labels=LABELS, first=3):
        pairs = [pair for each in scenarios for pair in combinations(each["a"][:first], 2)]
        sides = ([x for pair in pairs for x in indicators(pair[side], labels)[measure]] for side in (0, 1))
        return pytest.approx(f1_score(*sides))

    for measure, name in enumerate(MEASURES):
        found = cells(tables, "span-agreement-errors", "All systems")[name]
        assert found.value == expected(measure)
        assert found.low < found.value < found.high
        assert values(tables, "span-pairs-errors", "E1", "E2")[name] == expected(measure, first=2)
    assert values(tables, "span-agreement-by-label-errors", "Place")[MEASURES[1]] == expected(1, ["Place"])


def test_rates_count_an_empty_answer_and_agreement_says_when_nothing_was_marked():
    record = record_of(
        SPANS,
        {"a": [["0-3 Colour", "1-3 Place"], []], "b": [[], []]},
        {"a": [["0-6 Colour"], None], "b": [[], None]},
    )
    tables = tables_of(record)
    assert values(tables, "spans-errors", "a") == {
        "Any label": 75,
        "Colour": 75,
        "Place": 25,
        "Scenarios": 2,
        "Targets": 2,
    }
    amounts = values(tables, "span-amounts-errors", "a")
    assert (amounts["Spans in a text"], amounts["% of characters"]) == (1, 62.5)
    found = values(tables, "differences-errors", "a", "b")
    assert (found["Difference"], found["p"]) == (75, 0.5)
    assert values(tables, "span-differences-errors", "Colour", "a", "b")["Holm's p"] == 1
    assert values(tables, "span-agreement-errors", "a")["Characters"] == 0
    assert cells(tables, "span-agreement-errors", "b")["Characters"].reason == "nothing marked"


def test_recoding_merges_labels():
    record = record_of(SPANS, {"a": [["0-3 Colour"], ["0-3 Place"]]})
    for rules, f1 in (((), 0), ((Rule("errors", "Place", "Colour"),), 1)):
        assert values(tables_of(record, analysis=Analysis(rules)), "span-agreement-errors", "a")[MEASURES[3]] == f1


def test_only_those_who_were_asked_count():
    record = record_of(CORRECTNESS, {"a": ["Partial", "Partial", "Full"]})
    record.judgments[0].answers[0]["errors"] = ["0-3 Colour"]
    rubric = Rubric((CORRECTNESS, replace(SPANS, when=Condition("correctness", "Partial"))))
    record = replace(record, study=replace(record.study, design=replace(record.study.design, rubric=rubric)))
    tables = tables_of(record)
    assert values(tables, "spans-errors", "a")["Any label"] == 50
    assert [row.labels for table in tables if table.key == "span-pairs-errors" for row in table.rows] == [["E1", "E2"]]
