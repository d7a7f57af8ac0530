from collections.abc import Sequence
from uuid import uuid4

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from annotator.accounts.models import Membership, Project
from annotator.errors import UserError
from annotator.jobs.catalogue import task
from annotator.jobs.chores import chore
from annotator.jobs.models import Job, Queue
from annotator.jobs.queueing import enqueue
from annotator.library.fetching import fetch_corpus
from annotator.library.uploads import are_kept, clear_uploads, import_uploads
from annotator.progress import Progress

chore(clear_uploads)


def _cleared(project: Project, uploads: list[list[str]]) -> str:
    return "" if are_kept(uploads) else "Its files are no longer kept. To try again, upload them again."


@task("import", obstacle=_cleared)
def run_import(project: Project, progress: Progress, uploads: list[list[str]]) -> str:
    return str(import_uploads(project=project, uploads=uploads, progress=progress))


def queue_upload(*, member: Membership, files: Sequence["UploadedFile[bytes]"]) -> Job:
    if not files:
        raise UserError("Choose at least one file.")
    uploads = [(default_storage.save(f"uploads/{uuid4().hex}", file), file.name or "upload") for file in files]
    names = ", ".join(name for _, name in uploads[:3]) + (f" and {len(files) - 3} more" if len(files) > 3 else "")
    arguments = {"uploads": uploads}
    return enqueue(
        run_import, arguments, project=member.project, title=f"Import {names}", by=member.user, route=["games"]
    )


@task("fetch", Queue.SLOW)
def run_fetch(project: Project, progress: Progress) -> str:
    return str(fetch_corpus(project=project, progress=progress))
