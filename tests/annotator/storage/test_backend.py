import random

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotator.storage.backend import CHUNK_BYTES
from annotator.storage.models import Chunk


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
