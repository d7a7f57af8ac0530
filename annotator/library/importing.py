"""Importing corpus files: all is read, then written unseen, and published with one small write."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import Project
from annotator.accounts.projects import lock_project
from annotator.corpus.models import Demo, Import
from annotator.discourse.models import RelationSet
from annotator.errors import InputError
from annotator.formats.corpora import Casting
from annotator.formats.files import walk
from annotator.formats.format import Format
from annotator.formats.gathering import EXPECTED, gather
from annotator.formats.material import Material
from annotator.jobs.catalogue import StoppedError
from annotator.jobs.result_store import forget_results
from annotator.library import staging
from annotator.library.acts.telling import acts_report
from annotator.library.planning import Plan
from annotator.library.relation_types import add_relation_types
from annotator.library.report import ImportReport
from annotator.notes import note
from annotator.progress import Progress, silent
from annotator.sdrt.relations import RelationNames

_UNFINISHED = (
    "The import was saved before it was stopped. The games that have yet to take their new version "
    "will do so when a worker runs, or with the next import."
)


def _add_types(project: Project, plan: Plan) -> None:
    added, refused = add_relation_types(project, plan.relation_types)
    plan.report.added["relation type"] += len(added)
    notes = [f"New relation types: {', '.join(added)}."] if added else []
    if refused:
        unfit = ", ".join(refused)
        notes.append(f"Links keep these types, which do not fit the relation set: {unfit}.")
    plan.report.notes[:0] = notes


def _attempt(run: Import, material: Material, progress: Progress) -> ImportReport:
    def beating(stage: str, done: int = 0, total: int | None = None) -> None:
        progress(stage, done, total)
        if timezone.now() - run.heartbeat > settings.SILENCE / 3:
            staging.keep_alive(run)

    project = run.project
    staging.finish_published(project, beating)
    demo = Demo.objects.filter(project=project)
    had_demo = demo.exists()
    plan = Plan(project, material)
    staging.write_hidden(run, plan.rows(beating))
    with transaction.atomic():
        lock_project(project)
        if demo.exists() and not had_demo:  # its names must be checked
            raise staging.OvertakenError
        staging.publish(run)
        if staging.amends(run):
            forget_results(Project.objects.filter(pk=project.pk))
        for name, entries in plan.lexicons.items():
            project.lexicons.update_or_create(name=name, defaults={"entries": entries})
        _add_types(project, plan)
        progress("Finishing")  # the last moment at which cancelling undoes it all
    return plan.report


def _publish(project: Project, material: Material, progress: Progress) -> ImportReport:
    while True:
        run = staging.begin(project)
        try:
            with suppress(staging.OvertakenError):
                return _attempt(run, material, progress)
        finally:
            staging.abandon(run)
            staging.clear_abandoned(project)


def store_material(
    *, project: Project, material: Material, progress: Progress = silent
) -> ImportReport:
    def unstoppable(stage: str, done: int = 0, total: int | None = None) -> None:
        with suppress(StoppedError):
            progress(stage, done, total)

    report = _publish(project, material, progress)
    try:
        staging.finish_published(project, unstoppable)
    except KeyboardInterrupt:
        note(_UNFINISHED)
        raise
    report.notes[:0] = acts_report(project, material)
    return report


def read_files(
    *,
    project: Project,
    files: Sequence[tuple[Path, str]],
    strict: bool = False,
    only: Format | None = None,
    casting: Casting | None = None,
    progress: Progress = silent,
) -> Material:
    """Files, folders and archives, each given with the name that messages should use.

    A document with a fault is left out and listed. If `strict`, it stops the reading instead.
    """
    found = chain.from_iterable(walk(path, name) for path, name in files)
    walked = filter(only.may_read, found) if only else found
    names = RelationNames(relation.name for relation in RelationSet.of(project))
    empty = Material.on_disk(names, strict=strict)
    empty.casting = casting or Casting()
    material = gather(walked, partial(progress, "Reading files"), into=empty)
    if material.is_empty:
        expected = only.name if only else EXPECTED
        raise InputError(", ".join(name for _, name in files), f"nothing here is {expected}.")
    return material


def import_files(
    *,
    project: Project,
    files: Sequence[tuple[Path, str]],
    strict: bool = False,
    only: Format | None = None,
    casting: Casting | None = None,
    progress: Progress = silent,
) -> ImportReport:
    material = read_files(
        project=project, files=files, strict=strict, only=only, casting=casting, progress=progress
    )
    return store_material(project=project, material=material, progress=progress)
