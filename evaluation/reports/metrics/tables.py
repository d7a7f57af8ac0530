"""The automatic metrics laid out for people: as tables for the page and the terminal, and as CSV."""

from collections.abc import Iterator, Sequence

from msgspec.structs import astuple

from annotator.formats.tables import write_csv
from evaluation.reports.files.wording import WITH_EXCLUDED
from evaluation.reports.metrics.scoring import UtteranceMetrics
from evaluation.stats.metric_tracking import Tracking
from evaluation.stats.overlap import CONSTANT, ORDERS
from evaluation.stats.study_report import counted
from evaluation.stats.tables import Cell, Column, Row, Table
from evaluation.stats.utterance_scores import Comparison, Scored

NO_JUDGMENT = "These scores are computed by a program. None of them is a human judgment."

_CATEGORIES = {"all": "All keywords", "colours": "Colours", "spatial": "Spatial", "dialogue": "Dialogue"}
_BLEU = {f"bleu_{n}": f"BLEU-{n}" for n in range(1, ORDERS + 1)}
_PRECISION, _RECALL = ({f"{key}_{side}": name for key, name in _CATEGORIES.items()} for side in ("precision", "recall"))
_CHECKS = {"colour_true": "Colour is due", "referent_true": "Block exists", "done_true": "“Done” is true"}
_DIVERSITY = {
    "distinct_utterances": "Distinct utterances",
    "distinct_1": "Distinct tokens",
    "distinct_2": "Distinct bigrams",
    "length": "Mean length",
}
_NAMES = {
    **_BLEU,
    **{key: f"{name}, precision" for key, name in _PRECISION.items()},
    **{key: f"{name}, recall" for key, name in _RECALL.items()},
    **_CHECKS,
    "length": "Length",
}
# Each table's title, columns and definition. The real utterances are the reference of the first three.
_AGAINST_REAL = {
    "bleu": (
        "BLEU",
        _BLEU,
        "Corpus BLEU against the n real utterances, by sacrebleu, on lower-cased Treebank-style tokens. "
        f"The constant sentence is “{CONSTANT}”: a system that does not beat it has shown little.",
    ),
    "precision": (
        "Keyword precision",
        _PRECISION,
        "The percentage of a system's n keywords that the real utterance has too, itself or as a synonym. "
        "Each token matches once.",
    ),
    "recall": ("Keyword recall", _RECALL, "The percentage of the real utterances' n keywords that a system matches."),
}
_OF_ANY_TEXT = {
    "world": (
        "Checks against the world",
        _CHECKS,
        "The percentage that pass, of the n utterances that plainly make such a claim: a colour to place or remove "
        "remains to be placed or removed; a block referred to by its colour is built; the structure is done when it "
        "is called done. Fixed rules read the words, and check no position or number.",
    ),
    "diversity": (
        "Diversity",
        _DIVERSITY,
        "Distinct ones as a percentage of all n. It falls as n grows, so it has no interval. Length is in tokens.",
    ),
}
_TRACKING = (
    "Pearson's r, over n judged items, between an item's own score and the mean of its answers, after recoding. "
    "An item is one candidate in one scenario. The real utterances are left out, since they are the reference."
)


def _label(scored: Scored) -> str:
    return f"{scored.system} (trained on {counted(scored.seen, 'game')} of these)" if scored.seen else scored.system


def comparison_tables(comparison: Comparison) -> Iterator[Table]:
    for key, (title, metrics, definition) in (_AGAINST_REAL | _OF_ANY_TEXT).items():
        systems = [each for each in comparison.systems if each.kind != "real" or key in _OF_ANY_TEXT]
        if metrics.keys() <= systems[0].scores.keys():
            rows = [Row([_label(each)], [each.scores[metric] for metric in metrics]) for each in systems]
            columns = [Column(label, "percent") for label in metrics.values()]
            yield Table(key, "results", title, definition, ["System"], columns, rows)


def _tracking_table(trackings: Sequence[Tracking], key: str, title: str) -> Table:
    metrics = [metric for metric in _NAMES if metric in trackings[0].correlations]
    rows = [Row([_NAMES[metric]], [each.correlations[metric] for each in trackings]) for metric in metrics]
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
