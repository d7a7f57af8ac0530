"""An upload that waits for a manager to say who has which role. Nothing of it is imported yet.

Like every upload, it is cleared after a while. Its key is random, and opens it only in its project.
"""

from datetime import datetime

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from msgspec import Struct, msgpack

from annotator.accounts.models import Project
from annotator.errors import ConflictError
from annotator.library.previews import Preview
from annotator.library.uploads import are_kept
from annotator.storage.backend import withdraw
from annotator.storage.models import StoredFile

GONE = "That upload has been imported or discarded, or is no longer kept."

_MOST_LISTED = 10


class Question(Struct):
    key: str
    uploads: list[list[str]]  # each file's name in the storage, and as it was sent
    strict: bool
    preview: Preview

    @property
    def names(self) -> list[str]:
        return [name for _, name in self.uploads]


def _folder(project: Project) -> str:
    return f"uploads/questions/{project.pk}/"


def _stored(project: Project, key: str) -> QuerySet[StoredFile]:
    return StoredFile.objects.filter(name=_folder(project) + key)


def put_aside(project: Project, question: Question) -> None:
    if not _stored(project, question.key).exists():  # as it does when a job runs twice
        default_storage.save(_folder(project) + question.key, ContentFile(msgpack.encode(question)))


def _read(name: str) -> Question | None:
    try:
        with default_storage.open(name) as file:
            question = msgpack.decode(file.read(), type=Question)
    except FileNotFoundError:
        return None
    return question if are_kept(question.uploads) else None


def find_question(project: Project, key: str) -> Question | None:
    return _read(_folder(project) + key)


def open_questions(project: Project) -> list[tuple[Question, datetime]]:
    """The latest, each with when it came."""
    files = StoredFile.objects.filter(name__startswith=_folder(project)).order_by("-pk")
    found = ((_read(file.name), file.created) for file in files[:_MOST_LISTED])
    return [(question, created) for question, created in found if question]


def close(project: Project, question: Question) -> None:
    """In the caller's transaction. Of two who answer at once, only one gets past this."""
    if not (stored := _stored(project, question.key).select_for_update().first()):
        raise ConflictError(GONE)
    withdraw(stored.name)
