from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

import msgspec
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from annotator.accounts.models import Membership, Project
from annotator.errors import UserError
from annotator.formats.corpora import Casting
from annotator.formats.files import is_archive
from annotator.jobs.catalogue import task
from annotator.jobs.chores import chore
from annotator.jobs.models import Job, Queue
from annotator.jobs.queueing import enqueue
from annotator.library import exporting  # noqa: F401  # registers its result
from annotator.library.fetching import fetch_corpus, fetch_iglu
from annotator.library.importing import store_material
from annotator.library.previews import preview_of
from annotator.library.questions import Question, close, put_aside
from annotator.library.report import ImportReport
from annotator.library.staging import clear_withdrawn, tend_imports
from annotator.library.uploads import are_kept, clear_uploads, read_uploads, save_uploads
from annotator.notes import taking_notes
from annotator.progress import Progress
from annotator.storage.backend import clear_nameless, withdraw

# What a request can read without anybody noticing.
_SMALL_BYTES = 200_000
_SMALL_GAMES = 2000  # that the project has, with which an upload is compared
_PACKING = 10  # how many times smaller a workbook is than its text

chore(clear_uploads)
chore(clear_nameless)
chore(tend_imports, often=True)


def _cleared(project: Project, uploads: list[list[str]], **_: object) -> str:
    gone = "Its files are no longer kept. To try again, upload them again."
    return "" if are_kept(uploads) else gone


@task("import", obstacle=_cleared)
def run_import(
    project: Project,
    progress: Progress,
    uploads: list[list[str]],
    strict: bool = False,
    casting: dict[str, Any] | None = None,
    ask: str = "",
) -> str:
    """Uploads are deleted once imported. After a failure they stay a while, for another try.

    With `ask`, files that need to be told their roles are only previewed, under that key.
    """
    if not are_kept(uploads):
        return str(ImportReport())  # an earlier run of this job got that far
    given = msgspec.convert(casting or {}, Casting)
    material = read_uploads(
        project=project, uploads=uploads, strict=strict, casting=given, progress=progress
    )
    if ask and (preview := preview_of(project, material)):
        put_aside(project, Question(ask, uploads, strict, preview))
        this = project.jobs.filter(task="import", arguments__ask=ask)
        this.update(route=["import-preview", ask], title=_title("Read", uploads))
        return "The files have been read. To import them, open this and say who has which role."
    report = store_material(project=project, material=material, progress=progress)
    for stored, _ in uploads:
        default_storage.delete(stored)
    return str(report)


def _title(verb: str, uploads: list[list[str]]) -> str:
    more = f" and {len(uploads) - 3} more" if len(uploads) > 3 else ""
    return f"{verb} {', '.join(name for _, name in uploads[:3])}{more}"[:300]


def _queue(member: Membership, uploads: list[list[str]], **more: object) -> Job:
    title = _title("Import", uploads)
    arguments = {"uploads": uploads, **more}
    project = member.project
    return enqueue(
        run_import, arguments, project=project, title=title, by=member.user, route=["games"]
    )


def queue_upload(
    *,
    member: Membership,
    files: Sequence["UploadedFile[bytes]"],
    strict: bool,
    casting: Casting | None = None,
) -> Job:
    """It asks nothing."""
    return _queue(member, save_uploads(files), strict=strict, casting=msgspec.to_builtins(casting))


def _is_small(project: Project, files: Sequence["UploadedFile[bytes]"]) -> bool:
    """What an archive holds is not known until it is read."""
    names = [(file.name or "").lower() for file in files]
    size = sum(file.size or 0 for file in files)
    if any(name.endswith(".xlsx") for name in names):
        size *= _PACKING
    if any(map(is_archive, names)) or size > _SMALL_BYTES:
        return False
    return project.games.count() <= _SMALL_GAMES


def take_upload(
    *, member: Membership, files: Sequence["UploadedFile[bytes]"], strict: bool
) -> Question | None:
    """From the page. A small upload gets its question at once, and a large one from its job."""
    project = member.project
    uploads = save_uploads(files)
    key = uuid4().hex
    preview = None
    if _is_small(project, files):
        with suppress(UserError), taking_notes(len):  # the job, or the preview, will show them
            material = read_uploads(project=project, uploads=uploads, strict=strict)
            preview = preview_of(project, material)
    if not preview:
        _queue(member, uploads, strict=strict, ask=key)
        return None
    question = Question(key, uploads, strict, preview)
    put_aside(project, question)
    return question


@transaction.atomic
def answer(*, member: Membership, question: Question, casting: Casting) -> Job:
    close(member.project, question)
    given = msgspec.to_builtins(casting)
    return _queue(member, question.uploads, strict=question.strict, casting=given)


@transaction.atomic
def discard(*, project: Project, question: Question) -> None:
    close(project, question)
    for stored, _ in question.uploads:
        withdraw(stored)


@task("clear-corpus")
def run_clearing(project: Project, progress: Progress) -> str:
    clear_withdrawn(project)
    return "Its games have been cleared away."


@task("fetch", Queue.SLOW)
def run_fetch(project: Project, progress: Progress, iglu: bool = False) -> str:
    fetch = fetch_iglu if iglu else fetch_corpus
    return str(fetch(project=project, progress=progress))
