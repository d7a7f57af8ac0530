"""Getting the report of a set of graphs."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import QuerySet

from annotator.discourse.models import StoredGraph
from annotator.discourse.standing import unfinished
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


def count_graphs(graphs: QuerySet[StoredGraph], labels: Mapping[str, str]) -> GraphSetResults:
    census = take_census(map(settled, graphs.iterator(200)))
    dialogues = graphs.values("game").distinct().count()
    return GraphSetResults(
        graphs=len(census.units),
        dialogues=dialogues,
        unfinished=unfinished(graphs).count(),
        demo=graphs.exclude(game__demo=None).exists(),
        tables=paper_tables(census, dialogues, labels),
    )
