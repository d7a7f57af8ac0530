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
from annotator.library.fetching import fetch_corpus, fetch_iglu
from annotator.library.staging import clear_withdrawn, tend_imports
from annotator.library.uploads import are_kept, clear_uploads, import_uploads
from annotator.progress import Progress
from annotator.storage.backend import clear_nameless

chore(clear_uploads)
chore(clear_nameless)
chore(tend_imports, often=True)


def _cleared(project: Project, uploads: list[list[str]], **_: bool) -> str:
    gone = "Its files are no longer kept. To try again, upload them again."
    return "" if are_kept(uploads) else gone


@task("import", obstacle=_cleared)
def run_import(
    project: Project, progress: Progress, uploads: list[list[str]], strict: bool = False
) -> str:
    return str(import_uploads(project=project, uploads=uploads, strict=strict, progress=progress))


def queue_upload(
    *, member: Membership, files: Sequence["UploadedFile[bytes]"], strict: bool
) -> Job:
    if not files:
        raise UserError("Choose at least one file.")
    uploads = []
    for file in files:
        stored = default_storage.save(f"uploads/{uuid4().hex}", file)
        uploads.append((stored, file.name or "upload"))
    title = "Import " + ", ".join(name for _, name in uploads[:3])
    if len(files) > 3:
        title += f" and {len(files) - 3} more"
    arguments = {"uploads": uploads, "strict": strict}
    project = member.project
    return enqueue(
        run_import, arguments, project=project, title=title, by=member.user, route=["games"]
    )


@task("clear-corpus")
def run_clearing(project: Project, progress: Progress) -> str:
    clear_withdrawn(project)
    return "Its games have been cleared away."


@task("fetch", Queue.SLOW)
def run_fetch(project: Project, progress: Progress, iglu: bool = False) -> str:
    fetch = fetch_iglu if iglu else fetch_corpus
    return str(fetch(project=project, progress=progress))
