"""Uploaded corpus files wait in the storage until a worker, on any host, imports them."""

import shutil
from collections.abc import Sequence
from uuid import uuid4

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import Project
from annotator.errors import UserError
from annotator.formats.corpora import Casting
from annotator.formats.material import Material
from annotator.jobs.models import REMEMBERED, Job
from annotator.library.importing import read_files
from annotator.progress import Progress, silent
from annotator.site.leftovers import scratch_folder
from annotator.storage.backend import withdraw
from annotator.storage.models import StoredFile


def are_kept(uploads: Sequence[Sequence[str]]) -> bool:
    names = [stored for stored, _ in uploads]
    return StoredFile.objects.filter(name__in=names).count() == len(names)


def save_uploads(files: Sequence["UploadedFile[bytes]"]) -> list[list[str]]:
    """Each file's name in the storage, and as it was sent."""
    if not files:
        raise UserError("Choose at least one file.")
    return [
        [default_storage.save(f"uploads/{uuid4().hex}", file), file.name or "upload"]
        for file in files
    ]


def read_uploads(
    *,
    project: Project,
    uploads: Sequence[Sequence[str]],
    strict: bool,
    casting: Casting | None = None,
    progress: Progress = silent,
) -> Material:
    with scratch_folder() as folder:
        files = [(folder / str(number), name) for number, (_, name) in enumerate(uploads)]
        for (stored, _), (path, _) in zip(uploads, files, strict=True):
            with default_storage.open(stored) as source, path.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        return read_files(
            project=project, files=files, strict=strict, casting=casting, progress=progress
        )


def clear_uploads() -> None:
    """Withdraw old ones that no import needs, such as a study's outputs that nobody confirmed."""
    limit = timezone.now() - REMEMBERED
    old = StoredFile.objects.filter(name__startswith="uploads/", created__lt=limit)
    if not old.exists():
        return
    with transaction.atomic():
        unfinished = Job.objects.filter(task="import").exclude(state=Job.State.DONE)
        jobs = unfinished.select_for_update(no_key=True)  # so that none is tried again meanwhile
        waiting = [job for job in jobs if job.finished is None or job.finished > limit]
        needed = {stored for job in waiting for stored, _ in job.arguments["uploads"]}
        for stored in set(old.values_list("name", flat=True)) - needed:
            withdraw(stored)
