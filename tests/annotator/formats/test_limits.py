"""Input past a limit is refused by name, in a process whose memory and processor time are capped."""

import io
import json
import subprocess
import sys
import tarfile
import zipfile

import openpyxl
import pytest

from annotator import limits
from annotator.errors import InputError
from annotator.formats.files import walk
from annotator.formats.gathering import gather
from tests.server import ROOT

pytest.importorskip("resource")

READ = """
import pathlib, resource, sys
from annotator.errors import InputError
from annotator.formats.files import read_file, walk
from annotator.formats.gathering import gather
from annotator.formats.tables import read_table
resource.setrlimit(resource.RLIMIT_DATA, (800 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
path = pathlib.Path(sys.argv[1])
try:
    read_table(read_file(path), path.name, {"a": ()}, ["a"]) if path.stem == "table" else gather(walk(path))
except InputError as error:
    print(error)
"""


def zipped(name, data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, data)
    return buffer.getvalue()


def tar_that_claims(size):
    member = tarfile.TarInfo("splits.json")
    member.size = size
    return member.tobuf() + bytes(1024)


def sparse_workbook():
    book = openpyxl.Workbook()
    book.active["XFD1"], book.active["A1048576"] = "a", "b"
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def dialogue(units, links=0):
    edus, relations = [{"speaker": "A", "text": "a"}] * units, [{"x": 0, "y": 1, "type": "t"}] * links
    return json.dumps([{"id": "d", "edus": edus, "relations": relations}]).encode()


ENTITIES = b'<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><DrawBlock type="cwc_&c;"/>'
CASES = {
    "file": ("a.zip", lambda: zipped("splits.json", bytes(limits.MAX_FILE_BYTES + 1)), "100 MB for one file"),
    "archive": ("a.tar", lambda: tar_that_claims(limits.MAX_UNPACKED_BYTES + 1), "limit of 4 GB"),
    "workbook": ("table.xlsx", lambda: zipped("x", bytes(limits.MAX_FILE_BYTES + 1)), "limit of 100 MB"),
    "cells": ("table.xlsx", sparse_workbook, "10,000,000 cells"),
    "values": ("table.json", lambda: b"[" + b"{}," * 15_000_000 + b"{}]", "10,000,000 lines, cells or values"),
    "json depth": ("table.json", lambda: b'[{"a":' + b"[" * 100_000, "nested too deeply"),
    "xml depth": ("C1.xml", lambda: b"<a>" * 100_000 + b"</a>" * 100_000, "100 levels"),
    "elements": ("C1.xml", lambda: b"<a/>" * 5_000_000, "1,000,000 XML elements"),
    "entities": ("C1.xml", lambda: ENTITIES, "DOCTYPE is not allowed"),
    "units": ("d.json", lambda: dialogue(limits.MAX_UNITS + 1), "10,000 units"),
    "links": ("d.json", lambda: dialogue(2, limits.MAX_LINKS + 1), "50,000 links"),
    "events": ("chat.txt", lambda: b"<A> a\n" * 2_000_000, "50,000 messages and moves"),
}


@pytest.mark.parametrize(("name", "make", "message"), CASES.values(), ids=CASES)
def test_input_past_a_limit_is_refused(tmp_path, name, make, message):
    (tmp_path / name).write_bytes(make())
    result = subprocess.run([sys.executable, "-c", READ, tmp_path / name], cwd=ROOT, capture_output=True, text=True)
    (tmp_path / name).unlink()
    assert message in result.stdout, result.stderr


def test_an_archive_of_too_many_files_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("annotator.formats.files.MAX_MEMBERS", 2)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in "abc":
            archive.writestr(name, "")
    with pytest.raises(InputError, match="limit of 2 files"):
        gather(walk(tmp_path / "a.zip"))


def test_an_archive_neither_writes_nor_reads_outside_itself(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (secret := tmp_path / "secret").write_text("not for importing")
    with tarfile.open(folder / "a.tar", "w") as archive:
        link = tarfile.TarInfo("colors.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(secret)
        archive.addfile(link)
        for name in ("../spatial-relations.txt", str(tmp_path / "absolute.txt")):
            member = tarfile.TarInfo(name)
            member.size = 4
            archive.addfile(member, io.BytesIO(b"left"))
    assert gather(walk(folder / "a.tar")).lexicons == {"spatial": ["left"]}
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.tar", "in", "secret"]
