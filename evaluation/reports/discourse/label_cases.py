"""The cases behind a campaign's confusion matrix of labels."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import Struct

from annotator.accounts.models import Membership
from annotator.errors import UserError
from annotator.rubrics.rubric import Criterion
from annotator.sdrt.graph import Graph
from annotator.wording import listed
from evaluation.reports.discourse.cases import paged_cases
from evaluation.reports.discourse.computing import Compared, Computed
from evaluation.reports.discourse.found_labels import Marked, describe_unit, marked_words
from evaluation.reports.discourse.links import End
from evaluation.stats.label_answers import (
    bits_of,
    labellings,
    matrix_cells,
    side_by_side,
    titles_of,
)


class LabelSide(Struct):
    annotator: str
    labels: list[str]  # the whole answer
    graph: int
    unit: str  # in that graph


class LabelCase(Struct):
    dialogue: str
    unit: End
    span: Marked | None
    first: LabelSide
    second: LabelSide


def find_criterion(report: Computed, wanted: str) -> Criterion | None:
    """By its name, or as the tables call it. If none is wanted, the first that there is."""
    asked = report.outline.design.asks.asked
    if not wanted:
        return next(iter(asked), None)
    titles = titles_of(asked)
    named = [each for each in asked if each.name == wanted]
    if found := named or [each for each in asked if titles[each.name] == wanted]:
        return found[0]
    choices = f"Choose from {listed(titles, 20)}." if asked else "It asks for no labels."
    raise UserError(f"This campaign has no criterion {listed([wanted])}. {choices}")


def _place(case: LabelCase) -> tuple[int, int]:
    return case.unit.number, case.span.start if case.span else 0


def _in_cell(
    report: Computed,
    criterion: Criterion,
    cell: tuple[str, str],
    compared: Compared,
    submitted: list[Graph],
) -> Iterator[LabelCase]:
    graphs = labellings(submitted)
    numbers = {extent: number for number, extent in enumerate(graphs[0].units)}
    for (extent, words), codes in side_by_side(criterion, graphs).items():
        if cell not in matrix_cells(criterion, *codes):
            continue
        sides = []
        for person, code, pk, graph in zip(
            compared.people, codes, compared.graphs, graphs, strict=True
        ):
            labels = [criterion.labels[bit] for bit in bits_of(code)]
            sides.append(LabelSide(report.names[person], labels, pk, graph.units[extent].id))
        unit = graphs[0].units[extent]
        shown = describe_unit(unit, numbers[extent])
        yield LabelCase(compared.dialogue, shown, marked_words(unit, words), *sides)


def find_label_cases(
    member: Membership, report: Computed, *, criterion: str, first: str, second: str, pair: str
) -> Sequence[LabelCase]:
    """One cell. `first` and `second` are labels as the matrix shows them."""
    if (asked := find_criterion(report, criterion)) is None:
        return []
    in_cell = report.label_cases[asked.name].in_cell(first, second)
    describe = partial(_in_cell, report, asked, (first, second))
    return paged_cases(member, report, in_cell, pair, describe, _place)
