"""A statistic of a study. Put it in `evaluation/stats/`, and add `"Counting": answer_counts` to `STATISTICS`."""

from collections.abc import Iterator

from evaluation.stats.coded import Coded
from evaluation.stats.tables import Cell, Column, Row, Table


def answer_counts(coded: Coded) -> Iterator[Table]:
    """`coded.item` has the item of each counted answer, and `coded.of_system` marks each system's items."""
    yield Table(
        key="answers",  # it downloads as answers.csv
        section="results",  # one of `tables.Section`
        title="Answers given",
        definition="How often each system's candidates were judged.",
        heads=["System"],
        columns=[Column("Answers", "count")],
        rows=[Row([system], [Cell(int(items[coded.item].sum()))]) for system, items in coded.of_system.items()],
    )
