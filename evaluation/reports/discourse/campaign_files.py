"""A campaign's files, and its report as the API gives it."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from django.core.exceptions import PermissionDenied

from annotator.accounts.models import Membership, Project
from annotator.discourse.models import Campaign, Handover
from annotator.discourse.permissions import withheld_graphs
from annotator.errors import UserError
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress, silent
from evaluation.reports.discourse import computing
from evaluation.reports.discourse.computing import arguments_of, campaign_in, report_of
from evaluation.reports.discourse.keyed import keyed_campaign
from evaluation.reports.discourse.records import load_campaign
from evaluation.reports.files.catalogue import BUNDLE, CampaignSource
from evaluation.reports.files.publication import make_file
from evaluation.stats.campaign_record import Scope, Start, model_words

_WITHHELD = (
    "The bundle holds other people's graphs of dialogues that you have yet to submit. "
    "Submit yours first, or ask another reviewer."
)


def campaign_source(
    campaign: Campaign, scope: Scope, *, names: bool, progress: Progress = silent
) -> CampaignSource:
    """Up to date. Its figures are the stored ones if those come from the very same record."""
    wanted = report_of(campaign, scope)
    stored = None if wanted.is_small else wanted.fresh() or wanted.store(progress)
    computed = wanted.read(stored) if stored else None
    loaded = load_campaign(campaign)
    if computed is None or computed.digest != computing.digest_of(loaded.record):
        computed = computing.compute(loaded, scope, progress)
    return CampaignSource(loaded.record, computed.results(), loaded.names if names else None)


def _file(
    project: Project,
    progress: Progress,
    *,
    campaign: int,
    start: Start,
    trained_on: bool | None,
    file: str,
    names: bool,
    reader: int | None,
) -> Iterator[bytes]:
    found = campaign_in(project, campaign)
    source = campaign_source(found, Scope(start, trained_on), names=names, progress=progress)
    # Someone may have submitted since the reader asked.
    if reader and {each.id for each in source.record.submissions} & withheld_graphs(reader):
        raise UserError(_WITHHELD)
    progress("Making the file")
    yield make_file(source, file)


def _keyed(
    project: Project, progress: Progress, campaign: int, start: Start, trained_on: bool | None
) -> Iterator[bytes]:
    found = campaign_in(project, campaign)
    source = campaign_source(found, Scope(start, trained_on), names=True, progress=progress)
    yield msgspec.json.encode(keyed_campaign(source.report))


FILE = Kind("campaign-file", bytes, _file, computing.stamp, computing.is_small)
KEYED = Kind("campaign-json", bytes, _keyed, computing.stamp, computing.is_small)


class Download(NamedTuple):
    wanted: Wanted[bytes]
    name: str
    extension: str


def campaign_file(
    member: Membership, campaign: Campaign, scope: Scope, file: str, *, names: bool
) -> Download:
    withheld = withheld_graphs(member.user_id) if file == BUNDLE else set()
    handed_over = Handover.objects.filter(item__pool=campaign).values_list("graph", flat=True)
    if withheld and not withheld.isdisjoint(handed_over):
        raise PermissionDenied(_WITHHELD)
    wanted = FILE.of(
        campaign.project,
        f"Make {file} of {campaign}",
        ["campaign-report", campaign.pk],
        **arguments_of(campaign, scope),
        file=file,
        names=names,
        reader=member.user_id if withheld else None,
    )
    stem, _, extension = file.rpartition(".")
    name = f"{scope.title(campaign.name, model_words(campaign.parser, campaign.tagger))} {stem}"
    return Download(wanted, f"demo {name}" if campaign.demo_id else name, extension)


def keyed_report(campaign: Campaign, scope: Scope) -> bytes:
    title = f"Compute the report of {campaign}"
    return KEYED.of(campaign.project, title, **arguments_of(campaign, scope)).value()
