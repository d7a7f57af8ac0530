"""The agreement in a table of ratings, as the `Table`s of a report."""

from collections.abc import Iterator, Mapping

from evaluation.stats.agreement import Figure
from evaluation.stats.ratings.measures import CriterionAgreement
from evaluation.stats.tables import Cell, Cells, Column, Row, Table, figure_cell

_DEFINITION = (
    "Krippendorff's alpha is over the items with two or more answers. Nominal alpha treats all "
    "disagreements alike, and several labels in a cell as one. On a scale, ordinal alpha goes by "
    "the order of the steps and interval alpha by their distance, and both leave out labels that "
    "lie outside it. MASI alpha gives credit for sets of labels that overlap. Fleiss' kappa is "
    "over the items that have the commonest number of answers. Raw agreement is the share of an "
    "item's pairs of answers that agree, averaged over items."
)
_BY_LABEL = "Krippendorff's alpha for each label, as a question of whether a rater chose it."
_COEFFICIENTS = ("Alpha", "Ordinal alpha", "Interval alpha", "MASI alpha", "Fleiss' kappa")


def _cells(found: CriterionAgreement) -> Cells:
    figures = (
        Figure(found.alpha, found.items, found.raw, found.reason),
        found.ordinal_alpha,
        found.interval_alpha,
        found.masi_alpha,
        found.fleiss_kappa,
        Figure(found.raw, found.items, found.raw, found.reason if found.raw is None else None),
    )
    counts = (found.items, found.raters, found.answers)
    return [*(figure_cell(each) if each else None for each in figures), *map(Cell, counts)]


def rating_tables(criteria: Mapping[str, CriterionAgreement]) -> Iterator[Table]:
    columns = [Column(label, "coefficient") for label in (*_COEFFICIENTS, "Raw agreement")]
    columns += [Column(label, "count") for label in ("Items", "Raters", "Answers")]
    rows = [Row([name], _cells(found)) for name, found in criteria.items()]
    table = Table("agreement", "agreement", "Agreement", _DEFINITION, ["Criterion"], columns, rows)
    yield table.without_empty_columns()
    rows = [
        Row([name, label], [figure_cell(figure), Cell(figure.n)])
        for name, found in criteria.items()
        if not found.interval_alpha
        for label, figure in found.options.items()
    ]
    if rows:
        columns = [Column("Alpha", "coefficient"), Column("Items", "count")]
        heads = ["Criterion", "Label"]
        yield Table("by-label", "agreement", "Agreement by label", _BY_LABEL, heads, columns, rows)
