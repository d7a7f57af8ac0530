"""Every file that a study or a campaign can be exported as, on any page, route or command."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from annotator.formats.tables import write_workbook
from evaluation.protocol.design import Design
from evaluation.reports.files.bundle import write_bundle, write_campaign_bundle
from evaluation.reports.files.campaign_prose import campaign_methods
from evaluation.reports.files.charts import charts
from evaluation.reports.files.datasheet import datasheet
from evaluation.reports.files.document import Document
from evaluation.reports.files.judgments import judgment_rows, set_aside_rows, span_rows
from evaluation.reports.files.label_charts import all_campaign_charts
from evaluation.reports.files.latex import latex_document
from evaluation.reports.files.model_judgments import model_rows
from evaluation.reports.files.paper import PAPER, check_tables, paper_document
from evaluation.reports.files.prose import methods
from evaluation.reports.files.publication import CHART_FILES, TABLE_FILES, File, Publication
from evaluation.reports.files.sheets import Rows, csv_file, json_file, json_rows
from evaluation.reports.files.wording import WITH_EXCLUDED
from evaluation.stats.analysis import Inputs
from evaluation.stats.campaign_record import CampaignRecord
from evaluation.stats.campaign_report import CampaignResults, with_names
from evaluation.stats.coded import Coded
from evaluation.stats.study_report import DEMO, Report, build_report
from evaluation.stats.tables import Table

BUNDLE = "bundle.zip"
_JUDGMENTS = "Raw judgments"
_SET_ASIDE = "Controls, skips and exclusions"
RECOMPUTING = "Bundle for recomputing"
METHODS_FILE = {"methods.txt": File("Methods paragraph", lambda s: f"{s.methods}\n".encode())}
FILES = {
    "judgments.csv": File(_JUDGMENTS, lambda s: csv_file(s.judgments)),
    "judgments.json": File(_JUDGMENTS, lambda s: json_rows(s.judgments)),
    "judgments.xlsx": File(_JUDGMENTS, lambda s: write_workbook({"judgments": s.judgments})),
    "set-aside.csv": File(_SET_ASIDE, lambda s: csv_file(set_aside_rows(s.record, s.names))),
    **TABLE_FILES,
    PAPER: File("Only the tables for the paper", lambda s: latex_document(s.paper)),
    **CHART_FILES,
    "summary.txt": File("Summary in words", lambda s: _summary_text(s.report)),
    **METHODS_FILE,
    "datasheet.md": File("Datasheet", lambda s: datasheet(s.record, s.report).encode()),
    "study.json": File("Study file", lambda s: json_file(s.record.study)),
    BUNDLE: File(RECOMPUTING, lambda s: write_bundle(s.inputs, s.report, _extras(s))),
}
_SPAN_FILES = {
    "spans.csv": File("Marked spans", lambda s: csv_file(span_rows(Coded(s.inputs), s.names)))
}
_MODELS = "Model judges' answers"
_MODEL_FILES = {
    "model-judgments.csv": File(_MODELS, lambda s: csv_file(model_rows(s.inputs))),
    "model-judgments.json": File(_MODELS, lambda s: json_rows(model_rows(s.inputs))),
    "model-judgments.xlsx": File(
        _MODELS, lambda s: write_workbook({"model judgments": model_rows(s.inputs)})
    ),
}
POSSIBLE_FILES = FILES | _SPAN_FILES | _MODEL_FILES
CAMPAIGN_FILES = {
    **TABLE_FILES,
    **CHART_FILES,
    **METHODS_FILE,
    BUNDLE: File(RECOMPUTING, lambda s: write_campaign_bundle(s.record, s.results)),
}


def files_of(design: Design, *, judged_by_models: bool) -> dict[str, File]:
    spans = _SPAN_FILES if design.rubric.has_spans else {}
    return FILES | spans | (_MODEL_FILES if judged_by_models else {})


def _extras(source: "Source") -> dict[str, bytes]:
    names = ("judgments.csv", "summary.txt", "model-judgments.csv")
    return {name: source.files[name].make(source) for name in names if name in source.files}


def _summary_text(report: Report) -> bytes:
    said = report.summary.sentences if report.summary else ["There are no judgments yet."]
    return f"{' '.join([DEMO, *said] if report.demo else said)}\n".encode()


def twin(table: Table) -> Table:
    """One that counts the excluded evaluators says so in its key and its title."""
    return replace(table, key=f"{table.key}-with-excluded", title=f"{table.title}, {WITH_EXCLUDED}")


def study_document(report: Report) -> Document:
    """The summary's table comes last, so that it moves no other."""
    tables = [*report.tables, *map(twin, report.with_excluded)]
    said = []
    if report.summary:
        tables.append(report.summary.table)
        said = report.summary.sentences
    return Document(report.study, report.notes, tables, charts(report), report.demo, said)


class Source(Publication):
    """A study's files. `names` are by pseudonym, if the manager asked for them."""

    def __init__(self, inputs: Inputs, names: Mapping[str, str] | None = None) -> None:
        self.inputs = inputs
        self.record = inputs.record
        self.files = files_of(self.record.study.design, judged_by_models=bool(inputs.judges))
        self.names = names
        self.name = self.record.study.name[:60]
        self.demo = self.record.demo
        self._chosen: Sequence[str] = inputs.analysis.paper

    def choose(self, tables: Sequence[str]) -> None:
        """For the paper, this once."""
        check_tables(tables, [table.key for table in self.document.tables])
        self._chosen = tables

    @cached_property
    def report(self) -> Report:
        return build_report(self.inputs)

    @cached_property
    def document(self) -> Document:
        return study_document(self.report)

    @property
    def paper(self) -> Document:
        return paper_document(self.document, self.report, self._chosen)

    @cached_property
    def judgments(self) -> Rows:
        return judgment_rows(Coded(self.inputs), self.names)

    @property
    def methods(self) -> str:
        return methods(self.record.study, self.report)


class CampaignSource(Publication):
    """A campaign's files. With `names`, all but the bundle have them in place of pseudonyms."""

    files = CAMPAIGN_FILES

    def __init__(
        self,
        record: CampaignRecord,
        results: CampaignResults,
        names: Mapping[str, str] | None = None,
    ) -> None:
        self.record = record
        self.results = results
        self.names = names or {}
        self.name = results.scope.title(record.design.name, record.design.model)
        self.demo = record.demo

    @cached_property
    def report(self) -> CampaignResults:
        return with_names(self.results, self.names)

    @cached_property
    def document(self) -> Document:
        report = self.report
        drawn = all_campaign_charts(report)
        return Document(report.design.name, report.notes, report.tables, drawn, report.demo)

    @property
    def methods(self) -> str:
        return campaign_methods(self.results)
