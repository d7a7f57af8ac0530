"""An uploaded table waits in the storage, so that its columns can be corrected.

Like every upload, it is cleared after a while. Its key is random, and opens it only in its project.
"""

from pathlib import PurePath
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from annotator.accounts.models import Project
from annotator.jobs.catalogue import ObsoleteError
from annotator.storage.models import StoredFile
from evaluation.studies.uploads import Upload

GONE = "That table is no longer kept. Upload it again."
_LONGEST_NAME = 150


def _folder(project: Project) -> str:
    return f"uploads/ratings/{project.pk}/"


def keep(project: Project, upload: Upload) -> str:
    """Returns its key."""
    key = uuid4().hex
    name = upload.name[-_LONGEST_NAME:]
    default_storage.save(f"{_folder(project)}{key}/{name}", ContentFile(upload.data))
    return key


def _kept(project: Project, key: str = "") -> QuerySet[StoredFile]:
    return StoredFile.objects.filter(name__startswith=_folder(project) + (key and f"{key}/"))


def find(project: Project, key: str) -> StoredFile:
    if not key or (stored := _kept(project, key).first()) is None:
        raise ObsoleteError(GONE)
    return stored


def name_of(stored: StoredFile) -> str:
    return PurePath(stored.name).name


def read(stored: StoredFile) -> bytes:
    try:
        with default_storage.open(stored.name) as file:
            return bytes(file.read())
    except FileNotFoundError:
        raise ObsoleteError(GONE) from None


def remove(project: Project, key: str = "") -> None:
    """With no key, all of the project's."""
    for name in list(_kept(project, key).values_list("name", flat=True)):
        default_storage.delete(name)
