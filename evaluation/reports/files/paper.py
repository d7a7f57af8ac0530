"""The few tables that go into a paper."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from annotator.errors import UserError
from annotator.wording import listed
from evaluation.reports.files.document import Document
from evaluation.stats.study_report import Report
from evaluation.stats.summary import SUMMARY

PAPER = "paper.tex"


def usual_tables(report: Report) -> list[str]:
    """The summary, its lead criterion in full, agreement, and what judges and waves add."""
    if report.summary is None:
        return []
    lead = report.summary.leading
    wanted = {*lead.table_keys, "agreement", "judge-test", f"combined-{lead.criterion}", "drift"}
    return [SUMMARY, *(table.key for table in report.tables if table.key in wanted)]


def check_tables(keys: Sequence[str], known: Collection[str]) -> None:
    if unknown := [key for key in keys if key not in known]:
        raise UserError(
            f"The report has no table {listed(unknown)}. It has: {', '.join(known) or 'none yet'}."
        )


def paper_document(document: Document, report: Report, chosen: Sequence[str]) -> Document:
    """A chosen table can go, as when an exclusion is lifted. The notes then say so."""
    tables = {table.key: table for table in document.tables}
    keys = dict.fromkeys(chosen or usual_tables(report))
    notes = list(document.notes)
    if gone := [key for key in keys if key not in tables]:
        notes.append(f"Chosen for the paper, but no longer in the report: {listed(gone)}.")
    return replace(document, notes=notes, tables=[tables[key] for key in keys if key in tables])
