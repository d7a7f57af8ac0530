"""A campaign's tables on how far the labels of whole units agree."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from annotator.rubrics.rubric import Criterion
from evaluation.stats import agreement
from evaluation.stats.agreement import Figure
from evaluation.stats.campaign_record import ALL_PAIRS
from evaluation.stats.campaign_submissions import Submissions
from evaluation.stats.graph_agreement import mean_kappa
from evaluation.stats.label_answers import ABSENT, titles_of
from evaluation.stats.label_counts import Counts, by_people, confusion_of, counts_of, teams_in
from evaluation.stats.label_figures import CRITERION, LABEL, PAIR, Answers, cohen, with_intervals
from evaluation.stats.tables import Cell, Cells, Row, Table, columns_of, keyed_table, value_cell

CHOICES = ("single", "multiple", "scale")
_ALPHA = with_intervals("coefficient", alpha="Alpha")
_OTHERS = with_intervals(
    "coefficient", fleiss="Fleiss’ kappa", ac1="Gwet’s AC1", raw="Raw agreement"
)
_COHEN = columns_of("coefficient", kappa="Cohen’s kappa", raw="Raw agreement")
_UNITS = columns_of("count", units="Units")
_UNMATCHED = columns_of("count", unmatched="Unmatched")
_MEAN = "For all pairs, kappa is the mean of the pairs’ kappas."

ByPair = dict[str, dict[str, Counts]]  # by two annotators, and then by criterion


def _overall_cells(answers: Answers, full: int) -> Cells:
    criterion = answers.criterion
    size = len(criterion.options)
    is_scale = criterion.kind == "scale"
    is_set = criterion.kind == "multiple"
    whole = answers.whole()
    in_order = answers.in_order() if is_scale or (criterion.ordered and not is_set) else None
    found = (
        agreement.nominal_alpha(whole),
        in_order and agreement.ordinal_alpha(in_order),
        # A scale's points are whole numbers in a row, so they lie as far apart as their places.
        agreement.interval_alpha(in_order, np.arange(size, dtype=np.float64))
        if in_order and is_scale
        else None,
        answers.masi(whole) if is_set else None,
        agreement.fleiss_kappa(whole, full),
        agreement.gwet_ac1(whole, 2**size - 1 if is_set else size),
    )
    raw = answers.cell(agreement.raw_agreement(whole))
    sizes = (raw.n or 0, raw.clusters or 0, answers.unmatched, answers.alone)
    return [*map(Cell, sizes), *(answers.cell(each) if each else None for each in found), raw]


def _overall(answers: dict[str, Answers], full: int) -> Table:
    definition = (
        "Over the units that two or more annotators answered, with units matched by their spans. "
        "Unmatched counts the answers to a unit that no other annotator has, because the text was "
        "split differently. Answered once counts those that no other annotator answered. "
        "Krippendorff’s alpha is nominal, and a multiple choice’s whole set is one label. "
        f"Fleiss’ kappa is over the units that have all {full} answers. Gwet’s AC1 is less "
        "depressed by skewed labels. Raw agreement is the share of a unit’s pairs of answers that "
        "agree, averaged over units."
    )
    further = {"ordinal_alpha": "Ordinal alpha", "interval_alpha": "Interval alpha"}
    columns = [
        *_UNITS,
        *columns_of("count", clusters="Clusters"),
        *_UNMATCHED,
        *columns_of("count", answered_once="Answered once"),
        *_ALPHA,
        *with_intervals("coefficient", **further, masi_alpha="MASI alpha"),
        *_OTHERS,
    ]
    rows = [Row([title], _overall_cells(each, full)) for title, each in answers.items()]
    table = keyed_table("label-agreement", "Label agreement", "", CRITERION, columns, rows)
    table = table.without_empty_columns()
    keys = {column.key for column in table.columns}
    if "ordinal_alpha" in keys:
        definition += " Ordinal and interval alpha take options outside the order as missing."
    if "masi_alpha" in keys:
        definition += " MASI alpha gives credit for sets that overlap."
    return replace(table, definition=definition)


def _by_label(answers: dict[str, Answers], full: int) -> Table:
    definition = (
        "Each label is a question of yes or no, over the same units. Uses counts the answers to "
        "those units that hold it."
    )
    rows = []
    for title, each in answers.items():
        for number, label in enumerate(each.criterion.labels):
            ratings = each.of_option(number)
            shared = ratings.with_at_least(2)
            found = (
                agreement.nominal_alpha(ratings),
                agreement.fleiss_kappa(ratings, full),
                agreement.gwet_ac1(ratings, 2),
                agreement.raw_agreement(ratings),
            )
            sizes = (found[0].figure.n, int(shared.count[shared.label == 1].sum()))
            rows.append(Row([title, label], [*map(Cell, sizes), *map(each.cell, found)]))
    columns = [*_UNITS, *columns_of("count", uses="Uses"), *_ALPHA, *_OTHERS]
    title = "Agreement on each label"
    return keyed_table("label-by-label", title, definition, CRITERION | LABEL, columns, rows)


def pooled_cohen(pairs: ByPair, pair: str, name: str, option: int | None = None) -> Figure:
    if pair != ALL_PAIRS:
        return cohen(pairs[pair][name], option)
    return mean_kappa([cohen(pairs[each][name], option) for each in pairs if each != ALL_PAIRS])


def _kappa_cells(kappa: Figure) -> Cells:
    raw = None if kappa.raw is None else Cell(kappa.raw)
    return [Cell(kappa.n), value_cell(kappa.value, kappa.reason), raw]


def _unmatched(counts: Counts) -> Cell:
    return Cell(sum(count for codes, count in counts.items() if ABSENT in codes and max(codes) > 0))


def _each_pair(pairs: ByPair, criteria: Sequence[Criterion], titles: dict[str, str]) -> list[Table]:
    whole = []
    by_label = []
    for pair, counts in pairs.items():
        for criterion in criteria:
            name = criterion.name
            cells = [*_kappa_cells(pooled_cohen(pairs, pair, name)), _unmatched(counts[name])]
            whole.append(Row([pair, titles[name]], cells))
            for number, label in enumerate(criterion.labels):
                cells = _kappa_cells(pooled_cohen(pairs, pair, name, number))
                by_label.append(Row([pair, titles[name], label], cells))
    heads = PAIR | CRITERION
    columns = [*_UNITS, *_COHEN]
    of_whole = (
        "Over the units that both answered. Unmatched counts the answers to a unit that the other "
        f"lacks. {_MEAN}"
    )
    of_label = f"Each label is a question of yes or no, over the units that both answered. {_MEAN}"
    title = "Label agreement between each two annotators"
    return [
        keyed_table("label-pairs", title, of_whole, heads, [*columns, *_UNMATCHED], whole),
        keyed_table(
            "label-pairs-by-label",
            "Kappa on each label",
            of_label,
            heads | LABEL,
            columns,
            by_label,
        ),
    ]


def _confusion(pairs: ByPair, criteria: Sequence[Criterion], titles: dict[str, str]) -> Table:
    definition = (
        "Units that both answered, by the label that each gave. Rows are the first annotator in "
        "alphabetical order."
    )
    kinds = {each.kind for each in criteria}
    if "multiple" in kinds:
        definition += (
            " In a multiple choice, each option that only one chose is set against each that only "
            "the other chose."
        )
    if "spans" in kinds:
        definition += " Spans are counted in place of units, and match only if both their ends do."
    rows = [
        Row([pair, titles[criterion.name], *cell], [Cell(count)])
        for pair, counts in pairs.items()
        for criterion in criteria
        for cell, count in confusion_of(counts[criterion.name], criterion).most_common()
    ]
    heads = PAIR | CRITERION | {"first_label": "First", "second_label": "Second"}
    columns = columns_of("count", count="Count")
    title = "Confusion matrix of labels"
    return keyed_table("label-confusion", title, definition, heads, columns, rows)


def label_agreement_tables(submissions: Submissions) -> Iterator[Table]:
    design = submissions.record.design
    compared = [each for each in design.asks.asked if each.kind != "text"]
    if not compared:
        return
    titles = titles_of(design.asks.asked)
    pairs = {
        pair: {each.name: counts_of(couples, each) for each in compared}
        for pair, couples in by_people(submissions.couples).items()
    }
    if choices := [each for each in compared if each.kind in CHOICES]:
        teams = teams_in(submissions.labelled, submissions.scope)
        full = 2 if submissions.scope.start == "mixed" else max(design.overlap, 2)
        answers = {
            titles[each.name]: Answers.of(teams, each, design.seed) for each in choices if teams
        }
        yield _overall(answers, full)
        yield _by_label(answers, full)
        yield from _each_pair(pairs, choices, titles)
    yield _confusion(pairs, compared, titles)
