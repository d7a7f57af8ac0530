import csv
import io
import json
import re
from base64 import b64decode
from types import SimpleNamespace

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from sacrebleu import BLEU, sentence_bleu

from annotator.predictors import MODELS
from annotator.rubrics.rubric import Criterion, Rubric
from evaluation.protocol.sampling import turns_of
from evaluation.reports.metrics.scoring import score_study
from evaluation.stats.metric_tracking import correlation
from evaluation.stats.metrics import METRICS
from evaluation.stats.metrics.base import Metric
from evaluation.stats.overlap import CONSTANT
from evaluation.stats.tokens import tokenise
from evaluation.studies.participants import exclude
from parser_worker.site.demo import load_demo
from tests.factories import client_for, make_games, make_member
from tests.study_factories import judge_all, make_study

LEXICONS = {"colours": ["red", "blue"], "spatial": ["top"], "dialogue": ["put"], "synonyms": {}}


def tokens(text):
    return " ".join(tokenise(text))


def first_half(turn):
    words = turn.text.split()
    return " ".join(words[: len(words) // 2 + 1])


def rows_of(games, system="ours", say=first_half):
    turns = [turn for game in games for turn in turns_of(game.name, "", game.version.events)]
    return [{"game": turn.game, "utterance": turn.utterance, "system": system, "text": say(turn)} for turn in turns]


def lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


@pytest.fixture
def games(project):
    for name, entries in LEXICONS.items():
        project.lexicons.create(name=name, entries=entries)
    return make_games(project, 3, "val")


@pytest.fixture
def score(tmp_path, capsys):
    def run(rows):
        (tmp_path / "out.jsonl").write_bytes(lines(rows))
        call_command("score_utterances", tmp_path / "out.jsonl", "--json")
        return json.loads(capsys.readouterr().out)

    return run


def test_the_first_beam_is_scored_and_the_json_says_so(games, score):
    rows = rows_of(games)
    found = score([row | {"text": [row["text"], "another beam"]} for row in rows])
    assert found["comparisons"] == score(rows)["comparisons"]
    assert "a list of texts, of which the first was taken" in found["notes"][0]


def test_a_file_is_scored_beside_the_constant_sentence_and_the_real_utterances(games, score):
    rows, real = rows_of(games), [tokens(row["text"]) for row in rows_of(games, say=lambda turn: turn.text)]
    (comparison,) = score(rows[::-1])["comparisons"]
    ours, constant, human = comparison["systems"]
    assert (comparison["utterances"], comparison["games"], comparison["targets"]) == (len(rows), 3, 3)
    assert [each["kind"] for each in (ours, constant, human)] == ["system", "baseline", "real"]
    for scored, texts in ((ours, [tokens(row["text"]) for row in rows]), (constant, [CONSTANT] * len(rows))):
        cell = scored["scores"]["bleu_4"]
        assert cell["value"] == pytest.approx(BLEU(tokenize="none").corpus_score(texts, [real]).score)
        assert cell["low"] < cell["value"] < cell["high"]
    reds = sum("red" in text.split() for text in real)
    assert constant["scores"]["colours_precision"]["value"] == pytest.approx(100 * reds / len(rows))
    assert constant["scores"]["distinct_utterances"]["value"] == pytest.approx(100 / len(rows))
    assert constant["scores"]["referent_true"]["n"] == len(rows)
    assert constant["scores"]["done_true"] == {"value": None, "n": 0, "reason": "no such claim"}
    assert ours["scores"]["all_precision"]["value"] == 100 > ours["scores"]["all_recall"]["value"]
    assert human["scores"]["referent_true"]["value"] == 100


def test_the_world_is_the_one_just_before_the_utterance(games, score):
    said = rows_of(games, say=lambda turn: "we are done")
    first, last = [row for row in said if row["utterance"] == 0], list({row["game"]: row for row in said}.values())
    cell = score(first + last)["comparisons"][0]["systems"][0]["scores"]["done_true"]
    assert (cell["count"], cell["n"]) == (3, 6)


def test_systems_with_different_scenarios_are_not_compared(games, score):
    whole, part = rows_of(games), rows_of(games[:1], "partial")
    found = score([*whole, *part, *rows_of(games, "twin")])
    names = [[each["system"] for each in comparison["systems"]] for comparison in found["comparisons"]]
    assert names == [["ours", "twin", "constant sentence", "human"], ["partial", "constant sentence", "human"]]
    assert f"partial is scored on {len(part)} of the {len(whole)} Architect messages in val." in found["notes"]


def test_an_empty_text_counts_against_its_system(games, score):
    rows = rows_of(games, say=lambda turn: turn.text if turn.utterance else " ")
    found = score(rows + rows_of(games, "mute", lambda turn: ""))
    (comparison,) = found["comparisons"]
    ours, mute = (each["scores"]["bleu_1"]["value"] for each in comparison["systems"][:2])
    assert (comparison["utterances"], ours < 99, mute) == (len(rows), True, 0)
    assert "ours has 3 empty texts, scored as saying nothing." in found["notes"]


def test_games_that_a_model_saw_are_flagged(project, games, score, monkeypatch):
    card = {"games": [games[0].dialogue_id, "C0"]}
    monkeypatch.setitem(MODELS.entries, "ours", SimpleNamespace(name="ours", kind="generator", card=card))
    found = score(rows_of(games) + rows_of(make_games(project, 1, "train"), "unknown"))
    assert [comparison["systems"][0]["seen"] for comparison in found["comparisons"]] == [1, None]
    assert "ours was trained on 1 of its 3 games" in found["notes"][0]
    assert "unknown is scored on 1 game of the train split" in found["notes"][1]


def test_missing_keyword_lists_are_named_and_the_rest_is_scored(project, games, tmp_path, capsys):
    project.lexicons.filter(name__in=["spatial", "synonyms"]).delete()
    (tmp_path / "out.jsonl").write_bytes(lines(rows_of(games)))
    call_command("score_utterances", tmp_path / "out.jsonl")
    printed = capsys.readouterr()
    assert "lacks spatial-relations.txt, synonym_substitutions.json. Import the folder data/lexicons" in printed.err
    assert ("BLEU-4" in printed.out, "Keyword" in printed.out) == (True, False)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"game": "B9-A9-C9-1"}, r"out\.jsonl: Line 2: no game that a study can use is called 'B9-A9-C9-1'"),
        ({"utterance": 999}, "Line 2: .* has no Architect message 999"),
        ({"text": "another"}, "Line 2 repeats line 1: .* The texts differ"),
    ],
)
def test_a_row_that_cannot_be_scored_stops_the_scoring(games, score, change, message):
    row = rows_of(games)[0]
    with pytest.raises(CommandError, match=message):
        score([row, row | change])


def test_without_a_corpus_only_the_demo_can_be_scored(project, score):
    load_demo(project)
    with pytest.raises(CommandError, match="Import a corpus first"):
        score([{"game": "B9-A9-C9-1", "utterance": 0, "text": "hi"}])
    found = score(rows_of(project.games.all()[:1]))
    assert (found["demo"], found["comparisons"][0]["systems"][-1]["system"]) == (True, "demo-script")


def test_the_page_its_downloads_and_the_api_give_the_commands_figures(manager, games, score):
    rows, client = rows_of(games, "<b>ours</b>"), client_for(manager)
    expected = score(rows)
    api, page = (
        client.post(address, {"file": SimpleUploadedFile("out.jsonl", lines(rows))})
        for address in ("/api/v1/projects/main/metrics/", "/p/main/studies/metrics/")
    )
    files = {ending: b64decode(link.partition(",")[2]) for ending, _, link in page.context["downloads"]}
    assert api.json() == json.loads(files["json"]) == expected
    bleu = expected["comparisons"][0]["systems"][0]["scores"]["bleu_1"]["value"]
    figures = csv.DictReader(io.StringIO(files["csv"].decode("utf-8-sig")))
    assert next(float(row["value"]) for row in figures if row["metric"] == "bleu_1") == bleu
    first_cell = re.search(r"&lt;b&gt;ours&lt;/b&gt;</th>\s*<td[^>]*><span[^>]*>(.*?)<", page.text)
    assert first_cell[1] == f"{bleu:.1f}"
    refused = client.post("/p/main/studies/metrics/", {"file": SimpleUploadedFile("list.csv", b"game,utterance\na,1")})
    assert (refused.status_code, "list.csv: it has no text column." in refused.text) == (400, True)


def is_noise(shown):
    return shown.candidates.filter(system="noise").exists()


@pytest.fixture
def outputs():
    return {"half": first_half, "noise": lambda turn: f"zebra crossing {turn.utterance}"}


def test_tracking_is_pearsons_r_without_the_real_utterances(project, manager, outputs):
    study = make_study(project, count=9, outputs=outputs, evaluators=2)
    address = f"/p/main/studies/{study.pk}/metrics/"
    assert "This appears once" in client_for(manager).get(address).text
    answers = [
        lambda shown: {"acts": ["Other"], "correctness": "None" if is_noise(shown) else "Full"},
        lambda shown: {"acts": ["Other"], "correctness": "Full" if len(shown.text) % 2 else "Partial"},
    ]
    for answer in answers:
        judge_all(study, make_member(project, "evaluator"), answer)
    real = dict(study.candidates.filter(system="human").values_list("shown__scenario", "text"))
    items = {each.shown: each.text for each in study.candidates.exclude(system="human")}
    bleu = [sentence_bleu(tokens(text), [tokens(real[s.scenario_id])], tokenize="none") for s, text in items.items()]
    full = np.array([[answer(shown)["correctness"] == "Full" for shown in items] for answer in answers])
    one, both = (np.corrcoef([each.score for each in bleu], judged)[0, 1] for judged in (full[0], full.mean(0)))

    (tracking,) = client_for(manager).get(f"/api/v1/projects/main/studies/{study.pk}/metrics/").json()["tracking"]
    cell = tracking["correlations"]["bleu_4"]
    assert (tracking["outcome"], cell["value"], cell["n"]) == ("Correctness: % Full", pytest.approx(both), len(items))
    assert cell["low"] < both < cell["high"]

    exclude(participant=study.participants.get(number=2), reason="A pilot")
    found = score_study(study)
    values = [each[0].correlations["bleu_4"].value for each in (found.tracking, found.tracking_with_excluded)]
    assert values == pytest.approx([one, both])
    assert "with the excluded evaluators" in client_for(manager).get(address).text


def test_a_metric_that_agrees_with_a_ranking_correlates_positively(project, outputs):
    rubric = Rubric((Criterion("rank", "Rank", "ranking"),))
    study = make_study(project, outputs=outputs | {"half": lambda turn: f"{turn.text} so"}, rubric=rubric)
    ranks = {"human": 1, "half": 2, "noise": 3}
    judge_all(study, make_member(project, "evaluator"), lambda shown: {"rank": ranks[shown.candidates.get().system]})
    assert score_study(study).tracking[0].correlations["bleu_1"].value > 0.9


def test_a_correlation_with_nothing_to_go_on_is_undefined():
    clusters, varied = np.arange(7), np.arange(7.0)
    assert correlation(np.full(7, 100 / 3), varied, clusters, 0).reason == "no variation"
    assert correlation(np.where(varied < 2, varied, np.nan), varied, clusters, 0).reason == "fewer than 3 items"


def test_a_study_with_no_outputs_says_so(project, manager):
    study = make_study(project, outputs={}, opened=False)
    assert "No outputs to score" in client_for(manager).get(f"/p/main/studies/{study.pk}/metrics/").text


def test_a_new_metric_needs_one_registration(games, score, tmp_path, capsys, request):
    def each(sample):
        return {"reds": np.array([100.0 * ("red" in said) for said in sample.tokens])}

    def scores(sample):
        return {"reds": sample.mean(each(sample)["reds"])}

    METRICS.append(Metric(key="red", title="Redness", definition="", columns={"reds": "Red"}, scores=scores, each=each))
    request.addfinalizer(METRICS.pop)
    constant = score(rows_of(games))["comparisons"][0]["systems"][1]
    assert constant["scores"]["reds"]["value"] == 100
    call_command("score_utterances", tmp_path / "out.jsonl")
    assert "Redness" in capsys.readouterr().out
