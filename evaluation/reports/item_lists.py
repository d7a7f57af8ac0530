"""Choosing and ordering a study's items. Only the order is stored: each item is read afresh."""

from collections.abc import Collection
from dataclasses import dataclass, field

from django.http import QueryDict

from annotator.accounts.models import Membership, Project
from annotator.errors import UserError
from annotator.jobs.result_pages import Showing, for_page
from annotator.jobs.results import Kind
from annotator.progress import Progress
from annotator.site.forms import from_fields
from evaluation.reports.review import latest_decisions, load_inputs
from evaluation.reports.stamps import answers_stamp, is_within, study_in
from evaluation.stats.coded import Coded, Votes
from evaluation.stats.packed_votes import PackedVotes, UnpackedVotes, pack_votes
from evaluation.stats.selection import Selection, select_items
from evaluation.studies.models import Study

SMALL = 400  # judgments


def _votes(
    project: Project, progress: Progress, study: int, everyone: bool, analysis: int
) -> PackedVotes:
    progress("Reading the judgments")
    return pack_votes(Coded(load_inputs(study_in(project, study)), with_excluded=everyone))


def _stamp(project: Project, study: int, **_: object) -> object:
    return answers_stamp(study_in(project, study))


def _is_small(project: Project, study: int, **_: object) -> bool:
    return is_within(study_in(project, study), scenarios=2 * SMALL, judgments=SMALL)


VOTES = Kind("study-votes", PackedVotes, _votes, _stamp, _is_small)


@dataclass
class ItemList:
    result: Showing[PackedVotes]
    selection: Selection
    fault: str  # what is wrong with the query, if anything is
    votes: Votes | None = None  # None until a job has read a large study
    selected: list[tuple[int, float]] = field(default_factory=list)  # ids, and how disputed

    def select(self, selection: Selection) -> list[tuple[int, float]]:
        if self.votes is None or self.fault:
            return []
        ids = list(self.votes.item_number)
        return [(ids[number], dispute) for number, dispute in select_items(self.votes, selection)]


def list_items(member: Membership, study: Study, query: QueryDict) -> ItemList:
    try:
        selection, fault = from_fields(query, Selection), ""
    except UserError as error:
        selection, fault = Selection(), str(error)
    wanted = VOTES.of(
        study.project,
        f"Put the items of {study} in order",
        ["study-items", study.pk],
        study=study.pk,
        everyone=selection.everyone,
        analysis=study.analyses.count(),  # under another recoding, the labels themselves differ
    )
    found = ItemList(for_page(member, wanted), selection, fault)
    if packed := found.result.value:
        found.votes = UnpackedVotes(packed, latest_decisions(study))
    try:
        found.selected = found.select(selection)
    except UserError as error:
        return ItemList(found.result, Selection(), str(error), found.votes)
    return found


def code_items(study: Study, items: Collection[int], *, everyone: bool) -> Coded:
    """The present answers to these items, and to the others of their scenarios."""
    return Coded(load_inputs(study, around=items), with_excluded=everyone)
