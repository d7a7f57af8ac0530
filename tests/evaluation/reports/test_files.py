"""Exports, made from a record with no database."""

import csv
import io
import json
import subprocess
import zipfile
from xml.etree import ElementTree

import msgspec
import openpyxl
import pytest
from django.core.management import CommandError, call_command
from msgspec.structs import replace

from benchmarks.simulation import simulated_record
from evaluation.reports.files.bundle import zipped
from evaluation.reports.files.catalogue import FILES, Source
from evaluation.reports.files.latex import escape
from evaluation.reports.files.publication import make_file
from evaluation.reports.files.wording import caption, written
from evaluation.stats.analysis import Analysis, Decided, Inputs, Rule
from evaluation.stats.rater_table import measure_table
from evaluation.stats.study_report import DEMO
from tests.report_factories import ACTS, CORRECTNESS, EVERY_KIND, HOSTILE, cells, record_of, values
from tests.services import program

SYSTEMS = {"human": 0.8, HOSTILE: 0.5, "[naïve]--*\x07": 0.3}


@pytest.fixture(scope="module")
def source():
    """Hostile names, every kind of criterion, recoding, decisions and an exclusion."""
    record = simulated_record(5, scenarios=30, targets=200, evaluators=4, rubric=EVERY_KIND, skills=SYSTEMS)
    record.evaluators[3] = replace(record.evaluators[3], excluded=True, reason="100% of _controls_ failed")
    judgments = [replace(each, counted=each.evaluator != "E4", comment="=1+1\nü") for each in record.judgments]
    record = replace(record, study=replace(record.study, name=HOSTILE), judgments=judgments)
    decisions = [Decided(item.id, "correctness", ["Partial"]) for item in record.items]
    return Source(Inputs(record, Analysis((Rule("fluency", "Somewhat disfluent", "Disfluent"),)), decisions))


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("file", ["judgments.csv", "judgments.json", "judgments.xlsx"])
def test_raw_judgments_give_the_agreement_command_the_reports_figures(source, file):
    found = measure_table(make_file(source, file), file).criteria
    for criterion in EVERY_KIND.criteria[:-1]:
        ours = cells(source.report, "agreement", criterion.label + ", whole set" * (criterion == ACTS))
        theirs = found[criterion.name]
        assert (theirs.alpha, theirs.items, theirs.raw) == (ours["Alpha"].value, ours["Alpha"].n, ours["Alpha"].raw)
    # The report takes the items with all three answers, and a plain table the commoner ones with two.
    full = cells(source.report, "agreement", "Correctness")["Fleiss' kappa"].n
    assert found["correctness"].fleiss_kappa.n == found["correctness"].items - full > full
    assert (
        found["acts"].masi_alpha.value == values(source.report, "agreement", "Dialogue acts, whole set")["MASI alpha"]
    )
    for act in ACTS.labels:
        assert found["acts"].options[act].value == values(source.report, "agreement", f"Dialogue acts: {act}")["Alpha"]
    assert found["why"].answers == 0
    [scale] = [each for each in EVERY_KIND.criteria if each.kind == "scale"]
    ours = values(source.report, "agreement", scale.label)
    assert found[scale.name].ordinal_alpha.value == pytest.approx(ours["Ordinal alpha"])
    assert found[scale.name].interval_alpha.value == pytest.approx(ours["Interval alpha"])
    assert f"With the interval distance, it was {ours['Interval alpha']:.3f} for {scale.label}." in source.methods


def test_every_stored_answer_is_either_a_raw_judgment_or_set_aside(source):
    counted, aside = (csv_rows(make_file(source, file)) for file in ("judgments.csv", "set-aside.csv"))
    assert len(counted) + len(aside) == sum(len(each) for sheet in source.record.judgments for each in sheet.answers)
    assert {(row["why"], row["rater"]) for row in aside} == {("excluded", "E4")}
    assert {(row["stored"], row["value"]) for row in counted if row["stored"] != row["value"]} == {
        ("Somewhat disfluent", "Disfluent"),
        ("a simulated remark", ""),
    }


def test_a_figure_is_the_same_in_every_format(source):
    cell = cells(source.report, "majority-correctness", "human")["Full"]
    key, expected = ("majority-correctness", "human", "Full"), (cell.value, cell.low, cell.high)
    rows = csv_rows(make_file(source, "statistics.csv"))
    row = next(row for row in rows if (row["table"], row["row"], row["column"]) == key)
    assert tuple(float(row[name]) for name in ("value", "low", "high")) == expected
    assert {"note", "agreement-with-excluded"} <= {row["table"] for row in rows}
    assert msgspec.json.decode(make_file(source, "statistics.json"), type=type(source.report)) == source.report
    assert float(csv_rows(make_file(source, "majority-correctness.csv"))[0]["Full"]) == cell.value
    book = openpyxl.load_workbook(io.BytesIO(make_file(source, "statistics.xlsx")))
    assert book["majority-correctness"]["B2"].value == cell.value
    value, low, high = (written(each, "percent") for each in expected)
    assert (
        rf"human & \stacked{{{value}\\{{\scriptsize {{[}}{low}, {high}{{]}}}}}}"
        in make_file(source, "tables.tex").decode()
    )
    assert f">{value}<" in make_file(source, "majority-correctness.svg").decode()


def test_spreadsheets_hold_no_formula(source):
    for file in ("judgments.xlsx", "statistics.xlsx"):
        book = openpyxl.load_workbook(io.BytesIO(make_file(source, file)), read_only=True)
        kinds = {
            cell.data_type
            for sheet in book
            for row in sheet.iter_rows(max_row=40)
            for cell in row
            if cell.value == HOSTILE
        }
        assert kinds == {"s"}
    assert {row["comment"] for row in csv_rows(make_file(source, "judgments.csv"))} == {"'=1+1\nü"}


def test_the_latex_compiles(source, tmp_path):
    every = " ".join(escape(chr(code)) for code in [*range(0x400), *range(0x1E00, 0x2200)])
    document = make_file(source, "tables.tex").replace(rb"\end{document}", every.encode("ascii") + rb" \end{document}")
    (tmp_path / "t.tex").write_bytes(document)
    options = ["-halt-on-error", "-interaction=batchmode", "-no-shell-escape", "-draftmode"]
    command = [program("pdflatex"), *options, "t.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    log = (tmp_path / "t.log").read_text(encoding="latin-1")
    assert result.returncode == 0, log[-1500:]
    assert [fault for fault in ("Float too large", "multiply defined", "Missing character") if fault in log] == []


def test_latex_keeps_what_a_name_says():
    assert escape("a_b--ï β<ش") == r"a\_b-{}-\"{\i} $\beta$$<${[U+0634]}"


def test_charts_are_well_formed_and_keep_names_as_text(source):
    charts = unzipped(make_file(source, "charts.zip"))
    assert {"majority-acts.svg", "agreement.svg", "wins-best.svg", "mean-natural.svg"} <= charts.keys()
    trees = {name: ElementTree.fromstring(content) for name, content in charts.items()}
    assert HOSTILE in [element.text for element in trees["majority-acts.svg"]]


def test_the_methods_and_the_datasheet_hold_the_studys_facts(source):
    methods, facts = make_file(source, "methods.txt").decode(), source.report.facts
    alpha = written(values(source.report, "agreement", "Correctness")["Alpha"], "coefficient")
    for words in (
        "on 30 scenarios, sampled with seed 5 from the test split",
        f"3 evaluators gave {facts.judgments} judgments",
        f"excluding 1 evaluator with {90 - facts.judgments} judgments (100% of _controls_ failed)",
        "Fluency “Somewhat disfluent” counts as “Disfluent”",
        f"A reviewer decided {facts.decided} labels",
        f"{alpha} for Correctness",
    ):
        assert words in methods
    datasheet = make_file(source, "datasheet.md").decode()
    assert "| Evaluators excluded | 1 |" in datasheet
    assert "<b>" not in datasheet


def test_a_table_warns_of_its_own_few_targets(source):
    assert source.report.facts.targets >= 20
    warned = {table.key for table in source.report.tables if "fewer than 20 targets" in caption(table)}
    assert "majority-acts-by-stage" in warned
    assert "majority-acts" not in warned


def test_every_export_of_a_demo_says_so_even_when_its_figures_are_undefined():
    demo = Source(Inputs(replace(record_of(CORRECTNESS, {"a": ["Full", "Full"]}), demo=True)))
    for file in (
        "statistics.csv",
        "statistics.json",
        "tables.tex",
        "methods.txt",
        "datasheet.md",
        "agreement.csv",
        "agreement.svg",
    ):
        assert DEMO in make_file(demo, file).decode(), file
    assert {row["demo"] for row in csv_rows(make_file(demo, "judgments.csv"))} == {"True"}
    assert DEMO in unzipped(make_file(demo, "bundle.zip"))["README.txt"].decode()
    assert csv_rows(make_file(demo, "agreement.csv"))[0]["Alpha"] == "undefined (no variation; raw agreement 1)"


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [(6.25, "percent", "6.3"), (-0.0004, "coefficient", "0.000"), (0.0001, "p", "<0.001"), (1200, "count", "1,200")],
)
def test_printing(value, unit, text):
    assert written(value, unit) == text


class TestRecompute:
    @pytest.fixture
    def recompute(self, tmp_path):
        def run(content, *flags):
            (tmp_path / "b.zip").write_bytes(content)
            out = io.StringIO()
            call_command("recompute", tmp_path / "b.zip", *flags, stdout=out, stderr=io.StringIO())
            return out.getvalue()

        return run

    @pytest.fixture
    def small(self):
        record = record_of(CORRECTNESS, {"a": ["Full", "Full"]}, {"a": ["None", "Full"]})
        return unzipped(make_file(Source(Inputs(record)), "bundle.zip"))

    def test_a_bundle_gives_the_same_values(self, source, recompute):
        recomputed = recompute(make_file(source, "bundle.zip"), "--json")
        assert json.loads(recomputed) == json.loads(msgspec.json.encode(source.report))

    def test_it_writes_every_export_from_a_bundle_that_was_zipped_again(self, small, recompute, tmp_path):
        again = zipped({f"folder/{name}": content for name, content in small.items()})
        assert "All equal the bundle's." in recompute(again, "-o", tmp_path / "out")
        assert {path.name for path in (tmp_path / "out").iterdir()} == set(FILES)

    @pytest.mark.parametrize(
        ("old", "new", "cause"),
        [
            (b'"None"', b'"Full"', r"differences from its statistics(?s:.*)majority-correctness, row a, column Full"),
            (b'"None"', b'"Nope"', "E1's judgment of scenario 1: Candidate 1: Correctness has no option 'Nope'"),
            (b'"order":[2]', b'"order":[9]', "an item that is not listed"),
            (b'"evaluator":"E2"', b'"evaluator":"E1"', "is there twice"),
            (b'"demo":false', b'"demo":3', "Expected `bool`"),
        ],
    )
    def test_an_edited_bundle_is_noticed(self, small, recompute, old, new, cause):
        with pytest.raises(CommandError, match=cause):
            recompute(zipped(small | {"record.json": small["record.json"].replace(old, new)}))

    def test_other_files_are_refused(self, recompute):
        with pytest.raises(CommandError, match="not a zip archive"):
            recompute(b"item,rater")
        with pytest.raises(CommandError, match=r"it has no study\.json"):
            recompute(zipped({"a.txt": b""}))
