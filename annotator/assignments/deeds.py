"""What the audit log says about every kind of pool."""

from annotator.accounts.deeds import Deed, names, quoted, words
from annotator.accounts.models import Project
from annotator.assignments.models import Pool

STATE_VERBS = {"open": "Opened", "paused": "Paused", "closed": "Closed"}


def name_pool(project: Project, pk: int) -> str | None:
    pool = Pool._base_manager.filter(project=project, pk=pk).first()
    return f"the {pool.kind} {quoted(pool)}" if pool else None


def _state(deed: Deed) -> str:
    return f"{STATE_VERBS[deed.field('state')]} {deed.thing}"


names("pools", name_pool)
words({"pool-state": _state})
