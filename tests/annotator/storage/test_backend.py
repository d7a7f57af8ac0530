import random
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from annotator.storage.backend import CHUNK_BYTES, clear_nameless
from annotator.storage.models import Chunk, StoredFile


@pytest.mark.parametrize(("size", "chunks"), [(0, 0), (CHUNK_BYTES, 1), (2 * CHUNK_BYTES + 1, 3)])
def test_a_file_comes_back_whole_and_goes_when_deleted(db, size, chunks):
    data = random.Random(size).randbytes(size)
    name = default_storage.save("uploads/a", ContentFile(data))
    with default_storage.open(name) as file:
        assert file.read() == data
    assert (default_storage.size(name), Chunk.objects.count()) == (size, chunks)
    default_storage.delete(name)
    assert Chunk.objects.count() == 0
    with pytest.raises(FileNotFoundError):
        default_storage.open(name)


def test_a_file_that_is_cut_off_takes_no_name_and_is_cleared(db):
    class Failing(ContentFile):
        def read(self, size):
            if self.tell() > 9 * CHUNK_BYTES:
                raise OSError
            return super().read(size)

    with pytest.raises(OSError):  # noqa: PT011
        default_storage.save("uploads/a", Failing(bytes(11 * CHUNK_BYTES)))
    assert not default_storage.exists("uploads/a")
    clear_nameless()  # its writer may still be at work
    assert Chunk.objects.count() >= 8  # the first batch, and others if they were small
    default_storage.save("uploads/a", ContentFile(b"whole"))
    StoredFile.objects.update(created=timezone.now() - timedelta(days=1))
    clear_nameless()
    assert list(Chunk.objects.values_list("file__name", flat=True)) == ["uploads/a"]
