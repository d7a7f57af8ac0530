import pytest

from annotator.errors import UserError
from annotator.formats import spool
from annotator.formats.files import walk
from annotator.formats.gathering import gather
from annotator.formats.material import Material
from annotator.formats.spool import SpooledFiles
from annotator.sdrt.relations import RelationNames
from tests.corpora import corpus_path


def test_files_are_joined_from_pieces_that_come_in_turns_and_outgrow_memory():
    large = b"x" * 2**21
    files = SpooledFiles([("a", b"1"), ("b", large), ("a", b"2"), ("empty", b""), ("b", b"!")])
    assert dict(files) == {"a": b"12", "b": large + b"!", "empty": b""}
    assert files.size("b") == len(large) + 1


def test_graphs_come_back_from_the_disk_as_they_were_read():
    path = corpus_path("msdc/DEV_32_bert.json")
    held, spooled = (gather(walk(path), into=into).dialogues for into in (None, Material.on_disk(RelationNames())))
    assert len(held) == 32
    assert (list(spooled), spooled[-2:]) == (held, held[-2:])


def test_an_unusable_temporary_folder_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    with pytest.raises(UserError, match=r"Cannot write a temporary file in .*missing"):
        spool.Spool().put(b"x" * 2**21)
