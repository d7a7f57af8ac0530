"""A report as files. Each kind lists its own, and all share those of tables and charts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from annotator.errors import UserError
from annotator.formats.tables import write_workbook
from evaluation.reports.files.bundle import zipped
from evaluation.reports.files.document import Document
from evaluation.reports.files.latex import latex_document
from evaluation.reports.files.sheets import csv_file, json_file
from evaluation.reports.files.statistics import figure_rows, statistics_sheets, table_rows
from evaluation.reports.files.svg import chart_svg


@dataclass(frozen=True)
class File:
    about: str
    make: Callable[[Any], bytes]  # from the `Publication` that lists it


class Publication(ABC):
    """What files are made from. Each part is computed when it is first needed."""

    files: Mapping[str, File]
    name: str  # with which the names of its downloads begin
    demo = False

    @property
    @abstractmethod
    def report(self) -> object:
        """As `statistics.json` has it."""

    @property
    @abstractmethod
    def document(self) -> Document: ...

    @cached_property
    def charts(self) -> dict[str, bytes]:
        return {f"{c.key}.svg": chart_svg(c, demo=self.demo) for c in self.document.charts}


TABLE_FILES = {
    "statistics.csv": File("Statistics", lambda s: csv_file(figure_rows(s.document))),
    "statistics.json": File("Statistics", lambda s: json_file(s.report)),
    "statistics.xlsx": File("Statistics", lambda s: write_workbook(statistics_sheets(s.document))),
    "tables.tex": File("Tables for LaTeX", lambda s: latex_document(s.document)),
}
CHART_FILES = {"charts.zip": File("Charts as SVG", lambda s: zipped(s.charts))}


class Finished(Publication):
    """A report whose figures are at hand, and which has no record to go with them."""

    def __init__(self, name: str, report: object, document: Document) -> None:
        self.name = name
        self.demo = document.demo
        self.files = TABLE_FILES | CHART_FILES if document.charts else TABLE_FILES
        self._report = report
        self._document = document

    @property
    def report(self) -> object:
        return self._report

    @property
    def document(self) -> Document:
        return self._document


def make_file(source: Publication, name: str) -> bytes:
    """One of its `files`, or a table's key with `.csv`, or a chart's with `.svg`."""
    if name in source.files:
        return source.files[name].make(source)
    if name.endswith(".svg") and name in source.charts:
        return source.charts[name]
    for table in source.document.tables if name.endswith(".csv") else ():
        if name == f"{table.key}.csv":
            said = source.document.summary if table.section == "summary" else []
            return csv_file(table_rows(table, [*said, *source.document.notes]))
    choices = f"{', '.join(source.files)}, or a table's KEY.csv or KEY.svg"
    raise UserError(f"There is no export {name!r}. Choose from {choices}.")
