"""A campaign's whole report, from its record alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from evaluation.stats.campaign_agreement import agreement_tables
from evaluation.stats.campaign_record import AND, Design, Scope
from evaluation.stats.campaign_submissions import Submissions, count_dialogues
from evaluation.stats.campaign_work import work_tables
from evaluation.stats.gold_tables import gold_tables
from evaluation.stats.label_agreement import label_agreement_tables
from evaluation.stats.label_notes import focus_notes, label_notes
from evaluation.stats.label_prefilling import label_use_tables
from evaluation.stats.label_spans import span_agreement_tables
from evaluation.stats.resampling import FEW_CLUSTERS
from evaluation.stats.study_report import DEMO
from evaluation.stats.tables import Row, Table

# Each makes some of the report's tables. The page, the API and every export follow.
STATISTICS: list[Callable[[Submissions], Iterable[Table]]] = [
    agreement_tables,
    label_agreement_tables,
    span_agreement_tables,
    label_use_tables,
    work_tables,
    gold_tables,
]
# Tables with rows for each pair of annotators, of which the page shows one pair's at a time.
OF_EACH_PAIR = ("by-type", "by-distance", "confusion", "label-pairs-by-label", "label-confusion")
_PEOPLE = ("pair", "annotator", "reviewer")  # the keys of the heads under which people appear


class CampaignFacts(Struct, frozen=True):
    submitted: int
    assigned: int
    annotators: int  # who have submitted a graph
    blank: int  # submitted graphs that started with nothing pre-filled


class CampaignResults(Struct, frozen=True):
    design: Design
    demo: bool
    scope: Scope
    facts: CampaignFacts
    notes: list[str]  # what a reader must know before quoting a figure
    tables: list[Table]


def _notes(submissions: Submissions, scope: Scope, tables: list[Table]) -> Iterator[str]:
    compared = submissions.compared
    design = submissions.record.design
    if submissions.record.demo:
        yield DEMO
    if words := scope.words_for(design.model):
        yield f"The tables on agreement cover only some pairs of graphs: {'; '.join(words)}."
    yield from focus_notes(submissions.record)
    if design.fills_links and any(submissions.start_of(each) == "prefilled" for each in compared):
        yield (
            "These figures include people who started from the same links, which raises agreement."
        )
    if trained := [each for each in compared if submissions.is_trained_on(each)]:
        yield f"The parser was trained on {count_dialogues(trained):,} of these dialogues."
    yield from label_notes(submissions)
    cells = (cell for table in tables for row in table.rows for cell in row.cells if cell)
    if any(1 < (cell.clusters or 0) < FEW_CLUSTERS for cell in cells):
        yield f"Intervals that rest on fewer than {FEW_CLUSTERS} clusters are rough."


def campaign_results(submissions: Submissions) -> CampaignResults:
    record = submissions.record
    scope = submissions.scope
    tables = [table for make in STATISTICS for table in make(submissions)]
    if not record.has_targets:
        tables = [table.resampling("dialogues") for table in tables]
    facts = CampaignFacts(
        submitted=len(record.submissions),
        assigned=record.design.dialogues * record.design.overlap,
        annotators=len({each.annotator for each in record.submissions}),
        blank=sum(each.blank for each in record.submissions),
    )
    notes = list(_notes(submissions, scope, tables))
    return CampaignResults(record.design, record.demo, scope, facts, notes, tables)


def with_names(results: CampaignResults, names: Mapping[str, str]) -> CampaignResults:
    """The same figures, with people's names in place of their pseudonyms."""

    @cache
    def named(people: str) -> str:
        return AND.join(names.get(each, each) for each in people.split(AND))

    def named_row(row: Row) -> Row:
        return replace(row, labels=[named(row.labels[0]), *row.labels[1:]])

    def named_table(table: Table) -> Table:
        if table.head_keys and table.head_keys[0] in _PEOPLE:
            return replace(table, rows=[named_row(row) for row in table.rows])
        return table

    return replace(results, tables=list(map(named_table, results.tables))) if names else results
