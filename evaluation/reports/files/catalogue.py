"""Every file that a study can be exported as. The page, the admin, the API and the commands all use this list."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from annotator.errors import UserError
from annotator.formats.tables import write_csv, write_workbook
from evaluation.reports.files.bundle import write_bundle, zipped
from evaluation.reports.files.charts import charts
from evaluation.reports.files.judgments import judgment_rows, set_aside_rows
from evaluation.reports.files.latex import latex_document
from evaluation.reports.files.prose import datasheet, methods
from evaluation.reports.files.sheets import Rows, json_file, json_rows
from evaluation.reports.files.statistics import all_tables, figure_rows, statistics_sheets, table_rows
from evaluation.reports.files.svg import chart_svg
from evaluation.stats.analysis import Inputs
from evaluation.stats.coded import Coded
from evaluation.stats.study_report import Report, build_report


class Source:
    """What files are made from. Each part is computed when it is first needed."""

    def __init__(self, inputs: Inputs, names: Mapping[str, str] | None = None) -> None:
        self.inputs, self.record = inputs, inputs.record
        self.names = names  # by pseudonym, if the manager asked for them

    @cached_property
    def report(self) -> Report:
        return build_report(self.inputs)

    @cached_property
    def judgments(self) -> Rows:
        return judgment_rows(Coded(self.inputs), self.names)

    @cached_property
    def charts(self) -> dict[str, bytes]:
        return {f"{chart.key}.svg": chart_svg(chart, demo=self.record.demo) for chart in charts(self.report)}


@dataclass(frozen=True)
class File:
    about: str
    make: Callable[[Source], bytes]


def _csv(rows: Rows) -> bytes:
    return write_csv([str(name) for name in rows[0]], rows[1:])


_JUDGMENTS, _STATISTICS = "Raw judgments", "Statistics"
FILES = {
    "judgments.csv": File(_JUDGMENTS, lambda source: _csv(source.judgments)),
    "judgments.json": File(_JUDGMENTS, lambda source: json_rows(source.judgments)),
    "judgments.xlsx": File(_JUDGMENTS, lambda source: write_workbook({"judgments": source.judgments})),
    "set-aside.csv": File("Controls, skips and exclusions", lambda s: _csv(set_aside_rows(s.record, s.names))),
    "statistics.csv": File(_STATISTICS, lambda source: _csv(figure_rows(source.report))),
    "statistics.json": File(_STATISTICS, lambda source: json_file(source.report)),
    "statistics.xlsx": File(_STATISTICS, lambda source: write_workbook(statistics_sheets(source.report))),
    "tables.tex": File("Tables for LaTeX", lambda source: latex_document(source.report)),
    "charts.zip": File("Charts as SVG", lambda source: zipped(source.charts)),
    "methods.txt": File("Methods paragraph", lambda s: f"{methods(s.record.study, s.report)}\n".encode()),
    "datasheet.md": File("Datasheet", lambda source: datasheet(source.record, source.report).encode()),
    "study.json": File("Study file", lambda source: json_file(source.record.study)),
    "bundle.zip": File("Bundle for recomputing", lambda s: write_bundle(s.inputs, s.report, _csv(s.judgments))),
}


def make_file(source: Source, name: str) -> bytes:
    """One of `FILES`, or a table's key with `.csv`, or a chart's with `.svg`."""
    if name in FILES:
        return FILES[name].make(source)
    if name.endswith(".svg") and name in source.charts:
        return source.charts[name]
    for table in all_tables(source.report) if name.endswith(".csv") else ():
        if name == f"{table.key}.csv":
            return _csv(table_rows(table, source.report.notes))
    raise UserError(f"There is no export {name!r}. Choose from {', '.join(FILES)}, or a table's KEY.csv or KEY.svg.")
