"""Reports and metrics of corpora that are not the MDC."""

import csv
import io
import json
import re

import pytest
import sacrebleu
from django.core.management import CommandError, call_command
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.formats.tables import write_csv
from annotator.library.corpora import rename_corpus
from annotator.world.arena import Arena, Paint
from evaluation.reports.files.catalogue import FILES
from evaluation.reports.files.publication import make_file
from evaluation.reports.metrics.scoring import score_study
from evaluation.reports.reporting import StudySource
from evaluation.stats.tokens import tokenise, tokenise_any
from evaluation.stats.world_checks import State, check
from tests.factories import (
    CHAT,
    CUBES,
    chat_entry,
    client_for,
    cube_entry,
    make_chat_games,
    make_cube_games,
    make_member,
    store_entries,
)
from tests.study_factories import judge_all, make_study_of

OF_BLOCKS = re.compile(r"\b(Architect|Builder|[Tt]argets?|blocks?|world|moves)\b")


def judged(project, corpus, count=8):
    study = make_study_of(project, corpus, count=count)
    acts, verdict = study.design.rubric.criteria
    for shift in (2, 3):

        def answer(shown, shift=shift):
            return {acts.name: acts.labels[:1], verdict.name: verdict.labels[shown.pk // shift % 3]}

        judge_all(study, make_member(project, "evaluator"), answer)
    return study


def score(tmp_path, rows, *flags):
    (tmp_path / "ours.csv").write_bytes(write_csv(("game", "utterance", "text"), rows))
    out = io.StringIO()
    call_command("score_utterances", tmp_path / "ours.csv", "--json", *flags, stdout=out, stderr=io.StringIO())
    return json.loads(out.getvalue())


def cubes(*targets):
    entries = [cube_entry(f"game-{number}") for number in range(len(targets))]
    return [
        replace(e, target=name, blocks=e.blocks if name else None) for e, name in zip(entries, targets, strict=True)
    ]


@pytest.mark.parametrize(
    ("profile", "entries", "clusters", "units"),
    [
        (CHAT, [chat_entry(f"v{number}", number) for number in range(4)], 4, "dialogues"),
        (CUBES, cubes("a", "b", "c", "d"), 4, "dialogues"),
        (CUBES, cubes("a", "a", "b", "b"), 2, "targets"),
        (CUBES, cubes("a", "a", "", ""), 3, "targets or dialogues"),
        (CUBES, cubes("", "", "", ""), 4, "dialogues"),
    ],
)
def test_a_report_says_what_it_resamples_and_recomputes(project, tmp_path, profile, entries, clusters, units):
    store_entries(project, profile, entries)
    source = StudySource(judged(project, profile.key))
    report = source.report
    assert (report.facts.targets, report.facts.resampled, report.facts.corpora) == (clusters, units, [profile.name])
    majority = report.tables[1]
    assert (majority.columns[-1].label, majority.rows[0].cells[-1].value) == (units.capitalize(), clusters)
    assert not majority.in_paper
    assert f"bootstrap resamples of the {clusters} {units}, which" in source.methods
    assert f"from all splits of {profile.name}." in source.methods
    assert f"at which the {profile.roles.architect} spoke next" in source.methods
    assert f"resamples of whole {units}." in " ".join(make_file(source, "tables.tex").decode().split())
    rows = csv.DictReader(io.StringIO(make_file(source, "judgments.csv").decode("utf-8-sig")))
    assert {row["corpus"] for row in rows} == {profile.name}
    (tmp_path / "b.zip").write_bytes(make_file(source, "bundle.zip"))
    out = io.StringIO()
    call_command("recompute", tmp_path / "b.zip", "-o", tmp_path / "out", stdout=out, stderr=io.StringIO())
    assert out.getvalue().endswith("All equal the bundle's.\n")
    assert {path.name for path in (tmp_path / "out").iterdir()} == set(FILES)
    assert (tmp_path / "out/methods.txt").read_text().strip() == source.methods


def test_a_report_on_chat_never_speaks_of_blocks(project, manager):
    [game, *_] = make_chat_games(project, 4)
    study = judged(project, "visites")
    source = StudySource(study)
    for name in ("methods.txt", "datasheet.md", "tables.tex", "statistics.csv"):
        assert OF_BLOCKS.findall(make_file(source, name).decode()) == [], name
    rename_corpus(project=project, pk=game.corpus_id, name="Tours")
    browser = client_for(manager)
    page = browser.get(url("study-report", project, study.pk)).text
    assert (OF_BLOCKS.findall(page), "all splits of Tours" in page) == ([], True)
    assert StudySource(study).report.tables == source.report.tables
    metrics = browser.get(url("study-metrics", project, study.pk)).text
    assert "8 utterances from 4 dialogues" in metrics
    assert OF_BLOCKS.findall(metrics) == ["world", "world"]
    assert "Checks against the world are left out, because these dialogues have no world." in metrics


def test_french_is_scored_as_sacrebleu_scores_it(project, tmp_path):
    games = make_chat_games(project)
    said = ["C'est vrai, l'écluse ouvre à midi.", "C'est vrai : demain à neuf heures !", "Il ouvre demain."]
    found = score(tmp_path, [(game.name, 2, text) for game, text in zip(games, said, strict=True)])
    real = [game.version.events[5].text.replace("’", "'") for game in games]
    ours, human = found["comparisons"][0]["systems"]
    expected = sacrebleu.corpus_bleu(said, [real], lowercase=True, tokenize="intl").score
    assert ours["scores"]["bleu_4"]["value"] == pytest.approx(expected)
    assert (human["kind"], found["corpora"]) == ("real", ["Visites"])
    assert not {"colour_true", "all_precision"} & ours["scores"].keys()
    assert "Keyword scores are left out, because their lists were made for the MDC." in found["notes"]
    assert "ours is scored on 3 of the 9 Guide messages in no split." in found["notes"]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [("पुल के बाद।", ["पुल", "के", "बाद", "।"]), ("过桥。OK", ["过", "桥", "。", "ok"]), ("أَيْنَ هو؟", ["أَيْنَ", "هو", "؟"])],
)
def test_words_of_other_scripts_stay_whole(text, tokens):
    assert tokenise_any(text) == tokenise_any(" ".join(tokens)) == tokens


def test_world_checks_follow_the_arena_and_the_starting_world(project):
    make_cube_games(project, 1)
    said = ["put a black block on the white one", "put a cyan block on the black one", "remove the pink block"]
    metrics = score_study(make_study_of(project, "cubes", count=3, say=lambda turn: said[turn.utterance]))
    scores = metrics.comparisons[0].systems[0].scores
    assert (scores["colour_true"].count, scores["colour_true"].n) == (2, 3)
    assert (scores["referent_true"].count, scores["referent_true"].n) == (3, 3)


def test_a_fixed_target_is_not_done_when_it_is_built_elsewhere():
    arena = Arena((0, 0, 0), (7, 7, 7), (Paint("light_blue"), Paint("glass"), Paint("blue")))
    state = State.of({(5, 0, 5): "light_blue"}, {(1, 0, 1): "light_blue", (1, 1, 1): "glass"}, arena)
    assert check(tokenise("remove the light blue block"), state) == {"colour": True, "referent": True}
    assert check(tokenise("add a glass block on the blue one"), state) == {"colour": True, "referent": False}


def test_a_file_is_scored_against_one_corpus(project, tmp_path):
    store_entries(project, CUBES, [cube_entry("7"), cube_entry("cube")])
    store_entries(project, CHAT, [chat_entry("7"), chat_entry("chat")])
    assert score(tmp_path, [("7", 0, "oui")], "--corpus", "visites")["corpora"] == ["Visites"]
    with pytest.raises(CommandError, match="'7' is a game of Visites and of another corpus"):
        score(tmp_path, [("7", 0, "oui")])
    with pytest.raises(CommandError, match=r"ours\.csv: The games are of “Cubes” and “Visites”"):
        score(tmp_path, [("cube", 0, "yes"), ("chat", 0, "oui")])
    with pytest.raises(CommandError, match="no game of Visites is called 'cube'"):
        score(tmp_path, [("cube", 0, "yes")], "--corpus", "Visites")
