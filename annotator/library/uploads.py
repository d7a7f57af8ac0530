"""Uploaded corpus files wait in the storage until a worker, on any host, imports them."""

import shutil
from collections.abc import Sequence

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import Project
from annotator.jobs.models import REMEMBERED, Job
from annotator.library.importing import import_files
from annotator.library.report import ImportReport
from annotator.progress import Progress
from annotator.site.leftovers import scratch_folder
from annotator.storage.backend import withdraw
from annotator.storage.models import StoredFile


def are_kept(uploads: Sequence[Sequence[str]]) -> bool:
    names = [stored for stored, _ in uploads]
    return StoredFile.objects.filter(name__in=names).count() == len(names)


def import_uploads(
    *, project: Project, uploads: Sequence[Sequence[str]], strict: bool, progress: Progress
) -> ImportReport:
    """Uploads are deleted once imported. After a failure they stay a while, for another try."""
    if not are_kept(uploads):
        return ImportReport()  # an earlier run of this job got that far
    with scratch_folder() as folder:
        files = [(folder / str(number), name) for number, (_, name) in enumerate(uploads)]
        for (stored, _), (path, _) in zip(uploads, files, strict=True):
            with default_storage.open(stored) as source, path.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        report = import_files(project=project, files=files, strict=strict, progress=progress)
    for stored, _ in uploads:
        default_storage.delete(stored)
    return report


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
