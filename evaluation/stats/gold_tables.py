"""A campaign's tables on each annotator against gold, and on the guidelines' versions."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import ceil

from evaluation.stats.campaign_agreement import F1, f1_cell, f1_with_interval
from evaluation.stats.campaign_submissions import Submissions
from evaluation.stats.gold_record import GoldRecord
from evaluation.stats.gold_scores import Basis, Marked, Marks
from evaluation.stats.graph_agreement import Cases, f1_by_type, link_f1, pooled, summed, typed_f1
from evaluation.stats.graph_scores import Score
from evaluation.stats.graph_tables import BANDS, band
from evaluation.stats.label_answers import titles_of
from evaluation.stats.tables import (
    Cell,
    Cells,
    Column,
    Row,
    Table,
    columns_of,
    keyed_table,
    value_cell,
)

MOST_STRETCHES = 10
_BASIS = {"annotator": "Annotator", "gold": "Gold", "independent": "Independent"}
_FIGURES = [
    *columns_of("count", in_gold="In gold", given="Given", right="Right"),
    *columns_of("coefficient", precision="Precision", recall="Recall", f1="F1"),
]
_DIALOGUES = columns_of("count", dialogues="Dialogues")


def _figures(score: Score) -> Cells:
    return [
        *map(Cell, (score.gold, score.predicted, score.correct)),
        value_cell(score.precision, "none given"),
        value_cell(score.recall, "none in gold"),
        Cell(score.f1),
    ]


def _scores(marked: Sequence[Marked]) -> Iterator[list[tuple[Score, str]]]:
    """Of links, typed links and labels, each with its cluster."""
    for kind in range(3):
        yield [(score, each.cluster) for each in marked if (score := each.scores[kind])]


def _overall(marks: Marks, seed: int) -> Table:
    definition = (
        "Each graph as it was first submitted, against a gold graph of the same text, pooled over "
        "dialogues. Units are matched by their spans. Only what the campaign asks is scored, "
        "without free text. A row that is not independent flatters the annotator: the gold was "
        "approved from their own work, or they had met the dialogue before, or they started from "
        "the gold, or the model that pre-filled their graph had been trained on the dialogue."
    )

    def cell(scores: list[tuple[Score, str]]) -> Cell | None:
        if not scores:
            return None
        return f1_with_interval([each for each, _ in scores], [each for _, each in scores], seed)

    columns = [
        *_DIALOGUES,
        Column("Link F1", "coefficient", key="link_f1", bounds="link"),
        Column("Typed F1", "coefficient", key="typed_f1", bounds="typed"),
        Column("Label F1", "coefficient", key="label_f1", bounds="label"),
    ]
    rows = [
        Row(basis.labels, [Cell(len(marked)), *map(cell, _scores(marked))])
        for basis, marked in marks.items()
    ]
    return keyed_table("gold-scores", "Against gold", definition, _BASIS, columns, rows)


def _by_type(links: dict[Basis, Cases], label: Callable[[str], str]) -> Table:
    definition = "The typed links that the gold has, that the annotator gave, and that both have."
    rows = [
        Row([*basis.labels, label(name)], _figures(score))
        for basis, cases in links.items()
        for name, score in f1_by_type(cases).items()
    ]
    heads = _BASIS | {"type": "Type"}
    return keyed_table("gold-by-type", "Against gold, by type", definition, heads, _FIGURES, rows)


def _by_distance(links: dict[Basis, Cases]) -> Table:
    definition = "Typed links, by their distance in units, in either direction."
    rows = []
    for basis, cases in links.items():
        bands: dict[str, Cases] = defaultdict(dict)
        for case, count in cases.items():
            bands[band(case.distance)][case] = count
        for name in filter(bands.get, BANDS):
            cells = [*_figures(typed_f1(bands[name])), f1_cell(link_f1(bands[name]))]
            rows.append(Row([*basis.labels, name], cells))
    title = "Against gold, by distance"
    heads = _BASIS | {"distance": "Distance"}
    return keyed_table("gold-by-distance", title, definition, heads, [*_FIGURES, F1[0]], rows)


def _by_label(marks: Marks, titles: Mapping[str, str]) -> Table:
    definition = (
        "Each unit that the gold labels is compared with the annotator’s unit that holds its "
        "beginning. A span is right if its words, its label and its blocks are."
    )
    rows = []
    for basis, marked in marks.items():
        scores = defaultdict(list)
        for each in marked:
            for key, score in each.labels.items():
                scores[key].append(score)
        for name, label in sorted(scores):
            cells = _figures(summed(scores[name, label]))
            rows.append(Row([*basis.labels, titles.get(name, name), label], cells))
    heads = _BASIS | {"criterion": "Criterion", "label": "Label"}
    return keyed_table("gold-by-label", "Against gold, by label", definition, heads, _FIGURES, rows)


def _over_time(marks: Marks) -> Table:
    definition = (
        f"Each annotator’s scored graphs in the order of submission, in at most {MOST_STRETCHES} "
        "stretches. Dialogues differ in difficulty, so short stretches vary much. Days are in UTC."
    )
    rows = []
    for basis, marked in marks.items():
        size = ceil(len(marked) / MOST_STRETCHES)
        for start in range(0, len(marked), size):
            part = marked[start : start + size]
            span = f"{start + 1} to {start + len(part)}" if len(part) > 1 else str(start + 1)
            days = " to ".join(dict.fromkeys([part[0].attempt.day, part[-1].attempt.day]))
            totals = (summed(each for each, _ in own) if own else None for own in _scores(part))
            cells = [f1_cell(total) if total else None for total in totals]
            rows.append(Row([*basis.labels, span, days], [Cell(len(part)), *cells]))
    heads = _BASIS | {"graphs": "Graphs", "days": "Submitted"}
    columns = [*_DIALOGUES, *F1, *columns_of("coefficient", label_f1="Label F1")]
    return keyed_table(
        "gold-over-time", "Against gold, over time", definition, heads, columns, rows
    )


def _versions(gold: GoldRecord) -> Table:
    definition = "The version of the guidelines that was in force at each submission, in UTC."
    rows = [
        Row(
            [each.annotator, each.dialogue, each.purpose, each.time],
            [value_cell(each.guidelines, "there were none yet")],
        )
        for each in gold.submitted
    ]
    heads = {"annotator": "Annotator", "dialogue": "Dialogue", "purpose": "Purpose", "time": "Time"}
    columns = columns_of("count", version="Version")
    return keyed_table("guidelines", "Versions of the guidelines", definition, heads, columns, rows)


def gold_tables(submissions: Submissions) -> Iterator[Table]:
    """A table that would be empty is left out. A record of release 0.1.0 has none."""
    record = submissions.record
    if record.gold is None:
        return
    marks = submissions.marks
    links = {basis: pooled(each.links for each in marked) for basis, marked in marks.items()}
    tables = (
        _overall(marks, record.design.seed),
        _over_time(marks),
        _by_type(links, record.label),
        _by_distance(links),
        _by_label(marks, titles_of(record.design.asks.asked)),
        _versions(record.gold),
    )
    yield from (table.without_empty_columns() for table in tables if table.rows)
