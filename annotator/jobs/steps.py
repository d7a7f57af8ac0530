"""What the home page tells a manager about jobs."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.text import Truncator

from annotator.accounts.access import url
from annotator.accounts.models import Membership
from annotator.accounts.next_steps import Step, Urgency, source
from annotator.jobs.models import REMEMBERED, Job, Worker
from annotator.wording import counted

_MOST_FAILED = 3
_NO_WORKER = "No worker is running. Start one with “blocktalk worker”."


@source
def jobs(member: Membership) -> Iterator[Step]:
    """A failure is no longer shown once it is dismissed, or the same job has been started again."""
    if not member.manages:
        return
    started = member.project.jobs.filter(parent=None)
    address = url("jobs", member.project)
    repeated = Exists(started.filter(title=OuterRef("title"), pk__gt=OuterRef("pk")))
    recent = started.filter(finished__gt=timezone.now() - REMEMBERED)
    failed = recent.filter(~repeated, state=Job.State.FAILED, dismissed=False)
    for job in failed.order_by("-pk")[:_MOST_FAILED]:
        yield Step(
            title=job.title,
            badge="failed",
            note=Truncator(job.message).chars(200),
            action="See the job",
            url=address,
            dismiss_url=url("dismiss-job", member.project, job.pk),
            urgency=Urgency.TROUBLE,
        )
    active = started.filter(state__in=Job.ACTIVE).count()
    has_worker = Worker.objects.alive().exists()
    if active:
        yield Step(
            title=f"{counted(active, 'job')} {'under way' if has_worker else 'waiting'}",
            note="You can go on meanwhile." if has_worker else _NO_WORKER,
            action="See the jobs",
            url=address,
            urgency=Urgency.NONE if has_worker else Urgency.TROUBLE,
        )
