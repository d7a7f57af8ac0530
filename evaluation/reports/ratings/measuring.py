"""Measuring an uploaded table: at once if it is small, and in another process if it is large."""

from typing import Any

import msgspec
from msgspec import Struct

from annotator.accounts.models import Project
from annotator.errors import UserError
from annotator.formats.files import is_archive
from annotator.jobs import result_store
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from evaluation.reports.files.document import Document
from evaluation.reports.files.publication import Finished
from evaluation.reports.ratings import uploads
from evaluation.stats.rater_table import TableAgreement, measure_table
from evaluation.stats.ratings.choices import Choices
from evaluation.stats.ratings.explaining import ColumnUse
from evaluation.stats.ratings.tables import rating_tables
from evaluation.studies.uploads import Upload

SMALL_BYTES = 100_000
SMALL_CELLS = 5000


class Outcome(Struct, frozen=True):
    """A table that was not understood has one too, since the page then helps to correct it."""

    found: TableAgreement | None
    problem: str = ""
    columns: list[ColumnUse] = []  # as far as they were understood, if there is a problem


def _compute(project: Project, progress: Progress, table: str, choices: dict[str, Any]) -> Outcome:
    progress("Reading the table")
    stored = uploads.find(project, table)
    data = uploads.read(stored)
    try:
        return Outcome(
            measure_table(data, uploads.name_of(stored), msgspec.convert(choices, Choices))
        )
    except UserError as error:
        return Outcome(None, str(error), error.details.get("columns", []))


def _is_small(project: Project, table: str, **_: Any) -> bool:
    """The size of a workbook or an archive says little of what it holds."""
    stored = uploads.find(project, table)
    if stored.size > SMALL_BYTES or is_archive(stored.name):
        return False
    data = uploads.read(stored)
    return not data.startswith(b"PK") and sum(map(data.count, b"\n\r\t,;|")) <= SMALL_CELLS


def _stamp(project: Project, **_: Any) -> None:
    """An upload never changes."""


AGREEMENT: Kind[Outcome] = Kind("table-agreement", Outcome, _compute, _stamp, _is_small)


def outcome_of(project: Project, key: str, choices: Choices) -> Wanted[Outcome]:
    title = "Measure agreement in an uploaded table"
    said = msgspec.json.decode(msgspec.json.encode(choices))  # as a job's arguments hold it
    return AGREEMENT.of(project, title, ["table-agreement", key], table=key, choices=said)


def measure_upload(project: Project, upload: Upload, choices: Choices) -> TableAgreement:
    """Neither the table nor its figures are kept."""
    key = uploads.keep(project, upload)
    wanted = outcome_of(project, key, choices)
    try:
        outcome = wanted.value()
    finally:
        uploads.remove(project, key)
        result_store.discard(project.results.filter(key=wanted.key))
    if outcome.found is None:
        raise UserError(outcome.problem, columns=outcome.columns)
    return outcome.found


def publication(name: str, found: TableAgreement) -> Finished:
    tables = list(rating_tables(found.criteria))
    return Finished(name[:60], found, Document(f"Agreement in {name}", found.notes, tables))
