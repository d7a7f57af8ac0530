"""Making a release. Its zip is stored first and its row written last, so it is whole or absent."""

import hashlib
import zipfile
from collections.abc import Iterable
from datetime import timedelta
from itertools import chain
from tempfile import TemporaryFile
from typing import IO
from uuid import uuid4

import msgspec
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import Project
from annotator.accounts.projects import lock_project
from annotator.discourse.campaigns.starts import takes_imported_labels
from annotator.formats.builder_acts import CRITERION
from annotator.formats.packing import add_entry
from annotator.formats.spool import SpooledFiles
from annotator.formats.writing import Files
from annotator.library.acts.pairing import corpora_with_acts
from annotator.progress import Progress, silent
from annotator.storage.backend import withdraw
from annotator.storage.models import StoredFile
from evaluation.releases import files
from evaluation.releases.census import Census, take_census
from evaluation.releases.changes import changes_since
from evaluation.releases.contents import Contents, read_contents
from evaluation.releases.datasheet import Datasheet
from evaluation.releases.models import FOLDER, Release, ReleaseFacts, stem_of
from evaluation.releases.plans import ReleasePlan, campaigns_of, refuse_name, with_earlier_passes

_LONGEST_WAIT = timedelta(hours=1)  # between storing a zip and writing its row


def _sha256(pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()


def _pack(written: SpooledFiles, folder: str, out: IO[bytes], progress: Progress) -> None:
    sums = "".join(f"{_sha256(written.pieces(name))}  {name}\n" for name in sorted(written))
    with zipfile.ZipFile(out, "w") as archive:
        for done, name in enumerate(written):
            progress("Packing", done, len(written))
            add_entry(archive, f"{folder}/{name}", written.pieces(name), written.size(name))
        add_entry(archive, f"{folder}/SHA256SUMS", [sums.encode()])


def _previous(project: Project, contents: Contents) -> Release | None:
    releases = project.releases.defer("datasheet", "changes").order_by("-pk")
    return next((each for each in releases if each.facts.demo == contents.demo), None)


def _facts(contents: Contents, census: Census, previous: Release | None) -> ReleaseFacts:
    return ReleaseFacts(
        campaigns=[campaign.name for campaign in contents.campaigns],
        demo=contents.demo,
        dialogues=census.total("Dialogues"),
        units=census.total("Units"),
        links=census.total("Links"),
        labels=census.total("Labels") + census.total("Spans"),
        splits={split: sizes["Dialogues"] for split, sizes in sorted(census.sizes.items())},
        previous=previous.name if previous else None,
    )


def _files(release: Release, plan: ReleasePlan, progress: Progress) -> Files:
    """It also fills in what the row repeats of them."""
    project = release.project
    contents = read_contents(campaigns_of(project, plan), progress)
    census = take_census(contents)
    passes = with_earlier_passes(contents.campaigns)
    folders = files.folders_of([each.name for each in passes], "campaign")
    told = [files.campaign_files(*each, progress) for each in zip(passes, folders, strict=True)]
    labelled = corpora_with_acts(project) & {corpus.pk for corpus in contents.sources.values()}
    copied = any(takes_imported_labels(each.scheme, each.start, each.tagger) for each in passes)
    has_acts = bool(labelled) and copied and CRITERION in census.values
    accounts = [account for account, _ in told]
    sheet = Datasheet(plan, release.created, contents, census, accounts, has_acts)
    progress("Comparing with the last release")
    changes = changes_since(_previous(project, contents), contents)
    release.datasheet = sheet.markdown
    release.changes = changes.markdown
    release.facts_data = msgspec.to_builtins(_facts(contents, census, changes.previous))
    yield "DATASHEET.md", release.datasheet.encode()
    yield "CHANGES.md", release.changes.encode()
    yield "changes.csv", changes.csv
    yield "splits.csv", files.splits_file(contents)
    yield from files.data_files(contents, release.stem)
    yield from files.format_files(project, contents, progress)
    yield files.relations_file(project)
    yield from chain.from_iterable(each for _, each in told)


@transaction.atomic
def _publish(release: Release, progress: Progress) -> Release:
    lock_project(release.project)
    if made := release.project.releases.filter(key=release.key).first():
        return made  # by another run of the same job
    refuse_name(release.project, release.name)
    release.save()
    progress("Finishing")  # the last moment at which cancelling undoes it all
    return release


def freeze(
    *, project: Project, plan: ReleasePlan, key: str, progress: Progress = silent
) -> Release:
    """With the same `key`, it gives the release that was made before."""
    if made := project.releases.filter(key=key).first():
        return made
    name = " ".join(plan.name.split())
    refuse_name(project, name)
    release = Release(project=project, name=name, stem=stem_of(name), key=key)
    release.created = timezone.now()
    release.plan_data = msgspec.to_builtins(plan)
    written = SpooledFiles(_files(release, plan, progress))
    with TemporaryFile() as packed:
        _pack(written, release.stem, packed, progress)
        release.size = packed.tell()
        packed.seek(0)
        release.sha256 = hashlib.file_digest(packed, "sha256").hexdigest()
        progress("Storing")
        release.file = default_storage.save(f"{FOLDER}{uuid4().hex}", File(packed))
    try:
        return _publish(release, progress)
    finally:
        if not project.releases.filter(file=release.file).exists():
            withdraw(release.file)


def clear_unreleased() -> None:
    """The zips of jobs that were killed just before they wrote their row."""
    stored = StoredFile.objects.filter(name__startswith=FOLDER)
    old = stored.filter(created__lt=timezone.now() - _LONGEST_WAIT)
    for name in list(old.exclude(name__in=Release.objects.values("file")).values_list("name")):
        withdraw(*name)
