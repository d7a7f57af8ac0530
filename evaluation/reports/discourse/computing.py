"""A campaign's report, computed once for its page, every pair, the cases and every file."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from typing import Any

import msgspec
from django.db.models import Count, Max
from msgspec import Struct
from msgspec.structs import replace

from annotator.accounts.models import Project
from annotator.discourse.models import Campaign, Handover, Revision
from annotator.jobs.catalogue import ObsoleteError
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from evaluation.reports.discourse.gold_records import gold_stamp
from evaluation.reports.discourse.labels import Labels
from evaluation.reports.discourse.records import (
    Loaded,
    StoredRecord,
    load_campaign,
    training_facts,
)
from evaluation.stats.campaign_record import Scope, Start, SubmissionFacts
from evaluation.stats.campaign_report import OF_EACH_PAIR, CampaignResults, campaign_results
from evaluation.stats.campaign_submissions import Submissions
from evaluation.stats.graph_agreement import Case
from evaluation.stats.label_counts import confusion_of, counts_of
from evaluation.stats.tables import Row, Table

LARGE = 60  # submitted graphs


class Compared(Struct, array_like=True):
    """Two submissions of a dialogue."""

    dialogue: str
    people: tuple[str, ...]
    graphs: tuple[int, ...]
    handovers: tuple[int, ...]


class CaseIndex(Struct):
    """Which pairs of graphs have cases in each cell of a confusion matrix."""

    compared: bytes
    cells: dict[str, dict[str, bytes]]  # by two labels: places in `compared`, with their counts

    @classmethod
    def of(
        cls, compared: bytes, counts: Iterable[Iterable[tuple[tuple[str, ...], int]]]
    ) -> "CaseIndex":
        """`counts` has, for each pair of graphs, some cells with a number of cases."""
        places: dict[tuple[str, ...], dict[int, int]] = defaultdict(lambda: defaultdict(int))
        for place, own in enumerate(counts):
            for cell, count in own:
                places[cell][place] += count
        cells: dict[str, dict[str, bytes]] = {}
        for (first, second), each in places.items():
            cells.setdefault(first, {})[second] = msgspec.msgpack.encode(each)
        return cls(compared, cells)

    def in_cell(self, first: str, second: str) -> list[tuple[Compared, int]]:
        """The comparisons that have cases in this cell, and how many."""
        if not (cell := self.cells.get(first, {}).get(second)):
            return []
        compared = msgspec.msgpack.decode(self.compared, type=list[Compared])
        counts = msgspec.msgpack.decode(cell, type=dict[int, int])
        return [(compared[place], count) for place, count in counts.items()]


class Computed(Struct):
    """What is binary is MessagePack, so that a page decodes only the little that it shows."""

    digest: str  # of the record
    names: dict[str, str]  # by pseudonym
    labels: dict[str, str]
    outline: CampaignResults  # its tables of `OF_EACH_PAIR` have no rows
    rows: dict[str, dict[str, memoryview]]  # of those tables, by key and pair; not even copied
    link_cases: CaseIndex
    label_cases: dict[str, CaseIndex]  # by criterion

    def results(self, pairs: Iterable[str] | None = None) -> CampaignResults:
        """With all pairs, or with those that are named and each table's first, which pools all."""
        decoder = msgspec.msgpack.Decoder(list[Row])
        wanted = None if pairs is None else set(pairs)

        def filled(table: Table) -> Table:
            parts = enumerate(self.rows[table.key].items())
            chosen = (
                rows for n, (pair, rows) in parts if wanted is None or pair in wanted or not n
            )
            return replace(table, rows=[row for rows in chosen for row in decoder.decode(rows)])

        tables = [filled(each) if each.key in self.rows else each for each in self.outline.tables]
        return replace(self.outline, tables=tables)


def labelled_cells(case: Case, labels: dict[str, str]) -> set[tuple[str, ...]]:
    """As the matrix shows them, but empty for no link."""
    return {tuple(labels.get(name, name) if name else "" for name in cell) for cell in case.cells}


def _compared(record: StoredRecord, pairs: Iterable[Sequence[SubmissionFacts]]) -> bytes:
    found = []
    for sides in pairs:
        name = record.dialogues[sides[0].dialogue].name
        people = tuple(each.annotator for each in sides)
        graphs = tuple(each.id for each in sides)
        found.append(Compared(name, people, graphs, tuple(record.handovers[pk] for pk in graphs)))
    return msgspec.msgpack.encode(found)


def _link_cases(record: StoredRecord, submissions: Submissions) -> CaseIndex:
    cells_of = cache(lambda case: labelled_cells(case, record.labels))
    compared = submissions.compared
    pairs = ([side.record for side in submissions.sides(each)] for each in compared)
    counts = (
        ((cell, count) for case, count in each.cases.items() for cell in cells_of(case))
        for each in compared
    )
    return CaseIndex.of(_compared(record, pairs), counts)


def _label_cases(record: StoredRecord, submissions: Submissions) -> dict[str, CaseIndex]:
    couples = submissions.couples
    compared = _compared(record, ([each.made[n] for n in seats] for each, seats in couples))
    found = {}
    for criterion in record.design.asks.asked:
        counts = (confusion_of(counts_of([each], criterion), criterion).items() for each in couples)
        found[criterion.name] = CaseIndex.of(compared, counts)
    return found


def _by_pair(table: Table) -> dict[str, memoryview]:
    pairs = groupby(table.rows, lambda row: row.labels[0])
    return {pair: memoryview(msgspec.msgpack.encode(list(rows))) for pair, rows in pairs}


def digest_of(record: StoredRecord) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(record)).hexdigest()


def compute(loaded: Loaded, scope: Scope, progress: Progress) -> Computed:
    record = loaded.record
    submissions = Submissions(record, scope, progress)
    progress("Making the tables")
    results = campaign_results(submissions)
    rows = {each.key: _by_pair(each) for each in results.tables if each.key in OF_EACH_PAIR}
    tables = [replace(each, rows=[]) if each.key in rows else each for each in results.tables]
    return Computed(
        digest=digest_of(record),
        names=loaded.names,
        labels=record.labels,
        outline=replace(results, tables=tables),
        rows=rows,
        link_cases=_link_cases(record, submissions),
        label_cases=_label_cases(record, submissions),
    )


def campaign_in(project: Project, pk: int) -> Campaign:
    if found := Campaign.objects.filter(project=project, pk=pk).first():
        return found
    raise ObsoleteError("The campaign has been removed.")


def stamp(project: Project, campaign: int, **_: Any) -> object:
    """Work is only added, so counts will do. A game or a corpus may be renamed."""
    found = campaign_in(project, campaign)
    work = (
        Handover.objects.filter(item__pool=found),
        Revision.objects.filter(graph__assignment__item__pool=found),
        Revision.objects.filter(graph__review__item__pool=found),
    )
    games = found.items.order_by("position").values_list("game__name", "game__target")
    corpora = list(project.corpora.order_by("pk").values_list("name", "architect", "builder"))
    counts = [rows.aggregate(Count("pk"), Max("pk")) for rows in work]
    names = found.name, found.follows and found.follows.name
    gold = gold_stamp(found), training_facts(found)
    return names, counts, list(games), dict(Labels(project)), corpora, gold


def is_small(_project: Project, campaign: int, **_: Any) -> bool:
    handovers = Handover.objects.filter(item__pool=campaign, kind=Handover.Kind.SUBMITTED)
    return not handovers[LARGE:].exists()


def _report(
    project: Project, progress: Progress, campaign: int, start: Start, trained_on: bool | None
) -> Computed:
    progress("Reading the campaign")
    loaded = load_campaign(campaign_in(project, campaign))
    return compute(loaded, Scope(start, trained_on), progress)


REPORT = Kind("campaign-report", Computed, _report, stamp, is_small)


def arguments_of(campaign: Campaign, scope: Scope) -> dict[str, Any]:
    return {"campaign": campaign.pk, **msgspec.structs.asdict(scope)}


def report_of(campaign: Campaign, scope: Scope) -> Wanted[Computed]:
    title = f"Compute the report of {campaign}"
    route = ("campaign-report", campaign.pk)
    return REPORT.of(campaign.project, title, route, **arguments_of(campaign, scope))
