"""Deleting, in short batches, the rows of a study that nobody sees any more."""

from datetime import timedelta
from typing import Any

from django.db.models import Exists, F, Model, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.assignments.models import Item, Pool
from annotator.jobs.models import REMEMBERED
from annotator.site.batches import write_in_batches
from evaluation.studies.models import DELETED, Candidate, Edition, Exchange, Scenario, Shown, Study

LONGEST_CHANGE = timedelta(days=1)  # one that is older has lost its process


def lock(study: Study) -> None:
    """As `lock_pool`, but the study may be hidden, or gone."""
    list(Pool._base_manager.select_for_update().filter(pk=study.pk).values_list("pk"))


def _keys(rows: QuerySet[Any]) -> list[int]:
    return list(rows.order_by("pk").values_list("pk", flat=True))


def _delete(study: Study, model: type[Model], keys: list[int]) -> None:
    def delete(batch: list[int]) -> None:
        lock(study)  # two sweeps at once must not deadlock
        model._base_manager.filter(pk__in=batch).delete()

    write_in_batches(keys, delete)


def _dead_editions() -> QuerySet[Edition]:
    return Edition.objects.filter(live=False).exclude(change=F("study__change"))


def _shown(study: Study) -> QuerySet[Shown]:
    return Shown.objects.filter(scenario__study=study)


def in_sample(study: Study) -> Exists:
    """Picks the outputs for its scenarios. Unless a screen shows every system, some go unshown."""
    items = Item.objects.filter(game=OuterRef("game"), scenario__utterance=OuterRef("utterance"))
    # No index covers a sum, so a database starts from the game's few items, not the study's many.
    return Exists(items.alias(owner=F("pool") + 0).filter(owner=study.pk))


def sweep(study: Study, token: str = "") -> None:
    """It is safe at any time. `token` is that of a change which has yet to write anything."""
    row = Study._base_manager.filter(pk=study.pk)
    began = row.filter(change="").values_list("change_began", flat=True).first()
    unopened = row.filter(state=Pool.State.DRAFT, change__in=["", token])
    texts = _keys(_shown(study)) if unopened.exists() else []
    if unopened.exists():  # asked again, since an opening may have begun and written some
        _delete(study, Shown, texts)
    for edition in _keys(_dead_editions().filter(study=study)):
        _delete(study, Candidate, _keys(Candidate._base_manager.filter(edition=edition)))
        _delete(study, Item, _keys(Scenario._base_manager.filter(edition=edition)))
        _delete(study, Edition, [edition])
    if row.exclude(state=Pool.State.DRAFT).exists():
        for edition in _keys(study.editions.exclude(system="")):
            unshown = Candidate._base_manager.filter(edition=edition, shown=None)
            _delete(study, Candidate, _keys(unshown.filter(~in_sample(study))))
    if row.filter(published=DELETED).exists():
        _delete(study, Exchange, _keys(study.exchanges.all()))
        _delete(study, Study, [study.pk])
    elif began:
        row.filter(change_began=began).update(change_began=None)


def needs_sweeping(study: Study) -> bool:
    draft = Study._base_manager.filter(pk=study.pk, state=Pool.State.DRAFT)
    return (
        _dead_editions().filter(study=study).exists()
        or draft.filter(published=DELETED).exists()
        or (draft.filter(change="").exists() and _shown(study).exists())
    )


def discard(study: Study) -> None:
    """Hide a draft for good. The caller holds its lock, and sweeps afterwards."""
    study.hidden = True
    study.published = DELETED
    study.change = ""
    study.save(update_fields=["hidden", "published", "change"])
    study.editions.retire()


def _sweep_after_killed_changes() -> None:
    """Nobody may ever try such a change again, and it may have died before or after publishing."""
    overdue = Study._base_manager.filter(change_began__lt=timezone.now() - LONGEST_CHANGE)
    for study in overdue:
        overdue.filter(pk=study.pk, change=study.change).update(change="")
        sweep(study)


def sweep_all() -> None:
    """Also discard the studies that were never finished, once their jobs cannot be tried again."""
    old = Q(hidden=True, created__lt=timezone.now() - REMEMBERED)
    for study in Study._base_manager.filter(old):
        write_in_batches([study], lambda batch: discard(batch[0]))
    _sweep_after_killed_changes()
    left = Q(published=DELETED) | Q(pk__in=_dead_editions().values("study"))
    for study in Study._base_manager.filter(left):
        sweep(study)
