"""A campaign's tables on the effect of pre-filling, and on each person's edits and time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from annotator.rubrics.scheme import Scheme
from evaluation.stats.campaign_agreement import F1, KAPPA, f1_cell, kappa_cells
from evaluation.stats.campaign_record import STARTS, TRAINING, CampaignRecord, Scope, Work
from evaluation.stats.campaign_submissions import Submission, Submissions
from evaluation.stats.graph_agreement import Comparison, summed, type_kappa
from evaluation.stats.graph_scores import Score
from evaluation.stats.tables import Cell, Cells, Row, Table, columns_of, keyed_table

TIME = columns_of("amount", minutes="Minutes", seconds_a_unit="Seconds a unit")
_OF_LINKS = columns_of(
    "count", links="Links", untouched="Suggestions left as they were", bulk="Accepted in bulk"
)
_OF_LABELS = columns_of(
    "count",
    labels="Labels",
    untouched_labels="Suggested labels left",
    bulk_labels="Labels accepted in bulk",
)


def time_cells(submissions: Sequence[Submission]) -> Cells:
    seconds = float(sum(each.record.seconds for each in submissions))
    units = sum(each.units for each in submissions)
    pace = Cell(seconds / units) if units else Cell(None, reason="no units")
    return [Cell(seconds / 60), pace]


def _f1_cells(scores: Sequence[tuple[Score, Score]]) -> Cells:
    """From link and typed scores, to go under `F1`."""
    return [f1_cell(summed(column)) for column in zip(*scores, strict=True)]


def _agreement(comparisons: Sequence[Comparison]) -> Cells:
    if not comparisons:
        undefined = Cell(None, reason="no dialogue was submitted twice")
        return [undefined, undefined, undefined, None, None]
    scores = [(each.link, each.typed) for each in comparisons]
    return [*_f1_cells(scores), *kappa_cells(type_kappa(comparisons))]


def _prefilling_cells(own: Sequence[Submission], comparisons: Sequence[Comparison]) -> Cells:
    against = [each.closeness for each in own if each.closeness]
    return [
        Cell(len(own)) if own else None,
        Cell(len(comparisons)),
        *_agreement(comparisons),
        *(time_cells(own) if own else (None, None)),
        *(_f1_cells(against) if against else (None, None)),
    ]


def _prefilling(submissions: Submissions) -> Table:
    parser = submissions.record.design.parser
    is_second = submissions.record.design.start == "campaign"
    origin = "the parser" if parser else "the earlier campaign" if is_second else "the import"
    definition = (
        "Agreement is pooled over every two graphs of a dialogue that started the same way. Time "
        "is active editing time up to the first submission. Closeness is F1 against the graph "
        f"from {origin}, which blank starts never saw."
    )
    heads = {"start": "Start"}
    if parser:
        definition += " Dialogues that the parser was trained on are kept apart."
        heads = {"dialogues": "Dialogues"} | heads
    closeness = {f"start_{column.key}": f"{column.label} with {origin}" for column in F1}
    sizes = columns_of("count", graphs="Graphs", pairs="Pairs")
    columns = [*sizes, *F1, *KAPPA, *TIME, *columns_of("coefficient", **closeness)]
    rows = []
    for trained_on, start in product(TRAINING, STARTS):
        comparisons = submissions.comparisons(Scope(start, trained_on))
        started_so = (each for each in submissions.all if each.start == start)
        own = [each for each in started_so if each.dialogue.trained_on == trained_on]
        if own or comparisons:
            labels = [TRAINING[trained_on], STARTS[start]] if parser else [STARTS[start]]
            rows.append(Row(labels, _prefilling_cells(own, comparisons)))
    return keyed_table("prefilling", "Effect of pre-filling", definition, heads, columns, rows)


def _annotator_cells(own: Sequence[Submission], work: Work, scheme: Scheme) -> Cells:
    of_links: Cells = [
        Cell(sum(each.origins.total() for each in own)),
        Cell(sum(each.origins["suggested"] for each in own)),
        Cell(sum(each.bulk for each in own)),
    ]
    of_labels: Cells = [
        Cell(sum(each.labels.total() for each in own)),
        Cell(sum(each.labels["suggested"] for each in own)),
        Cell(sum(each.bulk_labels for each in own)),
    ]
    return [
        Cell(len(own)),
        Cell(sum(each.record.edits for each in own)),
        *time_cells(own),
        *(of_links if scheme.asks_links else ()),
        *(of_labels if scheme.asked else ()),
        Cell(work.returned),
        Cell(work.edits),
        Cell(work.seconds / 60),
    ]


def _annotators(submissions: Submissions) -> Table:
    definition = (
        "Counted up to each graph’s first submission. The last two columns add drafts, and work "
        "after a return. An undo is an edit, and time is active editing time."
    )
    scheme = submissions.record.design.asks
    if scheme.asked:
        definition += " Giving, accepting or changing a label is an edit. A span is a label."
    columns = [
        *columns_of("count", graphs="Graphs", edits="Edits"),
        *TIME,
        *(_OF_LINKS if scheme.asks_links else ()),
        *(_OF_LABELS if scheme.asked else ()),
        *columns_of("count", returned="Returns", all_edits="All edits"),
        *columns_of("amount", all_minutes="All minutes"),
    ]
    own = defaultdict(list)
    for each in submissions.all:
        own[each.record.annotator].append(each)
    people = sorted(submissions.record.annotators.items())
    rows = [Row([name], _annotator_cells(own[name], work, scheme)) for name, work in people]
    heads = {"annotator": "Annotator"}
    return keyed_table("annotators", "Edits and time", definition, heads, columns, rows)


def _reviewers(record: CampaignRecord) -> Table:
    definition = "Settling a dispute is an edit."
    columns = [
        *columns_of("count", approved="Approvals", returned="Returns", edits="Edits"),
        *columns_of("amount", minutes="Minutes"),
    ]
    rows = []
    for name, work in sorted(record.reviewers.items()):
        figures = (work.approved, work.returned, work.edits, work.seconds / 60)
        rows.append(Row([name], [Cell(figure) for figure in figures]))
    heads = {"reviewer": "Reviewer"}
    return keyed_table("reviewers", "Reviewers", definition, heads, columns, rows)


def work_tables(submissions: Submissions) -> Iterator[Table]:
    if submissions.record.design.fills_links:
        yield _prefilling(submissions)
    yield _annotators(submissions)
    yield _reviewers(submissions.record)
