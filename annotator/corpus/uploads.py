"""Uploaded corpus files wait in the storage until a worker, on any host, imports them."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from annotator.accounts.models import Membership, Project
from annotator.corpus.importing import ImportReport, import_files
from annotator.errors import UserError
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue
from annotator.progress import Progress


def queue_upload(*, member: Membership, files: Sequence["UploadedFile[bytes]"]) -> Job:
    if not files:
        raise UserError("Choose at least one file.")
    uploads = [(default_storage.save(f"uploads/{uuid4().hex}", file), file.name or "upload") for file in files]
    names = ", ".join(name for _, name in uploads[:3]) + (f" and {len(files) - 3} more" if len(files) > 3 else "")
    arguments = {"uploads": uploads}
    return enqueue(
        "import", arguments, project=member.project, title=f"Import {names}", by=member.user, route=["games"]
    )


def import_uploads(*, project: Project, uploads: Sequence[Sequence[str]], progress: Progress) -> ImportReport:
    """The uploads are deleted once they are imported. After a failure they stay, for another try."""
    if not all(default_storage.exists(stored) for stored, _ in uploads):
        return ImportReport()  # an earlier run of this job got that far
    with TemporaryDirectory() as folder:
        files = [(Path(folder, str(number)), name) for number, (_, name) in enumerate(uploads)]
        for (stored, _), (path, _) in zip(uploads, files, strict=True):
            with default_storage.open(stored) as source, path.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        report = import_files(project=project, files=files, progress=progress)
    for stored, _ in uploads:
        default_storage.delete(stored)
    return report
