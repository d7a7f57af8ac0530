from typing import Any
from uuid import uuid4

import msgspec
from django.db import transaction

from annotator.accounts.models import Membership, Project
from annotator.accounts.projects import lock_project
from annotator.errors import ConflictError
from annotator.jobs.catalogue import task
from annotator.jobs.chores import chore
from annotator.jobs.models import Job, Queue
from annotator.jobs.queueing import enqueue
from annotator.progress import Progress
from annotator.wording import counted
from evaluation.releases.freezing import clear_unreleased, freeze
from evaluation.releases.models import Release, stem_of
from evaluation.releases.plans import ReleasePlan, campaigns_of, refuse_name

chore(clear_unreleased)


def outcome(release: Release) -> str:
    return f"Froze the release “{release}”, with {counted(release.facts.dialogues, 'dialogue')}."


@task("release", Queue.SLOW)
def run_release(project: Project, progress: Progress, plan: dict[str, Any], key: str) -> str:
    given = msgspec.convert(plan, ReleasePlan)
    return outcome(freeze(project=project, plan=given, key=key, progress=progress))


@transaction.atomic
def queue_release(*, member: Membership, plan: ReleasePlan) -> Job:
    """A repeat of a request that is still being carried out gets that one's job."""
    project = member.project
    lock_project(project)
    refuse_name(project, plan.name)
    campaigns_of(project, plan)
    asked = msgspec.to_builtins(plan)
    for job in project.jobs.filter(task=run_release.name, state__in=Job.ACTIVE):
        if job.arguments["plan"] == asked:
            return job
        if stem_of(job.arguments["plan"]["name"]) == stem_of(plan.name):
            raise ConflictError("A release of this name is being made. Choose another name.")
    title = f"Freeze the release “{plan.name.strip()}”"
    arguments = {"plan": asked, "key": uuid4().hex}
    return enqueue(
        run_release, arguments, project=project, title=title, by=member.user, route=["releases"]
    )
