"""Exports as LibreOffice opens them, and as they come back after it has saved them."""

import csv
import io
import subprocess

import openpyxl
import pytest
from msgspec.structs import replace

from annotator.formats.dialogue_json import read_dialogues, write_dialogues
from annotator.formats.exporting import Selection
from annotator.formats.files import walk
from annotator.formats.gathering import gather
from annotator.formats.tables import read_table
from annotator.formats.writing import Options
from evaluation.reports.files.catalogue import Source
from evaluation.reports.files.publication import make_file
from evaluation.reports.files.statistics import figure_rows, statistics_sheets
from evaluation.stats.analysis import Inputs
from evaluation.stats.rater_table import measure_table
from tests.corpus_files import dialogue, dialogues, save
from tests.report_factories import HOSTILE, SCALE, record_of
from tests.services import program

LIKE_FORMULAS = ["=1+1", "+1", "-1.50", "- left", "@SUM(A1)", "\t=1", " =1", "\n=1", "'=1"]
TEXTS = [*LIKE_FORMULAS, "'tis", "café 模型 🙂", 'a "b"; c, d', "two\nlines", "#N/A", "_x0041_"]
LIKE_NUMBERS = ["007", "1e5", "1/2", "3.0", "TRUE"]  # CSV has no way to say that these are text
UTF8_CSV, UTF8_TSV = "44,34,76", "9,34,76"  # the separator, the quote and the encoding, as LibreOffice numbers them


def source_of(texts):
    record = record_of(SCALE, *({"ours": [3, 3], HOSTILE: [-1, n % 3]} for n in range(len(texts))))
    record.items[1::2] = [replace(item, text=text) for item, text in zip(record.items[1::2], texts, strict=True)]
    return Source(Inputs(record))


@pytest.fixture(scope="module")
def sources():
    return {".csv": source_of(TEXTS), ".xlsx": source_of(TEXTS + LIKE_NUMBERS)}


@pytest.fixture(scope="module")
def resave(tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile").as_uri()
    soffice = [program("soffice"), f"-env:UserInstallation={profile}", "--headless"]

    def run(files, to, opened_as=""):
        folder = save(tmp_path_factory.mktemp("sheets"), files)
        command = [*soffice, "--convert-to", to, "--outdir", "out"]
        filters = [f"--infilter=CSV:{opened_as}"] if opened_as else []
        subprocess.run([*command, *filters, *files], cwd=folder, check=True, capture_output=True, timeout=120)
        return {path.stem: path.read_bytes() for path in (folder / "out").iterdir()}

    return run


@pytest.fixture(scope="module")
def saved(sources, resave):
    """By the export's ending and the one that it was saved with."""
    files = {
        ending: {name + ending: make_file(source, name + ending) for name in ("judgments", "statistics")}
        for ending, source in sources.items()
    }
    return {
        (".csv", ".xlsx"): resave(files[".csv"], "xlsx", UTF8_CSV),
        (".csv", ".csv"): resave(
            {"judgments.csv": files[".csv"]["judgments.csv"]}, f"csv:Text - txt - csv (StarCalc):{UTF8_CSV}", UTF8_CSV
        ),
        (".xlsx", ".xlsx"): resave(files[".xlsx"], "xlsx"),
    }


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_each_cell_is_what_was_exported_and_none_is_a_formula(sources, saved, ending):
    source = sources[ending]
    statistics = statistics_sheets(source.document).values() if ending == ".xlsx" else [figure_rows(source.document)]
    for name, sheets in (("judgments", [source.judgments]), ("statistics", statistics)):
        book = openpyxl.load_workbook(io.BytesIO(saved[ending, ".xlsx"][name]))
        for sheet, rows in zip(book, sheets, strict=True):
            cells = [(sheet.cell(y, x), value) for y, row in enumerate(rows, 1) for x, value in enumerate(row, 1)]
            for cell, value in cells:
                if value in (None, ""):
                    assert cell.value is None
                elif isinstance(value, bool):
                    assert cell.value in (
                        value,
                        str(value),
                        f"={value}()".upper(),
                    )  # as LibreOffice saves a truth value
                elif ending == ".csv" and value in ("0", "1", "2", "3"):  # the scale's labels, in the statistics
                    assert cell.value == int(value)
                elif isinstance(value, str):
                    guard = "'" * (ending == ".csv" and value in (*LIKE_FORMULAS, HOSTILE, "-1"))
                    assert (cell.data_type, cell.value) == ("s", guard + value)
                else:
                    assert (cell.data_type, cell.value) == ("n", pytest.approx(value, abs=1e-12))


@pytest.mark.parametrize("way", [(".csv", ".csv"), (".csv", ".xlsx"), (".xlsx", ".xlsx")], ids="-".join)
def test_judgments_come_back_unchanged(sources, saved, way):
    source, data = sources[way[0]], saved[way]["judgments"]
    columns = ["item", "rater", "criterion", "value", "systems", "text"]
    exported = [dict(zip(source.judgments[0], map(str, row), strict=True)) for row in source.judgments[1:]]
    back = read_table(data, "f", dict.fromkeys(columns, ()), columns)
    assert [row.cells for row in back] == [{column: row[column] for column in columns} for row in exported]
    assert {row["value"] for row in exported} == {"-1", "0", "1", "2", "3"}
    assert measure_table(data, "f").criteria == measure_table(make_file(source, "judgments.json"), "f").criteria


def test_a_csv_export_has_the_mark_and_the_line_ends_that_excel_documents(sources):
    data = make_file(sources[".csv"], "judgments.csv")
    assert data.startswith(b"\xef\xbb\xbfitem,rater,")
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    assert data.count(b"\r\n") == len(rows) == len(sources[".csv"].judgments)


def test_disrpt_comes_back_unchanged(resave, tmp_path):
    edus = [("Unknown", 'it\'s a "café" , no'), ("Unknown", "go ; left"), ("Unknown", "yes")]
    graphs = read_dialogues(dialogues(dialogue("d", edus, [(0, 1, "Result"), (2, 1, "Comment")])), "f")
    files = Selection({"x": graphs}, Options()).export("disrpt").files
    both = {"rels.tsv": files["x.rels"], "tok.tsv": files["x.tok"]}
    back = resave(both, f"csv:Text - txt - csv (StarCalc):{UTF8_TSV}", "9,,76")  # DISRPT quotes nothing
    assert back["tok"] != files["x.tok"]
    material = gather(walk(save(tmp_path, {f"x.{ending}": data for ending, data in back.items()})))
    assert write_dialogues(each for _, each in material.dialogues) == write_dialogues(graphs)
