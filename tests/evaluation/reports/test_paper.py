"""The tables for the paper, and LaTeX in other scripts."""

import io
import re
import shutil
import subprocess

import pytest
from django.core.management import CommandError, call_command
from msgspec.structs import replace

from annotator.accounts.access import url
from evaluation.reports.files.catalogue import Source
from evaluation.reports.files.publication import make_file
from evaluation.reports.reporting import export_of, report_of
from evaluation.stats.analysis import Analysis, Inputs
from tests.factories import client_for, make_member
from tests.report_factories import CORRECTNESS, record_of
from tests.services import program

OPTIONAL = pytest.mark.skipif(not shutil.which("xelatex"), reason="XeLaTeX is too large for CI to install.")


def labels(latex):
    return re.findall(r"\\label\{tab:(.*?)\}", latex.decode())


def test_a_manager_chooses_the_tables_and_every_way_of_exporting_follows(judged, project, manager, tmp_path):
    client = client_for(manager)

    def exported(file):
        return client.get(url("api-study-export", project, judged.pk, file)).content

    def export(*arguments):
        call_command("export", "study", "-o", tmp_path / "paper.tex", *arguments, stdout=io.StringIO())
        return labels((tmp_path / "paper.tex").read_bytes())

    usual = ["summary", "majority-correctness", "agreement", "differences-correctness"]
    every = labels(exported("tables.tex"))
    assert labels(exported("paper.tex")) == usual
    assert len(every) > 10
    stamps = report_of(judged).stamp(), export_of(judged, "paper.tex").stamp()
    address = url("study-paper", project, judged.pk)
    fields = {"key": "a", "revision": 0, "table": ["positions", "agreement"]}
    assert client_for(make_member(project, "reviewer")).post(address, fields).status_code == 403
    client.post(address, fields)
    assert labels(exported("paper.tex")) == export() == ["positions", "agreement"]
    assert labels(exported("tables.tex")) == every
    assert report_of(judged).stamp() == stamps[0]
    assert export_of(judged, "paper.tex").stamp() != stamps[1]
    assert export("--tables", "summary, positions") == ["summary", "positions"]
    with pytest.raises(CommandError, match=r"no table “sumary”\. It has: majority-acts"):
        export("--tables", "sumary")

    (tmp_path / "bundle.zip").write_bytes(exported("bundle.zip"))
    call_command("recompute", tmp_path / "bundle.zip", "-o", tmp_path / "again", stdout=io.StringIO())
    assert (tmp_path / "again/paper.tex").read_bytes() == exported("paper.tex")

    def put(paper):
        body = {"key": paper[0], "revision": 1, "analysis": {"paper": paper}}
        return client.put(url("api-study-analysis", project, judged.pk), body, content_type="application/json")

    assert "no table “nothing”" in put(["nothing"]).json()["error"]["message"]
    assert put(["summary"]).json()["analysis"]["paper"] == ["summary"]
    stale = client.post(address, {"key": "b", "revision": 1, "table": ["agreement"]}, follow=True)
    assert "Someone has changed" in stale.text
    client.post(address, {"key": "c", "revision": 2, "usual": 1, "table": ["agreement"]})
    assert labels(exported("paper.tex")) == usual


def test_a_chosen_table_that_has_gone_is_named():
    analysis = Analysis(paper=("agreement", "agreement-with-excluded"))
    latex = make_file(Source(Inputs(record_of(CORRECTNESS, {"a": ["Full", "None"]}), analysis)), "paper.tex")
    assert labels(latex) == ["agreement"]
    assert b"no longer in the report: ``agreement-with-excluded''" in latex
    assert latex.isascii()


@pytest.mark.parametrize("engine", ["pdflatex", pytest.param("xelatex", marks=OPTIONAL)])
def test_cyrillic_and_cjk_are_set_or_their_loss_is_said(engine, tmp_path):
    record = record_of(CORRECTNESS, {"Модель_1": ["Full", "None"], "模型 \u0524 🙂": ["None", "None"]})
    record = replace(record, study=replace(record.study, name="Опыт"))
    latex = make_file(Source(Inputs(record)), "paper.tex").decode()
    assert r"\unicodetext{T2A}{Модель}{U+041C U+043E U+0434 U+0435 U+043B U+044C}\_1" in latex
    assert "such as emoji, are given by their code points" in latex
    probe = r"\ifunicodelost\typeout{The loss is said.}\fi\end{document}"
    (tmp_path / "t.tex").write_text(latex.replace(r"\end{document}", probe), encoding="utf-8")
    command = [program(engine), "-halt-on-error", "-interaction=batchmode", "-no-shell-escape", "t.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    log = (tmp_path / "t.log").read_text(encoding="latin-1")
    assert result.returncode == 0, log[-1500:]
    assert "Missing character" not in log
    assert ("No font has" in log) == ("The loss is said." in log)
    if engine == "pdflatex":
        has_cyrillic = subprocess.run([program("kpsewhich"), "t2acmr.fd"], capture_output=True, check=False).stdout
        assert ("No font has U+041C" in log) == (not has_cyrillic)
        assert "No font has U+0524" in log  # T2A lacks it


def test_a_script_that_only_recodes_keeps_the_tables_and_epsilon(judged, project, manager):
    def put(revision, **analysis):
        body = {"key": str(revision), "revision": revision, "analysis": analysis}
        address = url("api-study-analysis", project, judged.pk)
        stored = client_for(manager).put(address, body, content_type="application/json").json()["analysis"]
        return stored["paper"], stored["epsilon"]

    assert put(0, paper=["summary"], epsilon=0.2) == (["summary"], 0.2)
    assert put(1, rules=[], outcomes={"correctness": "None"}) == (["summary"], 0.2)
    assert put(2, paper=[]) == ([], 0.2)
