"""Release 0.1.0 on SQLite stored text that PostgreSQL cannot hold. It must still export, and move."""

import json
import sqlite3
import zipfile
from contextlib import closing

import openpyxl
from django.core.management import call_command

from tests.installations.make import FOLDER
from tests.server import Server
from tests.services import Postgres

SPOIL = [
    (
        "UPDATE studies_participant SET excluded = 1, reason = ? WHERE id = (SELECT min(id) FROM studies_participant)",
        "too\0fast",
    ),
    ("UPDATE studies_candidate SET provenance = ?", json.dumps({"served\0by": "a\0b\ud83d"})),
    ("UPDATE studies_shown SET text = ? WHERE id = (SELECT min(id) FROM studies_shown)", "\x1b" + "a" * 10**6),
    ("UPDATE corpus_target SET name = ? || name", "C" * 200),
]
READ = """
import json
from annotator.corpus.models import Target
from evaluation.studies.models import Candidate, Participant, Shown
print(json.dumps([
    Participant.objects.order_by("pk")[0].reason,
    Candidate.objects.first().provenance,
    len(Shown.objects.order_by("pk")[0].text),
    list(Target.objects.values_list("name", flat=True)),
]))
"""


def test_it_exports_and_moves_to_postgresql(tmp_path):
    old = Server(tmp_path / "old", DATABASE_URL="")
    old.run("restore", FOLDER / "0.1.0.zip")
    with closing(sqlite3.connect(old.home / "blocktalk.sqlite3")) as database, database:
        for statement, value in SPOIL:
            assert database.execute(statement, [value]).rowcount
        [[targets]] = database.execute("SELECT count(*) FROM corpus_target")
    for name in ("bundle.zip", "statistics.xlsx"):
        old.run("export", "study", "-o", tmp_path / name)
    book = openpyxl.load_workbook(tmp_path / "statistics.xlsx")
    assert any("too\ufffdfast" in str(row) for sheet in book for row in sheet.values)
    assert "All equal the bundle's" in old.run("recompute", tmp_path / "bundle.zip")
    old.run("backup", tmp_path / "backup.zip")

    with Postgres("-F") as server:
        new = Server(tmp_path / "new", DATABASE_URL=server.url)
        new.run("restore", tmp_path / "backup.zip")
        reason, provenance, length, names = json.loads(new.python(READ))
    assert (reason, provenance) == ("too\ufffdfast", {"served\ufffdby": "a\ufffdb\ufffd"})
    assert length == 10**6 + 1
    assert {len(name) for name in names} == {200}
    assert len(set(names)) == targets > 1


def test_a_bundle_that_was_written_with_nul_gives_its_figures(tmp_path, capsys):
    with zipfile.ZipFile(FOLDER / "0.1.0.bundle") as old, zipfile.ZipFile(tmp_path / "b.zip", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'"reason":""', rb'"reason":"too\u0000fast"'))
        assert rb"\u0000" in new.read("record.json")
    call_command("recompute", tmp_path / "b.zip")
    assert "All equal the bundle's" in capsys.readouterr().out
