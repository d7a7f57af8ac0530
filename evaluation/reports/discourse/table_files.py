"""Tables 1 to 3 as files."""

from collections.abc import Iterator
from typing import Any

from annotator.accounts.models import Project
from annotator.discourse.exports.choices import GraphChoice, are_few
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from evaluation.reports.discourse.keyed import keyed_graph_set
from evaluation.reports.discourse.reporting import TABLES, GraphSetResults
from evaluation.reports.files.publication import Finished, make_file


def published(made: GraphSetResults) -> Finished:
    return Finished("graphs", keyed_graph_set(made), made.document)


def _file(project: Project, progress: Progress, choice: Any, file: str) -> Iterator[bytes]:
    made = TABLES.of(project, "", choice=choice).compute(progress)
    yield make_file(published(made), file)


def _stamp(project: Project, choice: Any, **_: Any) -> object:
    return TABLES.stamp(project, choice=choice)


FILE = Kind("graph-tables-file", bytes, _file, _stamp, are_few)


def table_file(project: Project, choice: GraphChoice, file: str) -> Wanted[bytes]:
    title = f"Make {file} of Tables 1 to 3"
    return FILE.of(project, title, ["graph-tables"], choice=choice.plain, file=file)
