"""Runs inside an installation: prints the milliseconds that computing a campaign's report takes."""

from functools import partial

from annotator.discourse.models import Campaign
from annotator.jobs.apart import apart
from annotator.progress import Progress
from benchmarks.speed.api_times import milliseconds
from evaluation.reports.discourse.computing import report_of
from evaluation.stats.campaign_record import Scope


def _time(campaign: int, _: Progress) -> float:
    return milliseconds(report_of(Campaign.objects.get(pk=campaign), Scope()).compute)


def time_report(campaign: int) -> None:
    """In a process like a job's, but without its start."""
    print(apart(partial(_time, campaign)))
