from typing import Any

from django.db.models.signals import post_delete
from django.dispatch import receiver

from annotator.accounts.audit import projects_that_knew
from annotator.accounts.identity import erased
from annotator.accounts.models import Project, User
from annotator.assignments.models import Pool
from annotator.corpus.models import Demo
from annotator.jobs.catalogue import task
from annotator.jobs.result_store import forget_results
from annotator.progress import Progress
from evaluation.reports.browsing import FOUND
from evaluation.reports.comparing import COMPARISON
from evaluation.reports.dashboard import FIGURES
from evaluation.reports.discourse import campaign_files, label_search, link_search, table_files
from evaluation.reports.games import reporting as room_reporting
from evaluation.reports.item_lists import VOTES
from evaluation.reports.metrics.stored import METRICS
from evaluation.reports.planning.stored import PLAN
from evaluation.reports.ratings import uploads
from evaluation.reports.ratings.measuring import AGREEMENT
from evaluation.reports.reporting import report_of
from evaluation.reports.stamps import study_in

# Importing them registers their kinds.
__all__ = [
    "AGREEMENT",
    "COMPARISON",
    "FIGURES",
    "FOUND",
    "METRICS",
    "PLAN",
    "VOTES",
    "campaign_files",
    "label_search",
    "link_search",
    "room_reporting",
    "table_files",
]


@task("report")
def run_report(project: Project, progress: Progress, study: int) -> str:
    """Only release 0.1.0 queued these."""
    report_of(study_in(project, study)).store_apart(progress)
    return "The report is ready."


@receiver(post_delete, sender=Demo)
@receiver(post_delete, sender=Pool)
def _forget_what_was_deleted(instance: Demo | Pool, **_: Any) -> None:
    forget_results(Project.objects.filter(pk=instance.project_id))


@receiver(post_delete, sender=Project)
def _remove_its_tables(instance: Project, **_: Any) -> None:
    uploads.remove(instance)


@receiver(erased)
def _remove_tables_that_may_name_them(user: User, **_: Any) -> None:
    for project in projects_that_knew(user):
        uploads.remove(project)
