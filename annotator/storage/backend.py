"""A file is written and deleted in short batches, while it has a name that nobody asks for."""

from datetime import timedelta
from functools import partial
from tempfile import SpooledTemporaryFile
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import Storage
from django.db.models import QuerySet
from django.utils import timezone

from annotator.site.batches import delete_in_batches, write_in_batches
from annotator.storage.models import Chunk, StoredFile

CHUNK_BYTES = 2**18
_IN_MEMORY = 2**23
_WRITING = "/writing/"  # no name that Django's storage accepts starts with a slash
_WITHDRAWN = "/withdrawn/"
_LONGEST_WRITE = timedelta(hours=1)


def _delete(files: QuerySet[StoredFile]) -> None:
    for pk in list(files.values_list("pk", flat=True)):
        delete_in_batches(Chunk.objects.filter(file=pk))
        StoredFile.objects.filter(pk=pk).delete()


def withdraw(name: str) -> str:
    """Take a file away with one small write. `clear_nameless` deletes it, under this new name."""
    hidden = f"{_WITHDRAWN}{uuid4().hex}"
    StoredFile.objects.filter(name=name).update(name=hidden)
    return hidden


def clear_nameless() -> None:
    """Files that were withdrawn, and those whose writer was killed."""
    long_ago = timezone.now() - _LONGEST_WRITE
    cut_off = StoredFile.objects.filter(name__startswith=_WRITING, created__lt=long_ago)
    for name in list(cut_off.values_list("name", flat=True)):
        withdraw(name)
    _delete(StoredFile.objects.filter(name__startswith=_WITHDRAWN))


class DatabaseStorage(Storage):
    def _save(self, name: str, content: "File[bytes]") -> str:
        stored = StoredFile.objects.create(name=f"{_WRITING}{uuid4().hex}", size=content.size)
        unnamed = StoredFile.objects.filter(name=stored.name)
        content.seek(0)
        pieces = iter(partial(content.read, CHUNK_BYTES), b"")
        chunks = (Chunk(file=stored, data=data) for data in pieces)
        write_in_batches(chunks, Chunk.objects.bulk_create)
        if not unnamed.update(name=name):
            raise TimeoutError(f"Storing {name} took too long.")
        return name

    def _find(self, name: str) -> StoredFile:
        try:
            return StoredFile.objects.get(name=name)
        except StoredFile.DoesNotExist:
            raise FileNotFoundError(name) from None

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        stored = self._find(name)
        chunks = stored.chunks.order_by("pk")
        copy = SpooledTemporaryFile(max_size=_IN_MEMORY)  # noqa: SIM115  # the caller's
        # One query a chunk, since a cursor would not last through a pooler.
        for chunk in chunks.values_list("pk", flat=True):
            copy.writelines(chunks.filter(pk=chunk).values_list("data", flat=True))
        if copy.tell() != stored.size:  # it is being deleted
            copy.close()
            raise FileNotFoundError(name)
        copy.seek(0)
        return File(copy, name)

    def exists(self, name: str) -> bool:
        return StoredFile.objects.filter(name=name).exists()

    def size(self, name: str) -> int:
        return self._find(name).size

    def delete(self, name: str) -> None:
        _delete(StoredFile.objects.filter(name=withdraw(name)))
