"""Changing many of a draft's rows, so that nobody waits and nobody sees half of it.

A change writes hidden editions in short batches, and publishes them in one small transaction.
A draft has one change at a time. Beginning another, or any edit, stops the one that is under way,
so nothing has to find out whether its process is still alive.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from annotator.assignments.models import Pool
from annotator.errors import ConflictError
from annotator.progress import Progress, silent
from annotator.site.batches import write_in_batches
from annotator.site.guards import DATABASE_FAULTS
from evaluation.studies.models import DELETED, Edition, Study
from evaluation.studies.sweeping import lock, sweep

T = TypeVar("T")

OPENED = "This study has been opened, so its design is fixed. Make a copy to change it."
GONE = "The study has been deleted."
_OVERTAKEN = "Someone changed the draft meanwhile, so this was not done. Try again."


def _hold_draft(study: Study) -> str:
    """Returns the token of the change that is under way."""
    lock(study)
    row = Study._base_manager.filter(pk=study.pk)
    found = row.values_list("state", "published", "change").first()
    if found is None or found[1] == DELETED:
        raise ConflictError(GONE)
    if found[0] != Pool.State.DRAFT:
        raise ConflictError(OPENED)
    return found[2]


@contextmanager
def as_draft(study: Study) -> Iterator[None]:
    """A transaction in which the study is a draft, and is up to date."""
    with transaction.atomic():
        _hold_draft(study)
        study.refresh_from_db()
        yield


@contextmanager
def editing(study: Study) -> Iterator[None]:
    """The same, for a small edit. A change that is under way may rest on what it edits."""
    with as_draft(study):
        study.change = ""
        study.save(update_fields=["change"])
        yield


@dataclass
class Change:
    study: Study
    key: str  # stands for what was asked, which may take several attempts
    token: str  # stands for this attempt
    progress: Progress = silent
    _editions: dict[str, Edition] = field(default_factory=dict)

    @classmethod
    def begin(cls, study: Study, key: str = "") -> "Change":
        with as_draft(study):
            study.change = uuid4().hex
            study.save(update_fields=["change"])
        return cls(study, key or study.change, study.change)

    def _hold(self) -> None:
        if _hold_draft(self.study) != self.token:
            raise ConflictError(_OVERTAKEN)

    @transaction.atomic
    def new_edition(self, system: str, size: int = 0) -> Edition:
        """It takes the place of the system's present one when the change is published."""
        self._hold()
        self.study.change_began = timezone.now()  # from now on, it could leave something behind
        self.study.save(update_fields=["change_began"])
        edition = self.study.editions.create(system=system, size=size, change=self.token)
        self._editions[system] = edition
        return edition

    def write(
        self, stage: str, rows: Iterable[T], total: int, write: Callable[[list[T]], object]
    ) -> None:
        def reported() -> Iterator[T]:
            for done, row in enumerate(rows):
                if done % 100 == 0:
                    self.progress(stage, done, total)
                yield row

        def guarded(batch: list[T]) -> None:
            self._hold()
            write(batch)

        write_in_batches(reported(), guarded)

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """The one transaction that anybody sees. It saves what is set on the study within it."""
        study = self.study
        with transaction.atomic():
            self._hold()
            study.editions.filter(system__in=list(self._editions)).retire(unless=self.token)
            study.editions.filter(change=self.token).update(live=True)
            yield
            study.published = self.key
            study.save()

    def end(self) -> None:
        """What it has not published by now is left for `sweep`."""
        Study._base_manager.filter(pk=self.study.pk, change=self.token).update(change="")
        self.study.change = ""


@contextmanager
def changing(study: Study, progress: Progress = silent) -> Iterator[Change]:
    """A whole change, in this process."""
    change = Change.begin(study)
    change.progress = progress
    sweep(study, change.token)
    try:
        yield change
    except DATABASE_FAULTS:
        raise  # the next change, or a worker's chores, will sweep
    except Exception:
        change.end()
        sweep(study)
        raise
    change.end()
    sweep(study)
