"""Model judges in a plain table: the published values of the alternative annotator test, and every way in."""

import json
import random
from io import StringIO

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from scipy import stats
from statsmodels.stats.multitest import multipletests

from evaluation.stats.rater_table import measure_table
from evaluation.stats.ratings.choices import Choices
from evaluation.stats.resampling import student_cdf
from tests.corpora import corpus_path
from tests.factories import client_for, make_member

SIX = ("gpt-4o", "gpt-4o-mini", "llama-31", "gemini_flash", "gemini_pro", "mistral-v03")
WIDE = b"item,ann,bob,gpt-4o\n" + b"".join(b"%d,%d,%d,%d\n" % (n, n % 3, n % 3, n % 3 + (n == 0)) for n in range(40))


def command(*arguments):
    out, err = StringIO(), StringIO()
    call_command("agreement", *map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def table_of(answers):
    rows = (f"{item},{rater},q,{value}\n" for (item, rater), value in answers.items())
    return ("item,rater,criterion,value\n" + "".join(rows)).encode()


@pytest.mark.parametrize(
    ("table", "models", "epsilon", "people", "gpt", "llama"),
    [
        ("wax.csv", SIX, ".1", 8, (0.5, 0.730), (0, 0.573)),
        ("cebab_stars.csv", SIX, ".1", 10, (0.9, 0.899), (0.6, 0.853)),
        ("summeval.csv", ("gpt-4o", "llama-31"), ".2", 3, (0, 0.476), (0, 0.581)),
    ],
)
def test_the_command_gives_the_published_values(table, models, epsilon, people, gpt, llama):
    flags = [part for name in models for part in ("--model", name)]
    out, err = command(corpus_path(f"judges/{table}"), *flags, "--epsilon", epsilon, "--json")
    (found,) = json.loads(out).values()
    for name, published in (("gpt-4o", gpt), ("llama-31", llama)):
        model = found["models"][name]
        assert (model["winning_rate"], model["advantage"]) == pytest.approx(published, abs=5e-4)
        assert model["passes"] == (published[0] >= 0.5)
    assert found["raters"] == people
    assert "--model" not in err


@pytest.mark.parametrize("df", [1, 2, 3, 4, 29, 30, 6399])
def test_students_distribution_equals_scipys(df):
    for t in (-40, -3.2, -0.4, 0, 1.7, 9):
        assert student_cdf(t, df) == pytest.approx(stats.t.cdf(t, df), abs=1e-11)


@pytest.mark.parametrize("labels", [("red", "green", "blue"), (1, 2, 3, 5.5), (1, 2, "N/A")])
def test_the_test_equals_its_definition_in_plain_loops(labels):
    rng = random.Random(5)
    chances = {"p1": 0.9, "p2": 0.7, "p3": 0.6, "p4": 0.5, "rare": 0.1, "m": 0.9}
    answers = {
        (item, rater): labels[item % len(labels)] if rng.random() < 0.6 else rng.choice(labels)
        for item in range(150)
        for rater, chance in chances.items()
        if rng.random() < chance
    }
    are_numbers = not any(isinstance(label, str) for label in labels)

    def score(answer, others):
        return -np.sqrt(np.mean((answer - np.array(others)) ** 2)) if are_numbers else others.count(answer)

    ps, shares = [], []
    for person in ("p1", "p2", "p3", "p4"):
        wins = []
        for item in range(150):
            others = [answers[item, x] for x in chances if x not in (person, "m") and (item, x) in answers]
            if others and (item, person) in answers and (item, "m") in answers:
                theirs, its = (score(answers[item, x], others) for x in (person, "m"))
                wins.append((int(theirs >= its), int(its >= theirs)))
        ps.append(stats.ttest_1samp([a - b for a, b in wins], 0.15, alternative="less").pvalue)
        shares.append(np.mean([b for _, b in wins]))
    rejected, corrected, *_ = multipletests(ps, 0.05, "fdr_by")
    found = measure_table(table_of(answers), "t.csv", Choices(model=("m",), epsilon=0.15)).criteria["q"].models["m"]
    assert [found.people[f"p{n}"].corrected_p for n in range(1, 5)] == pytest.approx(corrected, abs=1e-9)
    assert (found.winning_rate, found.advantage, found.left_out) == pytest.approx((rejected.mean(), np.mean(shares), 1))


def test_named_models_leave_every_figure_of_the_people():
    people = {(item, rater): 1 + (item + (rater == "b") * (item % 4 == 0)) % 3 for item in range(9) for rater in "ab"}
    both = people | {(item, "GPT-4"): "no idea" if item else 1 for item in range(12)}
    alone = measure_table(table_of(people), "t.csv").criteria["q"]
    found = measure_table(table_of(both), "t.csv", Choices(model=("gpt*",), epsilon=0.1)).criteria["q"]
    model = found.models.pop("GPT-4")
    assert found == alone
    assert (model.winning_rate, model.reason) == (None, "nobody shares 30 items with the model and another person")
    assert (model.items, model.with_people, model.among_people) == pytest.approx((9, 1 / 18, 6 / 9))
    assert model.confusion["1"] == {"1": 1, "no idea": 5}
    assert "The people include “GPT-4”" in measure_table(table_of(both), "t.csv").notes[0]


def test_the_command_prints_the_verdict_and_refuses_what_it_cannot_use(tmp_path):
    (file := tmp_path / "wide.csv").write_bytes(WIDE)
    out, err = command(file, "--model", "gpt-4o")
    assert "1.000  passes the alternative annotator test" in out
    assert "allows the model ε = 0.1" in err
    assert "epsilon 0 " in command(file, "--model", "gpt-4o", "--epsilon", "0")[0]
    for flags, cause in (
        (["--model", "claude"], "no rater “claude”. Its raters are “ann”, “bob” and “gpt-4o”"),
        (["--model", "*"], "no people are left"),
        (["--model", "gpt-4o", "--epsilon", "nan"], "must be a number from 0 to 1"),
        (["--model", "gpt-4o", "--epsilon", "20"], "must be a number from 0 to 1"),
    ):
        with pytest.raises(CommandError, match=cause):
            command(file, *flags)


def test_the_page_and_the_api_take_models(project):
    client = client_for(make_member(project, "reviewer"))
    fields = {"model": "gpt-4o", "epsilon": "0.2"}
    reply = client.post("/api/v1/projects/main/agreement/", {"file": SimpleUploadedFile("t.csv", WIDE), **fields})
    (found,) = reply.json()["criteria"].values()
    assert (found["models"]["gpt-4o"]["advantage"], found["models"]["gpt-4o"]["epsilon"]) == (0.975, 0.2)
    address = client.post("/p/main/studies/agreement/", {"file": SimpleUploadedFile("t.csv", WIDE)}).url
    page = client.get(address, fields).text
    assert ">0.975<" in page
    assert "ε = 0.2," in page
    assert b"gpt-4o,passes,1" in client.get(address, fields | {"download": "judge-test.csv"}).content
    assert "it has no rater “nobody”" in client.get(address, {"model": "nobody"}).text
    assert "cannot be read" in client.get(address, {"epsilon": "nan"}, follow=True).text
