"""Several labels in a cell, marks for no answer, scales and uneven numbers of answers, in invented tables."""

import csv
import json
import unicodedata
from pathlib import Path

import krippendorff
import numpy as np
import pytest
from statsmodels.stats import inter_rater

from annotator.formats.tables import write_csv
from evaluation.stats.rater_table import measure_table
from evaluation.stats.ratings.choices import Choices
from tests.corpora import corpus_path

TABLES = Path(__file__).parent / "tables"
HEADER = ["item", "rater", "criterion", "value"]


def rows_of(name):
    return list(csv.reader((TABLES / f"{name}.csv").read_text().splitlines()))[1:]


def measure(rows, spell=lambda value: value, **choices):
    found = measure_table(write_csv(HEADER, [[*row[:3], spell(row[3])] for row in rows]), "f", Choices(**choices))
    [criterion] = found.criteria.values()
    return criterion, "\n".join(found.notes)


def items(*answers):
    return [[item, rater, "q", value] for item, each in enumerate(answers) for rater, value in enumerate(each)]


SPELLINGS = {
    "Label Studio": lambda labels: json.dumps({"choices": labels}),
    "Label Studio through pandas": lambda labels: str({"choices": labels}),
    "a taxonomy": lambda labels: json.dumps([{"taxonomy": [[label] for label in labels]}]),
    "JSON": json.dumps,
    "no-break spaces": lambda labels: json.dumps({"choices": labels}).replace(" ", "\xa0"),
    "Python": str,
    "tuple": lambda labels: str(tuple(labels)),
    "set": lambda labels: str(set(labels)),
    "frozenset": lambda labels: str(frozenset(labels)),
    "NumPy": lambda labels: str(np.array(labels)),
    "NumPy's repr": lambda labels: repr(np.array(labels)),
    "NumPy's strings": lambda labels: str(list(np.array(labels))),
    "R": lambda labels: f"c({json.dumps(labels)[1:-1]})",
    "no quotes": lambda labels: f"[{', '.join(labels)}]",
    "PostgreSQL": lambda labels: f"{{{','.join(labels)}}}",
    "ticks": lambda labels: json.dumps({label: label in labels for label in ("ask", "fix", "tell")}),
    **{repr(each): each.join for each in (";", "; ", ",", ", ", "\n", " + ", "/", " & ", " ")},
}


@pytest.mark.parametrize("always", [False, True], ids=["only several", "one too"])
@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_several_labels_in_a_cell(spell, always):
    def respelt(cell):
        return spell(json.loads(cell)["choices"]) if "{" in cell else spell([cell]) if always else cell

    found, notes = measure(rows_of("several-labels"), respelt)
    assert (found.alpha, found.masi_alpha.value) == pytest.approx((0.621, 0.632), abs=5e-4)
    assert found.labels == ["ask", "fix", "tell"]
    assert "as the labels in them" in notes or "was read as several labels" in notes


def test_lists_in_a_json_table():
    lines = [
        dict(zip(HEADER, [*row[:3], json.loads(row[3]) if "{" in row[3] else [row[3]]], strict=True))
        for row in rows_of("several-labels")
    ]
    assert measure_table(json.dumps(lines).encode(), "f").criteria["acts"].alpha == pytest.approx(0.621, abs=5e-4)


def test_a_separator_that_may_be_part_of_a_label_is_left_with_a_note():
    rows = items(["Yes, fully", "Yes, in part"], ["No", "No"], ["N/A", "and/or"])
    found, notes = measure(rows)
    assert found.labels == ["and/or", "N/A", "No", "Yes, fully", "Yes, in part"]
    assert "“Yes, fully” was read as one value" in notes
    assert measure(rows, separator=",")[0].labels == ["and/or", "fully", "in part", "N/A", "No", "Yes"]
    assert measure(items(["very good", "good"], ["[noise]", "(none)"]))[1] == ""


def test_a_comma_between_digits_is_a_number_unless_another_cell_shows_a_list():
    found, notes = measure(items(["1,2", "2,1"], ["1", "2"]))
    assert (found.raw, "“1,2” was read as one value" in notes) == (0, True)
    assert measure(items(["1,2", "2,1"], ["1", "2"], ["3", "1,2,3"]))[0].labels == ["1", "2", "3"]


def test_fleiss_kappa_is_over_the_items_with_the_commonest_number_of_answers():
    rows = rows_of("fleiss-few-items")
    theirs = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(np.reshape([r[3] for r in rows[:24]], (8, 3)))[0])
    alone = [[f"alone {n}", "r1", "quality", "a"] for n in range(20)]
    for each in (rows, rows[:-2], rows + alone):
        found = measure(each)[0]
        assert (found.fleiss_kappa.value, found.fleiss_kappa.n, found.fleiss_answers) == (pytest.approx(theirs), 8, 3)
    assert theirs == pytest.approx(0.861, abs=5e-4)
    assert "with 3 answers, the commonest number. It leaves out 1 item that" in measure(rows)[1]
    assert measure(items("aa", "abb"))[0].fleiss_answers == 3


@pytest.mark.parametrize(
    "mark", ["*", "None", "NA", "N/A", "?", "—", "n.a.", "#N/A", "x", "don't know", "-99", "999", "-1"]
)
def test_a_mark_among_numbers_gets_a_warning_and_can_be_called_missing(mark):
    rows = [[*row[:3], row[3].replace("*", mark)] for row in rows_of("missing-mark")]
    found, notes = measure(rows)
    assert mark in found.labels
    assert f"“{mark}” counts as a label" in notes
    assert notes.endswith("nominal alpha is 0.750.")
    assert f"“{mark}” counts as a label" in found.notes[0]
    found, notes = measure(rows, missing=(mark.upper(),))
    assert (found.alpha, "counts as a label" in notes) == (pytest.approx(0.75), False)


def test_marks_among_words_and_numbers_that_are_no_marks():
    assert "“*” counts as a label. If" in measure(items("a*", "ab"))[1]
    assert measure(items([-1, 0], [1, 1]))[1] == measure(items([99, 80], [5, 20]))[1] == ""


def worded(*steps):
    return lambda cell: steps[int(cell) - 1]


@pytest.mark.parametrize(
    "spell",
    [
        *(each.format for each in ("{}", "{}.0", "{} - a word", "{} stars", "[{}]", "A word ({})", "{}/5", "{}0%")),
        lambda cell: "★" * int(cell),
        worded("Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly Agree"),
        worded("poor", "fair", "good", "very good", "excellent"),
    ],
)
def test_a_scale_gets_ordinal_and_interval_alpha(spell):
    found = measure(rows_of("ordered-scale"), spell)[0]
    figures = (found.alpha, found.ordinal_alpha.value, found.interval_alpha.value)
    assert figures == pytest.approx((0.209, 0.836, 0.823), abs=5e-4)


def test_the_order_of_other_words_can_be_given():
    rows = rows_of("ordered-scale")
    found, notes = measure(rows, worded(*"ecadb"), order="E, C, A, D, B")
    assert (found.ordinal_alpha.value, found.interval_alpha.value) == pytest.approx((0.836, 0.823), abs=5e-4)
    assert "a scale, on which “e” is 1, “c” is 2" in notes
    assert "No criterion has two of the labels in “x,y”" in measure(rows, order="x,y")[1]


@pytest.mark.parametrize("cells", [["None"] * 9, ["x", "?", "n/a"], ["None", *"abcd"]])
def test_many_marks_among_numbers_still_get_the_warning(cells):
    assert f"“{cells[0]}” counts as a label" in measure(items("01", "11", "00", cells))[1]


def test_an_empty_list_is_no_answer_and_says_so():
    found, notes = measure(items(["['a']", "[]", "['a']"]))
    assert (found.answers, found.empty) == (2, 0)
    assert "where no label was chosen, that was read as no answer" in notes


def test_words_are_no_scale():
    assert measure(items("ab", "aa", "1b"))[0].interval_alpha is None


@pytest.mark.parametrize("seed", range(4))
def test_uneven_scores_with_gaps_equal_the_krippendorff_package(seed):
    rng = np.random.default_rng(seed)
    scores = (rng.normal(size=30) * 9 + rng.normal(size=(3, 30)) * 4).round(seed % 2)
    scores[rng.random(scores.shape) < 0.2] = np.nan
    found = measure(items(*scores.T.tolist()))[0]  # the gaps read “nan”
    for level, ours in (("ordinal", found.ordinal_alpha), ("interval", found.interval_alpha)):
        assert ours.value == pytest.approx(krippendorff.alpha(scores, level_of_measurement=level))


def test_composed_and_decomposed_accents_are_the_same():
    rows = [
        ["é1", "Zoë", "clarté", "très"],
        ["é1", "b", "clarté", "très"],
        ["é2", "Zoë", "clarté", "où"],
        ["é2", "b", "clarté", "où"],
    ]
    rows[::3] = [[unicodedata.normalize("NFD", cell) for cell in row] for row in rows[::3]]
    found = measure(rows)[0]
    assert (found.alpha, found.items, found.raters, found.labels) == (1, 2, 2, ["où", "très"])


@pytest.mark.parametrize(("name", "level"), [("wax", "nominal"), ("cebab_stars", "interval")])
def test_published_tables_equal_the_krippendorff_package(name, level):
    path = corpus_path(f"judges/{name}.csv")
    rows = list(csv.reader(path.read_text().splitlines()))[1:]
    items_, raters, labels = (np.unique([row[at] for row in rows], return_inverse=True)[1] for at in (0, 1, 3))
    table = np.full((raters.max() + 1, items_.max() + 1), np.nan)
    table[raters, items_] = labels
    [found] = measure_table(path.read_bytes(), name).criteria.values()
    ours = found.alpha if level == "nominal" else found.interval_alpha.value
    assert ours == pytest.approx(krippendorff.alpha(table, level_of_measurement=level))
