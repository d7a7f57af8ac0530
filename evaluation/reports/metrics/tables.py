"""The automatic metrics for people: as tables for the page and the terminal, and as CSV."""

from collections.abc import Iterator, Mapping, Sequence
from string import Template

from msgspec import UNSET
from msgspec.structs import astuple, replace

from annotator.formats.tables import write_csv
from annotator.wording import counted
from evaluation.protocol.setting import counted_clusters
from evaluation.reports.files.wording import WITH_EXCLUDED
from evaluation.reports.metrics.figures import UtteranceMetrics
from evaluation.stats.actions import measures
from evaluation.stats.actions.comparing import ALWAYS_ASKING, STACKING
from evaluation.stats.actions.judged import BANDS, Acceptance
from evaluation.stats.metric_tracking import UPLOADED, Tracking
from evaluation.stats.metrics import METRICS
from evaluation.stats.overlap import CONSTANT
from evaluation.stats.tables import Cell, Cells, Column, Row, Table
from evaluation.stats.utterance_scores import Comparison, Scored

NO_JUDGMENT = "These scores are computed by a program. None of them is a human judgment."

_TRACKING = (
    "Pearson's r, over n judged items, between an item's own score and the mean of its answers, "
    "after recoding. An item is one candidate in one scenario. "
    "The real player's own are left out, since they are the reference."
)
_ACCEPTANCE = (
    "The percentage of people's answers that chose this option, after recoding, as a mean over n "
    "judged items. An item is a system's candidate for one run of moves. F1 rejects it if its net "
    "actions differ from the real run's at all, so a high figure there means that F1 punishes "
    "readings which people accept. An item with no net action is no such reading, and has the "
    "last row. The real Builder's own are left out."
)
_BUILDER_BASELINES = {
    STACKING: "puts a block like the last one that was placed on top of it",
    ALWAYS_ASKING: "asks at every turn",
}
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
    if comparison.tokens is UNSET:
        return _action_tables(comparison)
    return _utterance_tables(comparison, _TOKENS[comparison.tokens])


def _action_tables(comparison: Comparison) -> Iterator[Table]:
    """Each has the one baseline that bears on it."""
    for measure in measures.MEASURES:
        baseline = ALWAYS_ASKING if measure is measures.ASKING else STACKING
        has_real = measure in (measures.IMPOSSIBLE, measures.ASKING)
        rows = []
        for each in comparison.systems:
            cells: Cells = [each.scores[key] for key in measure.columns]
            if each.kind == "system":
                rows.append(Row([_label(each)], cells))
            elif (each.kind, each.system) == ("baseline", baseline):
                rows.append(Row([f"{baseline} (baseline)"], cells))
            elif each.kind == "real" and has_real:  # but not where it is compared with itself
                rows.append(Row([each.system], [*[None] * (len(cells) - 1), cells[-1]]))
        if baseline == STACKING and not comparison.runs and not _has_moves(comparison, measure):
            continue
        definition = f"{measure.definition} The baseline {_BUILDER_BASELINES[baseline]}."
        columns = [Column(label, "percent") for label in measure.columns.values()]
        table = Table(measure.key, "results", measure.title, definition, ["System"], columns, rows)
        yield replace(table, resampled=comparison.resampled)


def _has_moves(comparison: Comparison, measure: measures.Measure) -> bool:
    systems = (each for each in comparison.systems if each.kind == "system")
    return any(each.scores[key].n for each in systems for key in measure.columns)


def _utterance_tables(comparison: Comparison, tokens: str) -> Iterator[Table]:
    has_baseline = any(each.kind == "baseline" for each in comparison.systems)
    words = {"tokens": tokens, "baseline": _BASELINE if has_baseline else ""}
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


def _metric_label(key: str, labels: Mapping[str, str]) -> str:
    return labels.get(key) or f"{key.removeprefix(UPLOADED)} (uploaded)"


def _tracking_table(trackings: Sequence[Tracking], key: str, title: str) -> Table:
    labels = {name: label + m.qualifier for m in METRICS for name, label in m.columns.items()}
    labels |= {name: label for m in measures.MEASURES for name, label in m.columns.items()}
    rows = [
        Row([_metric_label(name, labels)], [each.correlations[name] for each in trackings])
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


def _acceptance_table(found: Sequence[Acceptance], key: str, title: str) -> Table:
    rows = [Row([label], [each.shares[band] for each in found]) for band, label in BANDS.items()]
    columns = [Column(each.outcome, "percent") for each in found]
    return Table(key, "results", title, _ACCEPTANCE, ["The item's net-action F1"], columns, rows)


def acceptance_tables(metrics: UtteranceMetrics) -> Iterator[Table]:
    title = "People's answers by F1"
    for found, key, heading in (
        (metrics.acceptance, "acceptance", title),
        (metrics.acceptance_with_excluded, "acceptance-with-excluded", f"{title}, {WITH_EXCLUDED}"),
    ):
        if found:
            yield replace(_acceptance_table(found, key, heading), resampled=metrics.resampled)


def _scored(comparison: Comparison) -> str:
    kinds = ((comparison.runs, "run"), (comparison.messages, "message"))
    turns = " and ".join(counted(number, kind) for number, kind in kinds if number)
    return turns or counted(comparison.utterances, "utterance")


def heading(comparison: Comparison) -> str:
    utterances = _scored(comparison)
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
    for table, found in (
        ("acceptance", metrics.acceptance),
        ("acceptance-with-excluded", metrics.acceptance_with_excluded),
    ):
        for accepted in found:
            for key, cell in accepted.shares.items():
                rows.append((table, accepted.outcome, None, key, *astuple(cell)))
    return write_csv(("table", "row", "seen", "metric", *Cell.__struct_fields__), rows)
