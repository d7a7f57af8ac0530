"""How a figure is printed, so that the page, the LaTeX and the prose round it alike."""

from dataclasses import dataclass

from evaluation.stats.printing import DIGITS, written
from evaluation.stats.resampling import FEW_CLUSTERS, RESAMPLES
from evaluation.stats.tables import Cell, Row, Table, Unit

__all__ = [
    "DIGITS",
    "MOST_ROWS",
    "WITH_EXCLUDED",
    "Printed",
    "caption",
    "printed",
    "printed_row",
    "resampled",
    "written",
]

MOST_ROWS = 100  # of a table that is printed; a crowd makes thousands of pairs of evaluators
WITH_EXCLUDED = "with the excluded evaluators"


@dataclass(frozen=True)
class Printed:
    value: str
    below: list[str]  # in smaller type


def printed(cell: Cell, unit: Unit, row_size: float | None = None) -> Printed:
    """A cell gives its own n when that is not its row's."""
    if cell.value is None:
        value = "undefined"
        below = [cell.reason or ""]
        if cell.raw is not None:
            below.append(f"raw {written(100 * cell.raw, 'percent')}%")
    else:
        value = written(cell.value, unit)
        bounds = [written(bound, unit) for bound in (cell.low, cell.high) if bound is not None]
        below = [f"[{', '.join(bounds)}]"] if bounds else []
    if cell.n and cell.n != row_size:
        below.append(f"n = {cell.n:,}")
    if cell.note:
        below.append(cell.note)
    return Printed(value, below)


def printed_row(table: Table, row: Row) -> list[Printed | None]:
    pairs = list(zip(row.cells, table.columns, strict=True))
    size = next((cell.value for cell, column in pairs if cell and column.unit == "count"), None)
    return [
        printed(cell, row.unit or column.unit, size) if cell else None for cell, column in pairs
    ]


def resampled(table: Table) -> str:
    """What its intervals resample. Tables on graphs are keyed, and their games may lack targets."""
    is_unsure = table.head_keys and table.resampled == "targets"
    return "targets or dialogues" if is_unsure else table.resampled


def caption(table: Table) -> str:
    """The definition, and what else is needed to read the printed table."""
    shown = [cell for row in table.rows[:MOST_ROWS] for cell in row.cells if cell]
    units = resampled(table)
    parts = [table.definition]
    if any(cell.low is not None for cell in shown):
        resamples = f"{RESAMPLES:,} seeded bootstrap resamples"
        parts.append(f"Brackets hold 95% intervals, from {resamples} of whole {units}.")
    clusters = [cell.clusters for cell in shown if cell.clusters and cell.low is not None]
    if clusters and min(clusters) < FEW_CLUSTERS:
        parts.append(f"Those from fewer than {FEW_CLUSTERS} {units} are unreliable.")
    if reasons := sorted({cell.reason for cell in shown if cell.reason and cell.value is not None}):
        parts.append(f"Where an interval is missing: {'; or '.join(reasons)}.")
    if len(table.rows) > MOST_ROWS:
        parts.append(f"These are the first {MOST_ROWS} of {len(table.rows):,} rows.")
        parts.append("The CSV, XLSX and JSON have all.")
    return " ".join(parts)
