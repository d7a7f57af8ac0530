"""The one shape in which figures reach the page, the API and every export."""

from typing import Literal

import numpy as np
from msgspec import Struct

from evaluation.stats.agreement import Coefficient, Figure
from evaluation.stats.resampling import Floats, Ints, Statistic, bootstrap, mean

Section = Literal["results", "agreement", "differences", "stages", "evaluators", "position"]
Unit = Literal["percent", "coefficient", "mean", "count", "p"]
# Fields of a `Selection`. A number's items are those that its table, its row and its column select together.
Filter = dict[str, str | int | bool]


class Cell(Struct, frozen=True, omit_defaults=True):
    value: int | float | None  # None if undefined
    n: int | None = None
    count: int | None = None  # the numerator of a percentage of items
    low: float | None = None  # of the 95% interval
    high: float | None = None
    clusters: int | None = None
    raw: float | None = None  # raw agreement, beside a coefficient
    reason: str | None = None  # why the value is undefined, or else why it has no interval


class Column(Struct, frozen=True, omit_defaults=True):
    label: str
    unit: Unit
    items: Filter = {}


class Row(Struct, frozen=True, omit_defaults=True):
    labels: list[str]
    cells: list[Cell | None]  # None where the figure does not apply
    items: Filter = {}


class Table(Struct, frozen=True, omit_defaults=True):
    key: str
    section: Section
    title: str
    definition: str
    heads: list[str]  # of the rows' labels
    columns: list[Column]
    rows: list[Row]
    items: Filter = {}
    in_paper: str = ""  # its counterpart in the 2019 paper


def figure_cell(figure: Figure) -> Cell:
    return Cell(figure.value, figure.n, raw=figure.raw, reason=figure.reason)


def _with_interval(figure: Figure, computed: Statistic, cluster_of: Ints, seed: int, count: int | None = None) -> Cell:
    if figure.value is None:
        return figure_cell(figure)
    found = bootstrap(computed, cluster_of, seed)
    return Cell(figure.value, figure.n, count, found.low, found.high, found.clusters, figure.raw, found.reason)


def coefficient_cell(coefficient: Coefficient, cluster_of: Ints, seed: int) -> Cell:
    return _with_interval(coefficient.figure, coefficient.statistic, cluster_of, seed)


def mean_cell(values: Floats, cluster_of: Ints, seed: int, count: int | None = None) -> Cell:
    """The mean of the units' values, leaving out those that are NaN."""
    units = np.flatnonzero(~np.isnan(values))
    computed = mean(units, values[units])
    figure = Figure(computed.value, len(units), None, None if len(units) else "no answers")
    return _with_interval(figure, computed, cluster_of, seed, count)


def size_cells(cell: Cell) -> list[Cell | None]:
    """To go under `size_columns`."""
    return [Cell(cell.n or 0), Cell(cell.clusters or 0)]


def size_columns(counted: str, items: Filter | None = None) -> list[Column]:
    return [Column(counted, "count", items or {}), Column("Targets", "count", items or {})]
