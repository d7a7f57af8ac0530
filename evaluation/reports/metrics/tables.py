"""The automatic metrics laid out for people: as tables for the page and the terminal, and as CSV."""

from collections.abc import Iterator, Sequence

from msgspec.structs import astuple

from annotator.formats.tables import write_csv
from annotator.wording import counted
from evaluation.reports.files.wording import WITH_EXCLUDED
from evaluation.reports.metrics.scoring import UtteranceMetrics
from evaluation.stats.metric_tracking import Tracking
from evaluation.stats.metrics import METRICS
from evaluation.stats.tables import Cell, Column, Row, Table
from evaluation.stats.utterance_scores import Comparison, Scored

NO_JUDGMENT = "These scores are computed by a program. None of them is a human judgment."

_TRACKING = (
    "Pearson's r, over n judged items, between an item's own score and the mean of its answers, after recoding. "
    "An item is one candidate in one scenario. The real utterances are left out, since they are the reference."
)


def _label(scored: Scored) -> str:
    return f"{scored.system} (trained on {counted(scored.seen, 'game')} of these)" if scored.seen else scored.system


def comparison_tables(comparison: Comparison) -> Iterator[Table]:
    for metric in METRICS:
        systems = [each for each in comparison.systems if each.kind != "real" or not metric.against_real]
        if metric.columns.keys() <= systems[0].scores.keys():
            rows = [Row([_label(each)], [each.scores[key] for key in metric.columns]) for each in systems]
            columns = [Column(label, "percent") for label in metric.columns.values()]
            yield Table(metric.key, "results", metric.title, metric.definition, ["System"], columns, rows)


def _tracking_table(trackings: Sequence[Tracking], key: str, title: str) -> Table:
    names = {name: label + metric.qualifier for metric in METRICS for name, label in metric.columns.items()}
    rows = [Row([names[name]], [each.correlations[name] for each in trackings]) for name in trackings[0].correlations]
    columns = [Column(each.outcome, "coefficient") for each in trackings]
    return Table(key, "results", title, _TRACKING, ["Metric"], columns, rows)


def tracking_tables(metrics: UtteranceMetrics) -> Iterator[Table]:
    title = "Correlation with the judgments"
    if metrics.tracking:
        yield _tracking_table(metrics.tracking, "tracking", title)
    if metrics.tracking_with_excluded:
        yield _tracking_table(metrics.tracking_with_excluded, "tracking-with-excluded", f"{title}, {WITH_EXCLUDED}")


def heading(comparison: Comparison) -> str:
    sizes = counted(comparison.utterances, "utterance"), counted(comparison.games, "game")
    return f"{sizes[0]} from {sizes[1]} of {counted(comparison.targets, 'target')}"


def metrics_csv(metrics: UtteranceMetrics) -> bytes:
    """One unrounded figure a row, after the notes."""
    blank = [None] * len(Cell.__struct_fields__)
    rows: list[tuple[object, ...]] = [("note", note, None, None, *blank) for note in (NO_JUDGMENT, *metrics.notes)]
    for number, comparison in enumerate(metrics.comparisons, 1):
        for each in comparison.systems:
            scores = each.scores.items()
            rows += [(f"comparison {number}", each.system, each.seen, key, *astuple(cell)) for key, cell in scores]
    for table, trackings in (
        ("tracking", metrics.tracking),
        ("tracking-with-excluded", metrics.tracking_with_excluded),
    ):
        rows += [
            (table, t.outcome, None, key, *astuple(cell)) for t in trackings for key, cell in t.correlations.items()
        ]
    return write_csv(("table", "row", "seen", "metric", *Cell.__struct_fields__), rows)
