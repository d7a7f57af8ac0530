"""Getting the report of a set of graphs."""

from dataclasses import dataclass
from typing import Any

from annotator.accounts.models import Project
from annotator.discourse.exports.choices import GraphChoice, are_few, chosen_graphs
from annotator.discourse.labels_only import LABELS_ONLY
from annotator.discourse.reading import graphs_in_order
from annotator.discourse.standing import unfinished
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from evaluation.reports.discourse.labels import Labels
from evaluation.reports.discourse.links import settled
from evaluation.reports.files.document import Document
from evaluation.stats.graph_tables import take_census
from evaluation.stats.paper_tables import paper_tables
from evaluation.stats.study_report import DEMO
from evaluation.stats.tables import Table


@dataclass(frozen=True)
class GraphSetResults:
    graphs: int
    dialogues: int  # fewer than the graphs if one has several, and each of those is counted
    unfinished: int  # graphs that have yet to be submitted or approved
    demo: bool
    tables: list[Table]

    @property
    def document(self) -> Document:
        notes = [DEMO] if self.demo else []
        notes.append(f"Graphs: {self.graphs:,}. Dialogues: {self.dialogues:,}.")
        if self.unfinished:
            notes.append(f"Graphs that have yet to be submitted or approved: {self.unfinished:,}.")
        return Document("Tables 1 to 3", notes, self.tables, demo=self.demo)


def _count(project: Project, progress: Progress, choice: Any) -> GraphSetResults:
    graphs = chosen_graphs(project, choice).exclude(LABELS_ONLY)
    census = take_census(map(settled, graphs_in_order(graphs, "Counting", progress)))
    dialogues = graphs.values("game").distinct().count()
    return GraphSetResults(
        graphs=len(census.units),
        dialogues=dialogues,
        unfinished=unfinished(graphs).count(),
        demo=graphs.exclude(game__demo=None).exists(),
        tables=paper_tables(census, dialogues, Labels(project)),
    )


def _stamp(project: Project, choice: Any) -> object:
    """The states say which graphs are unfinished."""
    graphs = chosen_graphs(project, choice).order_by("pk")
    rows = graphs.values_list("pk", "revision", "assignment__state", "review__state")
    return list(rows), dict(Labels(project))


TABLES = Kind("graph-tables", GraphSetResults, _count, _stamp, are_few)


def tables_of(project: Project, choice: GraphChoice) -> Wanted[GraphSetResults]:
    return TABLES.of(project, "Count Tables 1 to 3", ["graph-tables"], choice=choice.plain)
