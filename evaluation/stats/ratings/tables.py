"""The agreement in a table of ratings, as the `Table`s of a report."""

from collections.abc import Iterator, Mapping

from evaluation.stats.agreement import NO_SHARED_ITEMS, Figure
from evaluation.stats.judges import wording
from evaluation.stats.ratings.measures import CriterionAgreement
from evaluation.stats.ratings.models import ModelAgreement
from evaluation.stats.ratings.scales import point_of
from evaluation.stats.tables import Cell, Cells, Column, Row, Table, figure_cell, value_cell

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


def _model_tables(criteria: Mapping[str, CriterionAgreement]) -> Iterator[Table]:
    compared = [
        ([name, model], each)
        for name, found in criteria.items()
        for model, each in found.models.items()
    ]
    if not compared:
        return
    heads = ["Criterion", "Model"]
    yield wording.verdict_table(
        [wording.verdict_row(labels, each) for labels, each in compared],
        compared[0][1].epsilon,
    )
    rows = [Row(labels, _with_people(each)) for labels, each in compared]
    columns = [Column(label, "coefficient") for label in wording.SIDES]
    columns.append(Column("Items", "count"))
    title = "Models' agreement with people"
    yield Table("judge-agreement", "judges", title, wording.AGREEMENT, heads, columns, rows)
    rows = [
        Row([*labels, person], wording.contest_cells(contest))
        for labels, each in compared
        for person, contest in each.people.items()
    ]
    if rows:
        yield wording.contest_table(rows)
    for number, (name, found) in enumerate(criteria.items(), 1):
        if any(each.confusion for each in found.models.values()):
            yield _confusion(f"judge-confusion-{number}", name, found.models)


def _with_people(model: ModelAgreement) -> Cells:
    shares = (model.with_people, model.among_people)
    return [*(value_cell(share, NO_SHARED_ITEMS) for share in shares), Cell(model.items)]


def _confusion(key: str, criterion: str, models: Mapping[str, ModelAgreement]) -> Table:
    counts = {
        (model, gave): row for model, each in models.items() for gave, row in each.confusion.items()
    }
    used = {label for (_, gave), row in counts.items() for label in (gave, *row)}
    labels = sorted(used, key=lambda label: (point_of(label) or 0, label.casefold()))
    rows = [
        Row([model, gave], [Cell(counts[model, gave].get(label, 0)) for label in labels])
        for model in models
        for gave in labels
        if (model, gave) in counts
    ]
    columns = [Column(label, "count") for label in labels]
    title = f"{criterion}: people's answers against the models'"
    return Table(
        key, "judges", title, wording.CONFUSION, ["Model", "A person chose"], columns, rows
    )


def rating_tables(criteria: Mapping[str, CriterionAgreement]) -> Iterator[Table]:
    columns = [Column(label, "coefficient") for label in (*_COEFFICIENTS, "Raw agreement")]
    columns += [Column(label, "count") for label in ("Items", "Raters", "Answers")]
    rows = [Row([name], _cells(found)) for name, found in criteria.items()]
    table = Table("agreement", "agreement", "Agreement", _DEFINITION, ["Criterion"], columns, rows)
    yield table.without_empty_columns()
    yield from _model_tables(criteria)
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
