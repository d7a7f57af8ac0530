import io
import json

import pytest
from django.core.management import CommandError, call_command

HEADER = "item,rater,criterion,value\n"


@pytest.fixture
def run(tmp_path):
    """With no `db` fixture, any use of the database fails the test."""

    def run(rows, *flags):
        (tmp_path / "in.csv").write_text(HEADER + rows, encoding="utf-8")
        out, run.warnings = io.StringIO(), io.StringIO()
        call_command("agreement", tmp_path / "in.csv", *flags, stdout=out, stderr=run.warnings)
        return json.loads(out.getvalue()) if flags else out.getvalue()

    return run


def rows(*items):
    return "".join(f'{i},{r},q,"{value}"\n' for i, item in enumerate(items) for r, value in enumerate(item))


def test_empty_cells_are_missing_but_none_and_not_applicable_are_labels(run):
    found = run(rows(["None", "None", ""], ["N/A", "N/A", " "], ["None", "N/A"], ["", "Full"]), "--json")["q"]
    assert (found["alpha"], found["items"]) == (pytest.approx(4 / 9), 3)
    assert found["labels"] == ["Full", "N/A", "None"]
    assert run.warnings.getvalue() == ""


@pytest.mark.parametrize(
    "spellings",
    [
        ["Instruct B", "instruct  b ", "INSTRUCTB", "Instruct\u00a0B"],
        ["3", "3.0", "3,0", "+3.00", "３"],
        ["café", "cafe\u0301", "Café."],
        ["A|B", "b | a"],
    ],
)
def test_spellings_of_one_label(run, spellings):
    assert run(rows(spellings, ["x", "x"]), "--json")["q"]["alpha"] == 1


@pytest.mark.parametrize("pair", [["-1", "1"], ["A-", "A"], ["1.5", "15"], ["1,000", "1"], ["0", "0.1"]])
def test_labels_that_only_look_alike(run, pair):
    assert run(rows(pair), "--json")["q"]["raw"] == 0


def test_undefined_is_null_with_the_reason(run):
    table = "1,a,same,x\n1,b,Same,x\n1,a,apart,x\n2,b,apart,y\n1,a,blank,\n"
    found = {name: (each["alpha"], each["items"], each["reason"]) for name, each in run(table, "--json").items()}
    assert found == {
        "same": (None, 1, "no variation"),
        "apart": (None, 0, "no shared items"),
        "blank": (None, 0, "no shared items"),
    }
    assert "undefined  1 item (no variation; raw 100.0%)" in run(table)


def test_a_repeated_row_counts_once_and_a_contradiction_is_an_error(run):
    assert run("1,a,q,x\n1.0,a,q,X\n1.10,a,q,y\n1.1,a,q,z\n", "--json")["q"]["answers"] == 3
    with pytest.raises(
        CommandError, match=r"in.csv, line 4: rater 'a' gives item '1' the q 'y', but gave it 'x' on line 2"
    ):
        run("1,a,q,x\n1,b,q,x\n1,a,q,y\n")


def test_a_value_with_no_rater_is_an_error(run):
    with pytest.raises(CommandError, match="line 2: it has a value but no rater"):
        run("1,,q,x\n")


def test_it_warns_of_a_label_that_other_programs_write_for_a_missing_value(run):
    assert run(rows(["NA", "x"]), "--json")["q"]["items"] == 1
    assert "“NA” counts as a label" in run.warnings.getvalue()


def test_labels_that_pandas_may_have_emptied_raise_a_warning(run):
    assert run(rows(["Full", ""], ["", ""], ["Full", "Partial"]), "--json")["q"]["empty"] == 3
    assert "no value in 3 rows" in run.warnings.getvalue()
