from typing import Any

from django.dispatch import receiver

from annotator.accounts.audit import projects_that_knew
from annotator.accounts.identity import erased
from annotator.accounts.models import User
from annotator.jobs.chores import chore
from annotator.jobs.result_store import clear_results, forget_results
from annotator.jobs.results import clear_result_jobs

chore(clear_results)
chore(clear_result_jobs)


@receiver(erased)
def _forget_their_name(user: User, **_: Any) -> None:
    forget_results(projects_that_knew(user))
