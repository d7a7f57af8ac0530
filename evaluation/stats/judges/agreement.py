"""How far a study's model judges agree with its people, and whether they favour a system."""

from collections.abc import Iterator, Mapping

import numpy as np
from msgspec.structs import replace

from evaluation.stats.agreement import NO_SHARED_ITEMS, pairs_within
from evaluation.stats.coded import Coded, group_means
from evaluation.stats.judges import wording
from evaluation.stats.judges.answers import Answered, Comparison
from evaluation.stats.judges.panel import Panel
from evaluation.stats.resampling import Bools, Floats
from evaluation.stats.span_agreement import LABELLED, Overlaps
from evaluation.stats.span_tables import ALL_SYSTEMS, f1_cell
from evaluation.stats.tables import (
    Cell,
    Cells,
    Column,
    Row,
    Table,
    Unit,
    mean_cell,
    size_cells,
    size_columns,
)

Compared = list[tuple[str, Comparison]]  # with the model's name
_ITEMS = {
    "multiple": " A multiple choice agrees only if its whole set does.",
    "spans": " Spans count here as the set of labels that they have.",
    "ranking": " The items of a ranking are its pairs of texts: better, equal or worse.",
}


def about_items(compared: Compared) -> str:
    kinds = {each.criterion.kind for _, each in compared}
    return "".join(sentence for kind, sentence in _ITEMS.items() if kind in kinds)


def _side_by_side(coded: Coded, each: Comparison, one: Floats, other: Floats) -> Cells:
    """Two means over the panel's items, their difference, and the cells under `size_columns`."""
    clusters = coded.item_cluster[each.item]
    cells = [mean_cell(values, clusters, coded.study.seed) for values in (one, other, one - other)]
    cells = [cell if cell.n else replace(cell, reason=NO_SHARED_ITEMS) for cell in cells]
    return [*cells, *size_cells(cells[0])]


def _agreement_cells(coded: Coded, each: Comparison, panel: Panel, among: Bools) -> Cells:
    with_people, among_people = panel.where(among[panel.item]).agreement()
    if not np.isnan(among_people).all():
        with_people[np.isnan(among_people)] = np.nan
    return _side_by_side(coded, each, with_people, among_people)


def _by_system(coded: Coded, each: Comparison) -> Iterator[tuple[str, Bools]]:
    return ((system, own[each.item]) for system, own in coded.of_system.items())


def agreement_tables(coded: Coded, compared: Compared) -> Iterator[Table]:
    pooled, options, by_system = [], [], []
    for model, each in compared:
        names = [each.criterion.label, model]
        pooled.append(Row(names, _agreement_cells(coded, each, each.panel, each.once)))
        for option, panel in each.by_option():
            options.append(Row([*names, option], _agreement_cells(coded, each, panel, each.once)))
        for system, own in _by_system(coded, each):
            by_system.append(Row([*names, system], _agreement_cells(coded, each, each.panel, own)))
    columns = [Column(label, "coefficient") for label in (*wording.SIDES, "Difference")]
    columns += size_columns("Items")
    whole = wording.AGREEMENT + about_items(compared)
    yes_or_no = f"Each option is a question of yes or no. {wording.AGREEMENT}"
    for key, ending, definition, more, rows in (
        ("", "", whole, [], pooled),
        ("-by-system", ", by system", whole, ["System"], by_system),
        ("-by-option", ", by option", yes_or_no, ["Option"], options),
    ):
        title = f"Models' agreement with people{ending}"
        heads = ["Criterion", "Model", *more]
        yield Table(f"judge-agreement{key}", "judges", title, definition, heads, columns, rows)


def leniency_table(coded: Coded, compared: Compared) -> Table:
    """For comparisons on one criterion."""
    rows = []
    for model, each in compared:
        panel = each.panel
        by_people = group_means(panel.item, each.scores[panel.label], len(panel.model))
        by_model = np.append(each.scores, np.nan)[panel.model]
        for system, own in _by_system(coded, each):
            both = own & ~np.isnan(by_model - by_people)
            sides = (np.where(both, side, np.nan) for side in (by_model, by_people))
            rows.append(Row([model, system], _side_by_side(coded, each, *sides)))
    criterion, outcome = compared[0][1].criterion, compared[0][1].outcome
    unit: Unit = "mean" if criterion.kind == "scale" else "percent"
    columns = [Column(label, unit) for label in ("By the model", "By people", "Difference")]
    definition = (
        f"Each system's {outcome} by the model and by people, as a mean over the items that both "
        "answered. If the difference is not the same for all systems, the model favours some."
    )
    return Table(
        f"judge-leniency-{criterion.name}",
        "judges",
        f"{criterion.label}: {outcome} by models and by people",
        definition + (_ITEMS["ranking"] if criterion.kind == "ranking" else ""),
        ["Model", "System"],
        [*columns, *size_columns("Items")],
        rows,
    )


def _confusion_rows(names: list[str], each: Comparison, among: Bools) -> Iterator[Row]:
    panel = each.of_items(among).with_model()
    person, model = each.chosen[panel.label], each.chosen[panel.model[panel.item]]
    counts = (person & ~model).T.astype(np.float64) @ (model & ~person)
    counts += np.diag((person & model).sum(0))
    for option, row in zip(each.options, counts.astype(np.int64).tolist(), strict=True):
        yield Row([*names, option], [Cell(count) for count in row])


def confusion_tables(coded: Coded, compared: Compared) -> Iterator[Table]:
    """For comparisons on one criterion."""
    pooled: list[Row] = []
    by_system: list[Row] = []
    for model, each in compared:
        pooled += _confusion_rows([model], each, each.once)
        for system, own in _by_system(coded, each):
            by_system += _confusion_rows([model, system], each, own)
    criterion = compared[0][1].criterion
    definition = wording.CONFUSION
    if criterion.kind == "ranking":
        definition += f"{_ITEMS['ranking']} By system, that is said of the system's text."
    elif criterion.kind in _ITEMS:
        definition = (
            "Counts among the answers of people to the items that the model answered. On the "
            "diagonal both chose the option. Elsewhere the person chose the row's option, and the "
            "model chose the column's in its place."
        )
    columns = [Column(option, "count") for option in compared[0][1].options]
    for key, ending, more, rows in (
        ("", "", [], pooled),
        ("-by-system", ", by system", ["System"], by_system),
    ):
        key = f"judge-confusion{key}-{criterion.name}"
        title = f"{criterion.label}: people's answers against the models'{ending}"
        heads = ["Model", *more, "A person chose"]
        yield Table(key, "judges", title, definition, heads, columns, rows)


def _span_rows(people: Answered, name: str, model: Answered) -> Iterator[Row]:
    coded = people.coded
    for theirs, its in zip(people.marked, model.marked, strict=True):
        if not its.question.given.any():
            continue
        # The model's answers follow people's in one list.
        place = np.full(len(coded.items), -1)
        answered = np.flatnonzero(its.question.given)
        place[model.coded.item[answered]] = len(theirs.spans) + answered
        rows = np.flatnonzero(theirs.question.given & (place[coded.item] >= 0))
        one, other = (rows[side] for side in pairs_within(coded.item[rows]))
        if len(one):
            rows = np.union1d(one, other)
        spans = [*theirs.spans, *its.spans]
        with_people = Overlaps.of(spans, rows, place[coded.item[rows]]), coded.item[rows]
        among_people = Overlaps.of(spans, one, other), coded.item[one]
        everything = np.ones(len(coded.items), dtype=bool)
        for system, own in [(ALL_SYSTEMS, everything), *coded.of_system.items()]:
            cells = [
                f1_cell(coded, overlaps, LABELLED[0], items, own[items])
                for overlaps, items in (with_people, among_people)
            ]
            yield Row(
                [theirs.question.criterion.label, name, system], [*cells, *size_cells(cells[0])]
            )


def span_table(people: Answered, models: Mapping[str, Answered]) -> Table:
    rows = [row for name, model in models.items() for row in _span_rows(people, name, model)]
    definition = (
        "F1 over marked characters with their labels, from the counts summed over the model's "
        "pairs with each person, and over people's pairs with each other, on the same items."
    )
    columns = [*(Column(label, "coefficient") for label in wording.SIDES), *size_columns("Items")]
    title = "Models' agreement with people on spans (F1)"
    heads = ["Criterion", "Model", "System"]
    return Table("judge-spans", "judges", title, definition, heads, columns, rows)
