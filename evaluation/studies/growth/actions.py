"""What the page and the API both do with a study's pending addition."""

from annotator.accounts.models import User
from annotator.errors import ConflictError
from evaluation.studies.drafts import delete_draft
from evaluation.studies.growth.plans import pending_addition
from evaluation.studies.models import Study
from evaluation.studies.ordering import require_idle, tidy
from evaluation.studies.uploads import put_aside


def idle_addition(study: Study, pk: int | None = None) -> Study:
    """With `pk`, it must be that one. A page left open must not act on another."""
    addition = pending_addition(study)
    if addition is None or pk not in (None, addition.pk):
        raise ConflictError("That addition is not waiting. It has been added or discarded.")
    require_idle(addition)
    return addition


def discard_addition(*, addition: Study, by: User | None) -> None:
    delete_draft(study=addition)
    put_aside(addition, None)
    tidy(addition, by)
