"""The automatic metrics for people: as tables for the page and the terminal, and as CSV."""

from collections.abc import Iterator, Sequence
from string import Template

from msgspec.structs import astuple, replace

from annotator.formats.tables import write_csv
from annotator.wording import counted
from evaluation.protocol.setting import counted_clusters
from evaluation.reports.files.wording import WITH_EXCLUDED
from evaluation.reports.metrics.scoring import UtteranceMetrics
from evaluation.stats.metric_tracking import Tracking
from evaluation.stats.metrics import METRICS
from evaluation.stats.overlap import CONSTANT
from evaluation.stats.tables import Cell, Column, Row, Table
from evaluation.stats.utterance_scores import Comparison, Scored

NO_JUDGMENT = "These scores are computed by a program. None of them is a human judgment."

_TRACKING = (
    "Pearson's r, over n judged items, between an item's own score and the mean of its answers, "
    "after recoding. An item is one candidate in one scenario. "
    "The real utterances are left out, since they are the reference."
)
_TOKENS = {
    "treebank": "Treebank-style tokens",
    "international": "tokens of its international tokeniser. In Chinese, Japanese, Thai and other "
    "scripts with no spaces, each character is a token",
}
_BASELINE = (
    f" The constant sentence is “{CONSTANT}”: a system that does not beat it has shown little."
)


def _label(scored: Scored) -> str:
    if not scored.seen:
        return scored.system
    return f"{scored.system} (trained on {counted(scored.seen, 'game')} of these)"


def comparison_tables(comparison: Comparison) -> Iterator[Table]:
    has_baseline = any(each.kind == "baseline" for each in comparison.systems)
    words = {"tokens": _TOKENS[comparison.tokens], "baseline": _BASELINE if has_baseline else ""}
    for metric in METRICS:
        systems = comparison.systems
        if metric.against_real:
            systems = [each for each in systems if each.kind != "real"]
        if not metric.columns.keys() <= systems[0].scores.keys():
            continue
        rows = [Row([_label(s)], [s.scores[key] for key in metric.columns]) for s in systems]
        columns = [Column(label, "percent") for label in metric.columns.values()]
        definition = Template(metric.definition).safe_substitute(words)
        table = Table(metric.key, "results", metric.title, definition, ["System"], columns, rows)
        yield replace(table, resampled=comparison.resampled)


def _tracking_table(trackings: Sequence[Tracking], key: str, title: str) -> Table:
    labels = {name: label + m.qualifier for m in METRICS for name, label in m.columns.items()}
    rows = [
        Row([labels[name]], [each.correlations[name] for each in trackings])
        for name in trackings[0].correlations
    ]
    columns = [Column(each.outcome, "coefficient") for each in trackings]
    return Table(key, "results", title, _TRACKING, ["Metric"], columns, rows)


def tracking_tables(metrics: UtteranceMetrics) -> Iterator[Table]:
    title = "Correlation with the judgments"
    for trackings, key, heading in (
        (metrics.tracking, "tracking", title),
        (metrics.tracking_with_excluded, "tracking-with-excluded", f"{title}, {WITH_EXCLUDED}"),
    ):
        if trackings:
            yield replace(_tracking_table(trackings, key, heading), resampled=metrics.resampled)


def heading(comparison: Comparison) -> str:
    utterances = counted(comparison.utterances, "utterance")
    clusters = counted_clusters(comparison.targets, comparison.resampled)
    if comparison.resampled == "dialogues":
        return f"{utterances} from {clusters}"
    return f"{utterances} from {counted(comparison.games, 'game')} of {clusters}"


def metrics_csv(metrics: UtteranceMetrics) -> bytes:
    """One unrounded figure a row, after the notes."""
    blank = [None for _ in Cell.__struct_fields__]
    notes = (NO_JUDGMENT, *metrics.notes)
    rows: list[tuple[object, ...]] = [("note", note, None, None, *blank) for note in notes]
    for number, comparison in enumerate(metrics.comparisons, 1):
        for each in comparison.systems:
            for key, cell in each.scores.items():
                rows.append((f"comparison {number}", each.system, each.seen, key, *astuple(cell)))
    tables = {
        "tracking": metrics.tracking,
        "tracking-with-excluded": metrics.tracking_with_excluded,
    }
    for table, trackings in tables.items():
        for tracking in trackings:
            for key, cell in tracking.correlations.items():
                rows.append((table, tracking.outcome, None, key, *astuple(cell)))
    return write_csv(("table", "row", "seen", "metric", *Cell.__struct_fields__), rows)
