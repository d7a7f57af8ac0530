"""Writing an import's rows where nobody sees them, publishing them, and clearing what is left.

Imports take no lock, so a killed one holds up no other. When one is published, all that are still
being written in its project are abandoned, and those that are alive start again from the new state.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import Model, OuterRef, QuerySet, RestrictedError, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotator.accounts.models import Project
from annotator.accounts.projects import lock_project
from annotator.corpus.games import build_version, make_current
from annotator.corpus.models import Corpus, Game, GameVersion, Import, Target, WaitingVersion
from annotator.discourse.graphs import reanchor_graphs, reanchored
from annotator.discourse.models import Repeat, StoredGraph
from annotator.library.acts.applying import apply_acts
from annotator.library.models import GameActs
from annotator.progress import Progress, silent
from annotator.sdrt.graph import Graph
from annotator.site.batches import delete_in_batches, write_in_batches
from annotator.world.game import Event

State = Import.State
# Each after those that it points to.
_TABLES: tuple[type[Model], ...] = (
    Corpus,
    Target,
    Game,
    GameVersion,
    WaitingVersion,
    StoredGraph,
    Repeat,
    GameActs,
)


class OvertakenError(Exception):
    """What the import had planned no longer holds."""


def _rows_of(run: Import, table: type[Model]) -> QuerySet[Any]:
    """Hidden or not."""
    column = "game__brought_by" if table is GameVersion else "brought_by"
    return table._base_manager.filter(**{column: run})


def _has_rows(run: Import) -> bool:
    return any(_rows_of(run, table).exists() for table in _TABLES)


def _imports(state: State, project: Project | None = None) -> QuerySet[Import]:
    found = Import.objects.filter(state=state).order_by("pk")
    return found.filter(project=project) if project else found


@transaction.atomic
def begin(project: Project) -> Import:
    lock_project(project)  # so that an import which is being published sees this one, or is seen
    return Import.objects.create(project=project)


def keep_alive(run: Import) -> None:
    """In a transaction, this also keeps the import from being abandoned until that ends."""
    run.heartbeat = timezone.now()
    if not _imports(State.WRITING).filter(pk=run.pk).update(heartbeat=run.heartbeat):
        raise OvertakenError


def _write(run: Import, batch: list[Any]) -> None:
    keep_alive(run)
    for table in _TABLES:
        rows = [row for row in batch if isinstance(row, table)]
        if table is not GameVersion:
            for row in rows:
                row.brought_by = run  # type: ignore[attr-defined]
        table._base_manager.bulk_create(rows)
    if games := [row.game_id for row in batch if isinstance(row, GameVersion)]:
        only = GameVersion.objects.filter(game=OuterRef("pk")).values("pk")
        Game._base_manager.filter(pk__in=games).update(current=Subquery(only))
    for row in batch:  # the plan keeps some rows for their ids
        for wide in ("data", "blocks", "start"):
            vars(row).pop(wide, None)


def write_hidden(run: Import, rows: Iterable[Model]) -> None:
    write_in_batches(rows, partial(_write, run))


def _publish_rows(run: Import, table: type[Model], key: str, *columns: str) -> None:
    """A row whose `key` is taken holds changes to the row that has it, and is deleted later."""
    rows = _rows_of(run, table).filter(project=None)
    existing = table._base_manager.filter(project=run.project)
    change = rows.filter(**{key: OuterRef(key)})
    values: dict[str, Any] = {column: Subquery(change.values(column)) for column in columns}
    if table is Target:
        values["blocks"] = Coalesce("blocks", Subquery(change.values("blocks")))
    existing.filter(**{f"{key}__in": rows.values(key)}).update(**values)
    rows.exclude(**{f"{key}__in": existing.values(key)}).update(project=run.project)


def overtake(project: Project) -> None:
    """Make the imports that are being written start again. The caller holds the project's lock."""
    _imports(State.WRITING, project).update(state=State.ABANDONED)


def withdraw(project: Project, corpus: Corpus) -> None:
    """Hide it for good, as if an abandoned import had brought it. The caller holds the lock."""
    overtake(project)
    run = Import.objects.create(project=project, state=State.ABANDONED)
    for table in (Game, Target):
        table._base_manager.filter(corpus=corpus).update(project=None, brought_by=run)
    Corpus._base_manager.filter(pk=corpus.pk).update(project=None, brought_by=run)


def amends(run: Import) -> bool:
    """Once it is published: whether it changed corpora or games that existed."""
    return any(_rows_of(run, table).filter(project=None).exists() for table in (Corpus, Game))


def publish(run: Import) -> None:
    """In the caller's transaction, which holds the project's lock. It touches no wide row."""
    keep_alive(run)
    Import.objects.filter(pk=run.pk).update(state=State.PUBLISHED)
    overtake(run.project)
    _publish_rows(run, Corpus, "key", "architect", "builder", "language", "credit")
    _publish_rows(run, Target, "name", "split")
    _publish_rows(run, Game, "name", "own_split", "labels", "target")


class _Switch(NamedTuple):
    waiting: WaitingVersion
    version: GameVersion
    graphs: dict[str, Graph]  # re-anchored, by their data before


def _switches(run: Import, progress: Progress) -> Iterator[_Switch]:
    keys = list(run.waiting.order_by("pk").values_list("pk", flat=True))
    for done, key in enumerate(keys):
        progress("Tying graphs to their games’ new versions", done, len(keys))
        if waiting := run.waiting.select_related("game").filter(pk=key).first():
            events = msgspec.json.decode(waiting.data, type=list[Event])
            graphs = {each.data: each for each in waiting.game.graphs.only("game", "data")}
            ready = {data: reanchored(each, events) for data, each in graphs.items()}
            yield _Switch(waiting, build_version(events, waiting.source), ready)


def _switch(run: Import, batch: list[_Switch]) -> None:
    """A game changes together with all its graphs, so no anchor ever points into the wrong one."""
    lock_project(run.project)  # as those do who copy a graph or make one
    Import.objects.filter(pk=run.pk).update(heartbeat=timezone.now())
    for waiting, version, graphs in batch:
        if run.waiting.filter(pk=waiting.pk).delete()[0]:  # or another process was quicker
            waiting.game.name = waiting.name
            make_current(waiting.game, version)
            reanchor_graphs(waiting.game, graphs)


def _finish(run: Import, progress: Progress = silent) -> None:
    write_in_batches(_switches(run, progress), partial(_switch, run))
    for table in (Game, Target, Corpus):
        delete_in_batches(_rows_of(run, table).filter(project=None).only("pk"))
    apply_acts(run.project, progress)
    row = Import.objects.filter(pk=run.pk)
    if _has_rows(run):
        row.update(state=State.DONE)
    else:
        row.delete()


def finish_published(project: Project, progress: Progress = silent) -> None:
    """Any process may do it, and several at once, so a kill only delays it."""
    for run in _imports(State.PUBLISHED, project):
        _finish(run, progress)


def abandon(run: Import) -> None:
    """Unless it has been published."""
    _imports(State.WRITING).filter(pk=run.pk).update(state=State.ABANDONED)


def clear_abandoned(project: Project | None = None) -> None:
    for run in _imports(State.ABANDONED, project):
        # A study's dead rows may point to a deleted corpus until they are swept. It waits for that.
        with suppress(RestrictedError):
            for table in reversed(_TABLES):
                delete_in_batches(_rows_of(run, table).only("pk"))
            Import.objects.filter(pk=run.pk).delete()


def clear_withdrawn(project: Project) -> None:
    """With the record of the imports that brought nothing else."""
    clear_abandoned(project)
    for run in _imports(State.DONE, project):
        if not _has_rows(run):
            run.delete()


def tend_imports() -> None:
    """Clear or finish those whose process has died."""
    limit = timezone.now() - 2 * settings.SILENCE
    if (dead := _imports(State.WRITING).filter(heartbeat__lt=limit)).exists():
        dead.update(state=State.ABANDONED)
    clear_abandoned()
    for run in _imports(State.PUBLISHED).filter(heartbeat__lt=limit):
        _finish(run)
