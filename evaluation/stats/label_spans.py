"""A campaign's tables on how far marked spans agree, and the blocks that they point at."""

from collections.abc import Iterator, Sequence

import numpy as np

from annotator.rubrics.rubric import Criterion
from evaluation.stats.campaign_submissions import Submissions
from evaluation.stats.label_answers import titles_of
from evaluation.stats.label_counts import Team, by_people
from evaluation.stats.label_figures import (
    CRITERION,
    LABEL,
    PAIR,
    clusters_of,
    ratio_cell,
    with_intervals,
)
from evaluation.stats.label_marks import Pointing
from evaluation.stats.span_agreement import LABELLED, MEASURES, Overlaps
from evaluation.stats.tables import Cell, Cells, Row, Table, columns_of, interval_cell, keyed_table

_KEYS = ("characters", "labelled_characters", "spans", "labelled_spans")
_NAMED = dict(zip(_KEYS, MEASURES, strict=True))
_F1S = with_intervals("coefficient", **_NAMED)
_MARKED = columns_of("count", marked="Spans")
_F1 = (
    "F1 is twice what two annotators both marked, divided by the sum of what each marked. The "
    "counts are summed over every two graphs of a dialogue, as is the number of spans. Whole "
    "spans match only if both their ends do."
)


class _Compared:
    """One criterion's spans, in some pairs of graphs."""

    def __init__(self, couples: Sequence[Team], criterion: Criterion, seed: int) -> None:
        self.criterion = criterion
        self.marks = [each.marks[criterion.name, one, other] for each, (one, other) in couples]
        self._clusters = clusters_of(couples)
        self._seed = seed

    def f1_cells(self, measures: Sequence[int], row: int = 0, *, alone: bool = False) -> Cells:
        """After the number of spans. With `alone` they have no intervals."""
        shared = np.array([each.overlaps.shared[row] for each in self.marks])
        marked = np.array([each.overlaps.marked[row] for each in self.marks])
        cells: Cells = [Cell(int(marked[:, -1].sum()))]
        for measure in measures:
            f1 = Overlaps(shared, marked).f1(measure, np.arange(len(marked)), marked[:, 0] > 0)
            cell = Cell(f1.value, reason="nothing marked" if f1.value is None else None)
            cells.append(cell if alone else interval_cell(cell, f1, self._clusters, self._seed))
        return cells

    def overall_cells(self, *, alone: bool = False) -> Cells:
        left_out = Cell(sum(each.left_out for each in self.marks))
        return [*self.f1_cells(range(len(MEASURES)), alone=alone), left_out]

    def pointing_cells(self) -> Cells:
        counts = [each.pointing for each in self.marks]
        total = Pointing(*map(sum, zip(*counts, strict=True)))
        rest = self._clusters, self._seed, "both pointed from no span"
        return [
            *map(Cell, (total.spans, total.alone, total.both)),
            ratio_cell((each.same for each in counts), (each.both for each in counts), *rest),
            ratio_cell((2 * n.shared for n in counts), (n.chosen for n in counts), *rest),
        ]


def _pointing(compared: dict[str, _Compared]) -> Table:
    definition = (
        "Two annotators’ spans match if both their ends do, whatever their labels. The figures "
        "are over the matched spans from which both pointed. Same blocks is the share of those "
        "with exactly the same blocks. Block F1 is twice the blocks that both chose, divided by "
        "the sum of those that each chose."
    )
    columns = [
        *columns_of("count", matched="Matched spans", one="One pointed", both="Both pointed"),
        *with_intervals("coefficient", same_blocks="Same blocks", block_f1="Block F1"),
    ]
    rows = [Row([title], each.pointing_cells()) for title, each in compared.items()]
    title = "Agreement on the blocks that spans point at"
    return keyed_table("span-blocks", title, definition, CRITERION, columns, rows)


def span_agreement_tables(submissions: Submissions) -> Iterator[Table]:
    design = submissions.record.design
    titles = titles_of(design.asks.asked)
    criteria = {titles[each.name]: each for each in design.asks.asked if each.kind == "spans"}
    if not criteria:
        return
    couples = submissions.couples
    compared = {
        title: _Compared(couples, each, design.seed) for title, each in criteria.items() if couples
    }
    left_out = columns_of("count", unmatched="Unmatched")
    definition = (
        f"{_F1} Unmatched counts the spans that are left out, because the other annotator split "
        "their unit differently or was not asked about it."
    )
    rows = [Row([title], each.overall_cells()) for title, each in compared.items()]
    columns = [*_MARKED, *_F1S, *left_out]
    yield keyed_table("span-agreement", "Span agreement (F1)", definition, CRITERION, columns, rows)

    rows = [
        Row([title, label], each.f1_cells(LABELLED, row))
        for title, each in compared.items()
        for row, label in enumerate(each.criterion.labels, 1)
    ]
    columns = [*_MARKED, *(_F1S[measure] for measure in LABELLED)]
    about = "Agreement on each label’s spans (F1)", _F1
    yield keyed_table("span-by-label", *about, CRITERION | LABEL, columns, rows)

    rows = [
        Row([pair, title], _Compared(theirs, each, design.seed).overall_cells(alone=True))
        for pair, theirs in by_people(couples).items()
        for title, each in criteria.items()
    ]
    columns = [*_MARKED, *columns_of("coefficient", **_NAMED), *left_out]
    about = "Span agreement between each two annotators (F1)", definition
    yield keyed_table("span-pairs", *about, PAIR | CRITERION, columns, rows)

    if criteria.keys() & {titles.get(name) for name in design.asks.pointing}:
        pointing = design.asks.pointing
        yield _pointing({key: n for key, n in compared.items() if n.criterion.name in pointing})
