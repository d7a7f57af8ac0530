"""How far a study's evaluators agree. Reviewers' decisions play no part."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from annotator.wording import counted
from evaluation.protocol.record import Record
from evaluation.stats import agreement
from evaluation.stats.agreement import Figure, Ratings, pairs_within
from evaluation.stats.analysis import Analysis, Inputs, outside_order
from evaluation.stats.coded import Coded, Question, rank_labels
from evaluation.stats.resampling import Bools, Floats, Ints
from evaluation.stats.tables import (
    Cell,
    Column,
    Filter,
    Row,
    Table,
    coefficient_cell,
    figure_cell,
    size_cells,
    size_columns,
)

WHOLE_SET = ", whole set"  # after the label of a multiple choice
ALPHA = "Alpha"
INTERVAL_ALPHA = "Interval alpha"
FLEISS = "Fleiss' kappa"
_DEFINITION = (
    "Krippendorff's alpha is nominal, over items with two or more answers; each option of a "
    "multiple choice is a yes or a no, and its whole set is one label. Ordinal alpha treats "
    "options outside the order, such as N/A, as missing. So does interval alpha, for scales, which "
    "weighs a disagreement by the square of its size. MASI alpha gives credit for sets that "
    "overlap. Fleiss' kappa is over the items that have all {full} answers. Gwet's AC1 is less "
    "depressed by skewed labels. Raw agreement is the share of an item's pairs of answers that "
    "agree, averaged over items. All use the answers from before any review."
)
_TIES = " In a ranking, texts that tie get the mean of their ranks, which is a label of its own."


@dataclass(frozen=True)
class _Variable:
    """What raters can agree on: a criterion, or one option of a multiple choice."""

    label: str
    question: Question
    codes: Ints  # of each answer's label; -1 if it is missing
    size: int
    option: str | None = None
    sets: Bools | None = None  # what each code stands for, for the whole set of a multiple choice

    @property
    def items(self) -> Filter:
        name = self.question.criterion.name
        return {"criterion": name, "option": self.option} if self.option else {"criterion": name}

    @property
    def points(self) -> Floats | None:
        """What each code stands for, on a scale."""
        is_scale = self.question.criterion.kind == "scale"
        return np.array(self.question.labels, dtype=np.float64) if is_scale else None

    def ratings(self, coded: Coded, among: Bools | bool = True) -> Ratings:
        rows = (self.codes >= 0) & among
        return Ratings.of(coded.item[rows], self.codes[rows], self.size)

    def in_order(self, coded: Coded) -> "_Variable | None":
        criterion = self.question.criterion
        if criterion.kind == "multiple" or (criterion.kind == "single" and not criterion.ordered):
            return None
        outside = outside_order(criterion, coded.inputs.analysis.rules)
        kept = np.array([label not in outside for label in self.question.labels])
        codes = np.where(kept[self.codes], self.codes, -1)
        return _Variable(self.label, self.question, codes, self.size)


def _rankings(coded: Coded, question: Question) -> Iterator[_Variable]:
    """Ranks among few rivals agree more by chance than ranks among many, so each has its row."""
    criterion = question.criterion
    fields = coded.layout.field[coded.item_scenario[coded.item]]
    for number, field in enumerate(coded.layout.fields):
        codes = np.where(question.given & (fields == number), question.picks.argmax(1), -1)
        label = f"{criterion.label}, {field.name}" if number else criterion.label
        yield _Variable(label, question, codes, len(rank_labels(criterion, field.size)))


def _variables(coded: Coded) -> Iterator[_Variable]:
    for question in coded.questions:
        label = question.criterion.label
        picks = question.picks
        given = question.given
        if question.criterion.kind == "ranking":
            yield from _rankings(coded, question)
            continue
        if question.criterion.kind != "multiple":
            codes = np.where(given, picks.argmax(1), -1)
            yield _Variable(label, question, codes, len(question.labels))
            continue
        for option, picked in zip(question.labels, picks.T, strict=True):
            yield _Variable(f"{label}: {option}", question, np.where(given, picked, -1), 2, option)
        bits = 1 << np.arange(len(question.labels))
        codes = np.full(len(picks), -1)
        sets, codes[given] = np.unique(picks[given] @ bits, return_inverse=True)
        members = sets[:, None] & bits > 0
        yield _Variable(label + WHOLE_SET, question, codes, len(sets), sets=members)


def pooled_alphas(record: Record, analysis: Analysis | None = None) -> list[tuple[str, Figure]]:
    """The report's nominal alpha of each criterion or multiple-choice option, with no interval."""
    coded = Coded(Inputs(record, analysis or Analysis()))
    return [
        (variable.label, agreement.nominal_alpha(variable.ratings(coded)).figure)
        for variable in _variables(coded)
        if variable.sets is None
    ]


def _coefficients(coded: Coded, variable: _Variable, among: Bools | bool) -> list[Cell | None]:
    ratings = variable.ratings(coded, among)
    ordered = variable.in_order(coded)
    in_order = ordered.ratings(coded, among) if ordered else None
    points = variable.points
    sets = variable.sets
    found = (
        agreement.nominal_alpha(ratings),
        agreement.ordinal_alpha(in_order) if in_order else None,
        agreement.interval_alpha(in_order, points) if in_order and points is not None else None,
        None if sets is None else agreement.masi_alpha(ratings, sets),
        agreement.fleiss_kappa(ratings, coded.study.evaluators),
        agreement.gwet_ac1(ratings, variable.size if sets is None else 2 ** sets.shape[1] - 1),
    )
    cell = partial(coefficient_cell, cluster_of=coded.item_cluster, seed=coded.study.seed)
    cells = [cell(each) if each else None for each in found]
    raw = cell(agreement.raw_agreement(ratings))
    return [*cells, raw, *size_cells(raw)]


def _coefficient_tables(coded: Coded, variables: list[_Variable]) -> Iterator[Table]:
    shared: Filter = {"answers": 2}
    full: Filter = {"answers": max(coded.study.evaluators, 2)}
    columns = [
        Column(ALPHA, "coefficient", shared),
        Column("Ordinal alpha", "coefficient", shared | {"ordered": 1}),
        Column(INTERVAL_ALPHA, "coefficient", shared | {"ordered": 1}),
        Column("MASI alpha", "coefficient", shared),
        Column(FLEISS, "coefficient", full),
        *(Column(label, "coefficient", shared) for label in ("Gwet's AC1", "Raw agreement")),
        *size_columns("Items", shared),
    ]
    definition = _DEFINITION.format(full=coded.study.evaluators)
    if any(question.criterion.ties for question in coded.questions):
        definition += _TIES
    rows = [Row([each.label], _coefficients(coded, each, True), each.items) for each in variables]
    pooled = f"{definition} A text that several systems gave counts once."
    title = "Agreement, all systems pooled"
    yield Table("agreement", "agreement", title, pooled, ["Criterion"], columns, rows)
    rows = []
    for each in variables:
        for system, items in coded.of_system.items():
            cells = _coefficients(coded, each, items[coded.item])
            rows.append(Row([each.label, system], cells, each.items | {"system": system}))
    apart = f"Easy items, such as most human ones, inflate the pooled figures. {definition}"
    title = "Agreement by system"
    heads = ["Criterion", "System"]
    yield Table("agreement-by-system", "agreement", title, apart, heads, columns, rows)


def thin_kappas(tables: list[Table]) -> Iterator[str]:
    """A note, if Fleiss' kappa leaves out most of the items that alpha rests on."""
    thin = []
    for table in (table for table in tables if table.key == "agreement"):
        labels = [column.label for column in table.columns]
        for row in table.rows:
            alpha, kappa = (row.cells[labels.index(label)] for label in (ALPHA, FLEISS))
            if alpha and kappa and kappa.n and alpha.n and 2 * kappa.n < alpha.n:
                thin.append(f"{kappa.n:,} of {alpha.n:,} for {row.labels[0]}")
    if thin:
        more = f"; and likewise in {counted(len(thin) - 3, 'more row')}" if len(thin) > 3 else ""
        yield (
            "Fleiss' kappa rests on the few items that have all their answers "
            f"({'; '.join(thin[:3])}{more}). Quote alpha, which uses every item with two."
        )


def _evaluator_pairs(coded: Coded, variables: list[_Variable]) -> Table:
    one, other = pairs_within(coded.item)
    swap = coded.rater[one] > coded.rater[other]
    one, other = np.where(swap, other, one), np.where(swap, one, other)
    keys = coded.rater[one] * len(coded.raters) + coded.rater[other]
    order = np.argsort(keys, kind="stable")
    pairs, starts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
    cells: list[list[Cell | None]] = [[] for _ in pairs]
    for variable in variables:
        firsts, seconds = (variable.codes[side[order]].tolist() for side in (one, other))
        both = list(zip(firsts, seconds, strict=True))
        for row, start, size in zip(cells, starts.tolist(), sizes.tolist(), strict=True):
            answered = (pair for pair in both[start : start + size] if -1 not in pair)
            row.append(figure_cell(agreement.cohen_kappa(answered)))
    rows = []
    for index in np.argsort(-sizes, kind="stable"):
        first, second = (coded.raters[n] for n in divmod(int(pairs[index]), len(coded.raters)))
        row = [*cells[index], Cell(int(sizes[index]))]
        rows.append(Row([first, second], row, {"rater": first, "other": second}))
    columns = [Column(each.label, "coefficient", each.items) for each in variables]
    columns.append(Column("Items", "count"))
    definition = (
        "Cohen's kappa for each two evaluators, over the items that both answered. Pairs with the "
        "most items come first, and pairs with none are left out."
    )
    title = "Agreement between each two evaluators"
    heads = ["Evaluator", "With"]
    return Table("evaluator-pairs", "evaluators", title, definition, heads, columns, rows)


def confusions(question: Question, one: Ints, other: Ints) -> Ints:
    """In how many pairs of answers both chose a label, or one chose it in place of the other's."""
    first, second = question.picks[one], question.picks[other]
    swapped = (first & ~second).T.astype(np.float64) @ (second & ~first)
    return np.asarray(swapped + swapped.T + np.diag((first & second).sum(0)), dtype=np.int64)


def _confusion_table(coded: Coded, question: Question) -> Table:
    criterion = question.criterion
    one, other = pairs_within(coded.item)
    kept = question.given[one] & question.given[other]
    is_split = criterion.kind == "ranking" and len(coded.layout.fields) > 1
    if criterion.kind == "ranking":
        kept &= coded.layout.field[coded.item_scenario[coded.item[one]]] == 0
    counts = confusions(question, one[kept], other[kept])
    rows = [
        Row([label], [Cell(count) for count in row], {"gave": label})
        for label, row in zip(question.labels, counts.tolist(), strict=True)
    ]
    pairs = int(kept.sum())
    definition = (
        f"Counts among the {pairs:,} pairs of answers to the same item. On the diagonal both chose "
        "the option. Elsewhere, one chose the row's option and the other the column's in its "
        "place. A pair has no order, so the table is symmetric."
    )
    if is_split:
        definition += " It has only the rankings of the systems that the study opened with."
    columns = [Column(label, "count", {"against": label}) for label in question.labels]
    key = f"confusion-{criterion.name}"
    title = f"{criterion.label}: confusion matrix"
    items: Filter = {"criterion": criterion.name}
    return Table(key, "evaluators", title, definition, ["Option"], columns, rows, items)


def agreement_tables(coded: Coded) -> Iterator[Table]:
    variables = list(_variables(coded))
    yield from _coefficient_tables(coded, variables)
    yield _evaluator_pairs(coded, [variable for variable in variables if variable.sets is None])
    for question in coded.questions:
        yield _confusion_table(coded, question)
