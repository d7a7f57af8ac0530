"""Error spans in a study: how often each system's texts are marked, and how far people agree."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from evaluation.protocol.acts import read_act
from evaluation.stats.agreement import NO_SHARED_ITEMS, pairs_within
from evaluation.stats.coded import Coded, Question
from evaluation.stats.resampling import Bools, Ints
from evaluation.stats.span_agreement import LABELLED, MEASURES, Overlaps, characters_of, only
from evaluation.stats.span_answers import Marked, marked_in
from evaluation.stats.study_pairing import paired, pairing_in_words
from evaluation.stats.study_significance import paired_cells, paired_columns
from evaluation.stats.tables import (
    Cell,
    Cells,
    Column,
    Row,
    Section,
    Table,
    interval_cell,
    mean_cell,
    size_cells,
    size_columns,
)

ALL_SYSTEMS = "All systems"
_F1 = (
    "F1 is twice what two evaluators both marked in a text, divided by the sum of what each "
    "marked. The counts are summed over the pairs of answers to the same text, so a text that "
    "neither marked adds nothing. Whole spans match only if both their ends do."
)


def _table(
    marked: Marked,
    key: str,
    section: Section,
    title: str,
    definition: str,
    heads: list[str],
    columns: list[Column],
    rows: list[Row],
) -> Table:
    criterion = marked.question.criterion
    if criterion.when:
        definition += f" Only evaluators who chose “{criterion.when.option}” were asked, and count."
    title = f"{criterion.label}: {title}"
    return Table(f"{key}-{criterion.name}", section, title, definition, heads, columns, rows)


def _system_rows(coded: Coded, questions: list[Question]) -> list[Row]:
    rows = []
    for system in coded.systems:
        values = (coded.scenario_scores(question, system) for question in questions)
        cells = [mean_cell(each, coded.scenario_cluster, coded.study.seed) for each in values]
        rows.append(Row([system], [*cells, *size_cells(cells[0])], {"system": system}))
    return rows


def _rates(coded: Coded, marked: Marked) -> Table:
    rows = _system_rows(coded, [marked.question, *map(marked.using, marked.labels)])
    columns = [Column(label, "percent") for label in ("Any label", *marked.labels)]
    columns += size_columns("Scenarios")
    definition = (
        "The percentage of a scenario's answers that marked at least one span in the system's "
        "text, with any label and with each, averaged over scenarios."
    ) + coded.layout.scores_in_words()
    title = "% marked, by system and label"
    return _table(marked, "spans", "results", title, definition, ["System"], columns, rows)


def _amounts(coded: Coded, marked: Marked) -> Table:
    is_builder = coded.study.design.role == "builder"
    texts = [read_act(item.text).text if is_builder else item.text for item in coded.items]
    lengths = np.array([len(text) or np.nan for text in texts])[coded.item]
    counts = np.array([len(set(spans)) for spans in marked.spans])
    characters = np.array([characters_of(spans).bit_count() for spans in marked.spans])
    asked = marked.question
    questions = [
        Question(asked.criterion, [], asked.picks, None, np.where(asked.given, values, np.nan))
        for values in (counts, 100 * characters / lengths)
    ]
    columns = [Column("Spans in a text", "mean"), Column("% of characters", "percent")]
    columns += size_columns("Scenarios")
    definition = (
        "How many spans an evaluator marked in the system's text, and what percentage of its "
        "characters they cover. Each is the mean of the scenarios' means."
    )
    rows = _system_rows(coded, questions)
    title = "how much is marked, by system"
    return _table(marked, "span-amounts", "spans", title, definition, ["System"], columns, rows)


def _differences(coded: Coded, marked: Marked) -> Iterator[Table]:
    pairs = list(combinations(coded.systems, 2))

    def tested(questions: list[Question]) -> list[Cells]:
        rates = [
            {
                system: coded.scenario_scores(each, system, everywhere=True)
                for system in coded.systems
            }
            for each in questions
        ]
        return paired_cells(coded, [paired(coded, each, *pair) for each in rates for pair in pairs])

    def definition(what: str) -> str:
        return (
            f"The outcome is each scenario's percentage of answers that marked {what}, over the "
            "scenarios where both systems have answers. The difference is A minus B. p is "
            f"two-sided, from a paired permutation test that flips whole {coded.resampled}. "
            f"Holm's correction is over this table.{pairing_in_words(coded)}"
        )

    heads = ["System A", "System B"]
    columns = paired_columns("A", "B", "percent")
    rows = list(map(Row, map(list, pairs), tested([marked.question])))
    about = "differences in % marked", definition("anything")
    yield _table(marked, "differences", "differences", *about, heads, columns, rows)
    if len(marked.labels) > 1:
        names = [[label, *pair] for label in marked.labels for pair in pairs]
        rows = list(map(Row, names, tested(list(map(marked.using, marked.labels)))))
        about = "differences for each label", definition("a span with the label")
        yield _table(marked, "span-differences", "spans", *about, ["Label", *heads], columns, rows)


def f1_cell(
    coded: Coded,
    overlaps: Overlaps,
    measure: int,
    items: Ints,
    among: Bools,
    *,
    alone: bool = False,
) -> Cell:
    """Over some pairs of answers, given each pair's item. With `alone` it has no interval."""
    figure = overlaps.f1(measure, items, among)
    n = len(np.unique(items[among]))
    if figure.value is None:
        return Cell(None, n, reason="nothing marked" if n else NO_SHARED_ITEMS)
    cell = Cell(figure.value, n)
    return cell if alone else interval_cell(cell, figure, coded.item_cluster, coded.study.seed)


def _agreement(coded: Coded, marked: Marked) -> Iterator[Table]:
    asked = np.flatnonzero(marked.question.given)
    one, other = (asked[side] for side in pairs_within(coded.item[asked]))
    items = coded.item[one]
    everything = np.ones(len(items), dtype=bool)
    overlaps = Overlaps.of(marked.spans, one, other)
    measures = range(len(MEASURES))
    f1s = [Column(label, "coefficient") for label in MEASURES]

    rows = []
    systems = [(system, own[items]) for system, own in coded.of_system.items()]
    for name, among in [(ALL_SYSTEMS, everything), *systems]:
        cells = [f1_cell(coded, overlaps, measure, items, among) for measure in measures]
        rows.append(Row([name], [*cells, *size_cells(cells[0])]))
    about = "agreement on spans (F1)", f"{_F1} A text that several systems gave counts once."
    columns = [*f1s, *size_columns("Items")]
    yield _table(marked, "span-agreement", "agreement", *about, ["System"], columns, rows)

    rows = []
    for label in marked.labels:
        own = Overlaps.of(only(label, marked.spans), one, other)
        cells = [f1_cell(coded, own, measure, items, everything) for measure in LABELLED]
        rows.append(Row([label], [*cells, *size_cells(cells[0])]))
    about = "agreement on each label's spans (F1)", _F1
    columns = [*(f1s[measure] for measure in LABELLED), *size_columns("Items")]
    yield _table(marked, "span-agreement-by-label", "spans", *about, ["Label"], columns, rows)

    rows = []
    first, second = np.sort([coded.rater[one], coded.rater[other]], axis=0)
    keys = first * len(coded.raters) + second
    order = np.argsort(keys, kind="stable")
    groups = np.split(order, np.unique(keys[order], return_index=True)[1])[1:]
    for theirs in sorted(groups, key=len, reverse=True):
        own = Overlaps(overlaps.shared[theirs], overlaps.marked[theirs])
        part = items[theirs], everything[theirs]
        cells = [f1_cell(coded, own, measure, *part, alone=True) for measure in measures]
        names = [coded.raters[side[theirs[0]]] for side in (first, second)]
        rows.append(Row(names, [*cells, Cell(len(theirs))]))
    about = "agreement on spans between each two evaluators (F1)", _F1
    columns = [*f1s, Column("Items", "count")]
    yield _table(marked, "span-pairs", "evaluators", *about, ["Evaluator", "With"], columns, rows)


def span_tables(coded: Coded) -> Iterator[Table]:
    for marked in marked_in(coded):
        yield _rates(coded, marked)
        yield _amounts(coded, marked)
        yield from _differences(coded, marked)
        yield from _agreement(coded, marked)
