"""One table behind a page, its CSV and its JSON, so that the three cannot differ."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from msgspec import Struct

from annotator.accounts.models import Project
from annotator.discourse.models import RelationSet
from annotator.formats.tables import write_csv


class Undefined(NamedTuple):
    reason: str


Cell = str | int | float | Undefined | None  # None where a column does not apply to the row


class GraphColumn(Struct, frozen=True):
    key: str
    label: str
    digits: int | None = 0  # the decimals that a page shows; None for text


class Shown(NamedTuple):
    text: str
    is_number: bool
    reason: str | None


class GraphTable(Struct):
    """A row maps column keys to values. An undefined figure is null, and the row's `undefined` gives the reason."""

    name: str
    title: str
    definition: str
    columns: list[GraphColumn]
    rows: list[dict[str, Any]]

    def shown(self) -> Iterator[list[Shown]]:
        for row in self.rows:
            yield [Shown(cell_text(row, c), c.digits is not None, row["undefined"].get(c.key)) for c in self.columns]

    def reasons(self) -> list[str]:
        labels = {column.key: column.label for column in self.columns}
        found = ((key, why) for row in self.rows for key, why in row["undefined"].items() if key in labels)
        return list(dict.fromkeys(f"{labels[key]}: {why}" for key, why in found))

    def csv(self) -> bytes:
        keys = [column.key for column in self.columns]
        reasons = ("; ".join(f"{key}: {why}" for key, why in row["undefined"].items()) for row in self.rows)
        rows = [[*(row[key] for key in keys), reason] for row, reason in zip(self.rows, reasons, strict=True)]
        if any(row[-1] for row in rows):
            return write_csv([*keys, "undefined"], rows)
        return write_csv(keys, (row[:-1] for row in rows))


def cell_text(row: Mapping[str, Any], column: GraphColumn) -> str:
    value = row[column.key]
    if value is None:
        return "undefined" if column.key in row["undefined"] else "–"
    return str(value) if isinstance(value, str) else f"{value:,.{column.digits if isinstance(value, float) else 0}f}"


def make_table(
    name: str, title: str, definition: str, columns: list[GraphColumn], rows: Iterable[Mapping[str, Cell]]
) -> GraphTable:
    plain = []
    for row in rows:
        cells = {column.key: row.get(column.key) for column in columns}
        undefined = {key: cell.reason for key, cell in cells.items() if isinstance(cell, Undefined)}
        plain.append({**cells, **dict.fromkeys(undefined), "undefined": undefined})
    return GraphTable(name, title, definition, columns, plain)


def defined(value: float | None, reason: str | None) -> Cell:
    return Undefined(reason or "") if value is None else value


class Labels(dict[str, str]):
    """Relation types as pages show them. A type that has left the project's set keeps its name."""

    def __init__(self, project: Project) -> None:
        super().__init__((relation.name, relation.label) for relation in RelationSet.of(project))

    def __missing__(self, name: str) -> str:
        return name
