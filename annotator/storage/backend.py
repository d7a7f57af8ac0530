from tempfile import SpooledTemporaryFile

from django.core.files import File
from django.core.files.storage import Storage
from django.db import transaction

from annotator.storage.models import StoredFile

CHUNK_BYTES = 2**20


class DatabaseStorage(Storage):
    def _save(self, name: str, content: "File[bytes]") -> str:
        with transaction.atomic():
            stored = StoredFile.objects.create(name=name, size=content.size)
            content.seek(0)
            while data := content.read(CHUNK_BYTES):
                stored.chunks.create(data=data)
        return name

    def _find(self, name: str) -> StoredFile:
        try:
            return StoredFile.objects.get(name=name)
        except StoredFile.DoesNotExist:
            raise FileNotFoundError(name) from None

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        chunks = self._find(name).chunks.order_by("pk")
        copy = SpooledTemporaryFile(max_size=8 * CHUNK_BYTES)  # noqa: SIM115  # the caller's
        # One query a chunk, since a cursor would not last through a pooler.
        for chunk in chunks.values_list("pk", flat=True):
            copy.write(chunks.get(pk=chunk).data)
        copy.seek(0)
        return File(copy, name)

    def exists(self, name: str) -> bool:
        return StoredFile.objects.filter(name=name).exists()

    def size(self, name: str) -> int:
        return self._find(name).size

    def delete(self, name: str) -> None:
        StoredFile.objects.filter(name=name).delete()
