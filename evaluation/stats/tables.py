"""The one shape in which figures reach the page, the API and every export."""

from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from evaluation.protocol.setting import Resampled
from evaluation.stats.agreement import Coefficient, Figure
from evaluation.stats.resampling import Floats, Ints, Statistic, bootstrap, mean

Section = Literal[
    "summary",
    "results",
    "agreement",
    "differences",
    "spans",
    "judges",
    "waves",
    "stages",
    "evaluators",
    "position",
]
Unit = Literal["percent", "coefficient", "mean", "count", "p", "amount"]
# Fields of a `Selection`. A number's table, row and column select its items together.
Filter = dict[str, str | int | bool]
_CLUSTERS = "Targets"


class Cell(Struct, frozen=True, omit_defaults=True, gc=False):
    value: int | float | None  # None if undefined
    n: int | None = None
    count: int | None = None  # the numerator of a percentage of items
    low: float | None = None  # of the 95% interval
    high: float | None = None
    clusters: int | None = None
    raw: float | None = None  # raw agreement, beside a coefficient
    reason: str | None = None  # why the value is undefined, or else why it has no interval
    note: str = ""  # a few words, printed under the figure

    def resampling(self, units: Resampled) -> "Cell":
        """`bootstrap` speaks of targets, whatever the clusters are."""
        if self.reason and self.reason.endswith(" targets"):
            return replace(self, reason=self.reason.removesuffix("targets") + units)
        return self


Cells = list[Cell | None]  # None where the figure does not apply


class Column(Struct, frozen=True, omit_defaults=True):
    label: str
    unit: Unit
    items: Filter = {}
    key: str = ""  # its name in code and in JSON with keyed rows
    bounds: str = ""  # there, its intervals' ends are this with `_low` and `_high`


class Row(Struct, frozen=True, omit_defaults=True):
    labels: list[str]
    cells: Cells
    items: Filter = {}
    unit: Unit | None = None  # in place of its columns'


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
    head_keys: list[str] = []  # as `Column.key`
    resampled: Resampled = "targets"  # by its intervals and tests

    def resampling(self, units: Resampled) -> "Table":
        """The same figures, with their clusters called what they are."""
        if units == self.resampled:
            return self
        columns = [
            replace(each, label=units.capitalize())
            if (each.label, each.unit) == (_CLUSTERS, "count")
            else each
            for each in self.columns
        ]
        rows = [
            replace(row, cells=[cell and cell.resampling(units) for cell in row.cells])
            for row in self.rows
        ]
        return replace(self, columns=columns, rows=rows, resampled=units)

    def column(self, key: str) -> Cells:
        place = [column.key for column in self.columns].index(key)
        return [row.cells[place] for row in self.rows]

    def values(self, key: str) -> list[float]:
        """Of a column in which every figure is defined."""
        return [cell.value for cell in self.column(key) if cell and cell.value is not None]

    def without_empty_columns(self) -> "Table":
        kept = [n for n in range(len(self.columns)) if any(row.cells[n] for row in self.rows)]
        rows = [replace(row, cells=[row.cells[n] for n in kept]) for row in self.rows]
        return replace(self, columns=[self.columns[n] for n in kept], rows=rows)

    def part(self, label: str) -> "Table":
        """The rows whose first label is this one, without it."""
        rows = [replace(row, labels=row.labels[1:]) for row in self.rows if row.labels[0] == label]
        return replace(self, heads=self.heads[1:], head_keys=self.head_keys[1:], rows=rows)


def keyed_table(
    key: str,
    title: str,
    definition: str,
    heads: Mapping[str, str],
    columns: list[Column],
    rows: Iterable[Row],
) -> Table:
    """For a report that has no sections. `heads` maps keys to labels."""
    labels = list(heads.values())
    table = Table(key, "results", title, definition, labels, columns, list(rows))
    return replace(table, head_keys=list(heads))


def columns_of(unit: Unit, /, **labels: str) -> list[Column]:
    return [Column(label, unit, key=key) for key, label in labels.items()]


def value_cell(value: float | None, why_undefined: str | None) -> Cell:
    return Cell(None, reason=why_undefined) if value is None else Cell(value)


def figure_cell(figure: Figure) -> Cell:
    return Cell(figure.value, figure.n, raw=figure.raw, reason=figure.reason)


def interval_cell(cell: Cell, computed: Statistic, cluster_of: Ints, seed: int) -> Cell:
    if cell.value is None:
        return cell
    found = bootstrap(computed, cluster_of, seed)
    return replace(cell, **vars(found))


def coefficient_cell(coefficient: Coefficient, cluster_of: Ints, seed: int) -> Cell:
    return interval_cell(figure_cell(coefficient.figure), coefficient.statistic, cluster_of, seed)


def mean_cell(values: Floats, cluster_of: Ints, seed: int, count: int | None = None) -> Cell:
    """The mean of the units' values, leaving out those that are NaN."""
    units = np.flatnonzero(~np.isnan(values))
    computed = mean(units, values[units])
    if computed.value is None:
        return Cell(None, len(units), reason=None if len(units) else "no answers")
    return interval_cell(Cell(computed.value, len(units), count), computed, cluster_of, seed)


def size_cells(cell: Cell) -> Cells:
    """To go under `size_columns`."""
    return [Cell(cell.n or 0), Cell(cell.clusters or 0)]


def size_columns(counted: str, items: Filter | None = None) -> list[Column]:
    return [Column(counted, "count", items or {}), Column(_CLUSTERS, "count", items or {})]
