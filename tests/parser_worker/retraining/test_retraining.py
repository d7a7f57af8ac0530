import dataclasses
import os
import time

import pytest
from django.core.files.base import ContentFile
from django.utils.html import strip_tags
from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.discourse.campaigns.reviewing import approve, start_review
from annotator.discourse.models import Campaign, RelationSet, StoredGraph
from annotator.discourse.parsing import parse_games
from annotator.discourse.relation_sets import fingerprint, set_relations
from annotator.errors import UserError
from annotator.formats.dialogue_json import read_dialogues
from annotator.jobs.catalogue import TASKS, StoppedError
from annotator.jobs.chores import do_chores
from annotator.jobs.models import Job
from annotator.progress import silent
from annotator.sdrt.graph import Dialogue, Graph
from evaluation.reports.files.wording import written
from parser_worker.collection.material import annotated_game, learnable_graphs, require_graphs
from parser_worker.collection.versions import version_in_use
from parser_worker.ml.entry import Model
from parser_worker.ml.training import extra
from parser_worker.ml.training.holding_out import Kin, deal_folds, find_kin, hold_out
from parser_worker.models import TrainedWeights
from parser_worker.registry import REGISTRY
from parser_worker.retraining.runs import TrainingPlan, trained_weights
from tests.annotator.discourse.campaigns.scenes import annotate, graphs_of, hand_over, make_campaign, make_team
from tests.annotator.discourse.campaigns.test_setup import FORM as CAMPAIGN_FORM
from tests.corpora import corpus_path
from tests.factories import client_for, make_games, run_jobs
from tests.parser_worker.scenes import chain_graph, chat, import_dialogues, needs_training
from tests.server import ROOT

FORM = {"key": "k", "graphs": ["file:chats-dev.json"], "hold_out": 25, "seed": 0, "settings": "epochs=8"}


def test_held_out_dialogues_are_unseen_stay_the_same_and_leave_new_ones_to_learn():
    kin = {f"d{n}": Kin(f"d{n}", f"C{n // 2}") for n in range(100)}
    first = hold_out(kin, 0.2)
    assert (len(first), len({kin[name].target for name in first})) == (20, 10)
    seen, new = kin.keys() - first, {f"new{n}": Kin(f"new{n}", f"C{n}") for n in range(4)}
    second = hold_out(kin | new, 0.5, seen=seen, held_before=first)
    assert (second >= first, len(second & new.keys()), second & seen) == (True, 2, set())
    topped_up = hold_out(kin | new, 0.1, seen=kin)
    assert (len(topped_up), len(topped_up & new.keys())) == (10, 2)


def test_folds_are_even_and_keep_a_target_together():
    kin = {f"d{n}": Kin(f"d{n}", f"C{n // 3}") for n in range(27)}
    folds = deal_folds(kin, 3)
    assert (set().union(*folds), [len({kin[name].target for name in fold}) for fold in folds]) == (set(kin), [3] * 3)


def test_molwenis_overlapping_dialogues_are_never_parted():
    path = corpus_path("other-corpora/molweni-dev.json")
    graphs = {each.id: each.graph for each in read_dialogues(path.read_bytes(), path.name)}
    kin = find_kin(graphs, {})
    for held in (hold_out(kin, 0.2), *deal_folds(kin, 3)):
        learned = {unit.text for name in graphs.keys() - held for unit in graphs[name].units}
        repeated = [unit.text in learned for name in held for unit in graphs[name].units]
        assert (100 <= len(held) < 170, sum(repeated) / len(repeated) < 0.01) == (True, True)


def test_a_stock_greeting_makes_no_family():
    greeting = tuple(replace(unit, text="Welcome to the help desk. Please wait.") for unit in chat(0).graph.units[:2])
    graphs = {str(n): Graph((*greeting, chat(n).graph.units[0])) for n in range(6)}
    assert len(set(find_kin(graphs, {}).values())) == 6


def test_approved_graphs_replace_imported_ones_and_the_test_split_is_never_learned(manager):
    project, (anna,) = manager.project, make_team(manager.project, "anna")
    (done, unreviewed, untouched), (test,) = make_games(project, 3, "train"), make_games(project, 1, "test")
    import_dialogues(project, "all.json", map(chain_graph, (done, unreviewed, untouched, test)))
    campaign = make_campaign(manager, [anna], dialogues=[game.name for game in (done, unreviewed, test)])
    for stored in graphs_of(campaign):
        annotate(anna, stored, (0, 1, "Comment"), (1, 2, "Contrast"))
        if stored.game != unreviewed:
            hand_over(approve, manager, start_review(member=manager, item=stored.assignment.item))

    def sources(*sets):
        return {stored.game: stored.source for stored in learnable_graphs(project, sets)}

    assert sources("approved") == sources(f"campaign:{campaign.pk}") == {done: "review"}
    assert sources("approved", "file:all.json") == {done: "review", unreviewed: "import", untouched: "import"}
    [approved] = learnable_graphs(project, ["approved"])
    assert [link.type for link in annotated_game(approved, {"Comment"}).graph.links] == ["Comment"]


def test_without_splits_the_msdcs_test_file_is_still_refused_but_another_corpus_may_be_chosen(project):
    graph = chat(1).graph
    units = tuple(replace(unit, speaker="Builder" if unit.speaker == "maya" else "Architect") for unit in graph.units)
    import_dialogues(project, "TEST_101_bert.json", [Dialogue("C1-B2-A3", replace(graph, units=units))])
    import_dialogues(project, "chats-dev.json", [chat(2)])
    chosen = learnable_graphs(project, ["file:TEST_101_bert.json", "file:chats-dev.json"])
    assert ([stored.game.name for stored in chosen], learnable_graphs(project, ["imported"])) == (["chat2"], [])
    with pytest.raises(UserError, match="all of the test split"):
        require_graphs(project, ["file:TEST_101_bert.json"])


@needs_training
def test_a_manager_retrains_sees_old_and_new_scores_and_promotes(manager):
    project, browser = manager.project, client_for(manager)
    import_dialogues(project, "chats-dev.json", map(chat, range(12)))
    for _ in range(2):  # a double click
        browser.post(url("train", project, "bilstm"), FORM)
    [job] = run_jobs()
    assert (job.queue, job.state) == ("slow", "done"), job.message
    TASKS["train"].run(project, silent, **job.arguments)  # as after a worker's death
    weights = TrainedWeights.objects.get()
    report = weights.comparison.report
    assert (len(report.dialogues), len(weights.card["games"])) == (3, 9)
    assert not set(report.dialogues) & set(weights.card["games"])
    old, new = report.scores
    assert (old.parser, new.parser, old.seen, new.seen) == ("bilstm", str(weights), 0, 0)
    assert new.typed_f1.value > 0.8 > old.typed_f1.value
    assert written(old.typed_f1.value, "coefficient") in browser.get(url("models", project)).text

    plan = {"key": "k", "parsers": ["bilstm", str(weights)], "graphs": FORM["graphs"], "split": "all", "cutoff": 10}
    page = browser.post(url("comparisons", project), plan).url
    run_jobs()
    shown = browser.get(page).text
    assert (f"{weights} was trained on 9 of these 12" in shown, "3 dialogues that no parser saw" in shown) == (
        True,
        True,
    )

    def types():
        [stored] = parse_games(project=project, games=[project.games.first().pk], model="bilstm")
        return {link.type for link in stored.graph.links}

    assert "Thanks" not in types()
    browser.post(url("weights", project, weights.pk), {"promote": ""})
    assert "Thanks" in types()
    assert f"Parse with {weights}" in browser.get(url("game", project, project.games.first().pk)).text


def test_a_cancelled_trainings_checkpoints_stay_until_a_week_after_its_last_try(
    project, settings, tmp_path, monkeypatch
):
    def cancelled(model, training):
        (training.checkpoints / "saved").write_text("half-way")
        raise StoppedError

    def attempt(seed):
        with pytest.raises(StoppedError), trained_weights(project, TrainingPlan("bilstm", seed), [], silent):
            pass
        return set((tmp_path / "checkpoints").iterdir())

    settings.HOME = tmp_path
    monkeypatch.setattr(Model, "train", cancelled)
    resumed = attempt(0)
    for folder in attempt(1):
        os.utime(folder, (0, time.time() - 8 * 24 * 3600))
    assert len(attempt(0)) == 2
    do_chores()
    assert {file.parent for file in tmp_path.glob("checkpoints/*/saved")} == resumed


def test_rolling_back_returns_to_what_was_replaced(manager):
    project, browser = manager.project, client_for(manager)
    one, two = (
        TrainedWeights.objects.create(project=project, model="bilstm", card={}, file=ContentFile(b"x", "w.onnx"))
        for _ in range(2)
    )

    def after(weights, **button):
        browser.post(url("weights", project, weights.pk), button)
        return version_in_use(project, "bilstm").trained

    assert [after(one, promote=""), after(two, promote=""), after(two, promote=""), after(two)] == [one, two, two, one]
    assert after(two) == one  # from a stale tab
    assert [after(two, promote=""), after(one, promote=""), after(one), after(two)] == [two, one, two, None]


def test_suggestions_keep_to_the_projects_types(project):
    (game,) = make_games(project, 1)
    [before] = parse_games(project=project, games=[game.pk], model="bilstm")
    relations = RelationSet.of(project)
    kept = [relation for relation in relations if relation.name != "Result"]
    set_relations(project=project, relations=kept, base=fingerprint(relations))
    [after] = parse_games(project=project, games=[game.pk], model="bilstm")
    results = {link.key[:2] for link in before.graph.links if link.type == "Result"}
    assert "Result" not in {link.type for link in after.graph.links}
    assert results & {link.key[:2] for link in after.graph.links}  # retyped, where the parser had a second choice


@pytest.mark.parametrize(
    ("model", "change", "message"),
    [
        ("bilstm", {"graphs": []}, "Choose at least one"),
        ("bilstm", {"settings": "epochs"}, "KEY=VALUE"),
        ("bilstm", {"settings": "epoch=3"}, "with their defaults: epochs=24 networks=1"),
        ("segmenter", {"settings": "epochs=many"}, "It takes a whole number, at least 1."),
        ("seq2seq", {"settings": "dropout=1"}, "It takes a number, at least 0 and below 1."),
        ("bertline", {"settings": "encoder=../models/own"}, "command takes a file"),
        ("bertline", {"settings": "encoder=docs"}, "command takes a file"),
        ("seq2seq", {"settings": "vectors=glove.txt"}, "command takes a file"),
        ("bilstm", {}, "It needs PyTorch"),
    ],
)
def test_a_training_that_cannot_run_is_not_queued(manager, monkeypatch, model, change, message):
    import_dialogues(manager.project, "chats-dev.json", map(chat, range(2)))
    monkeypatch.setattr(extra, "find_spec", lambda name: bool(change))
    monkeypatch.chdir(ROOT)
    assert message in client_for(manager).post(url("train", manager.project, model), FORM | change).text
    assert not Job.objects.exists()


@pytest.mark.parametrize(("packages", "message"), [((), "ships no weights"), (("absent_package",), "“train” extra")])
def test_a_parser_that_cannot_run_says_so_before_any_job(manager, monkeypatch, packages, message):
    project, browser, (game,) = manager.project, client_for(manager), make_games(manager.project, 1)
    model = dataclasses.replace(REGISTRY["bertline"], packages=packages)
    monkeypatch.setitem(REGISTRY, "bertline", model)
    plan = CAMPAIGN_FORM | {"annotators": [manager.user.username], "start": "parser", "parser": "bertline"}
    pages = [
        browser.get(url("models", project)),
        browser.post(url("new-campaign", project), plan),
        browser.post(url("parse-game", project, game.pk), {"model": "bertline"}, follow=True),
    ]
    assert [message in page.text for page in pages] == [True] * 3
    assert (Job.objects.count(), Campaign.objects.count(), StoredGraph.objects.count()) == (0, 0, 0)


@needs_training
def test_a_generator_and_the_segmenter_are_queued_from_their_pages(manager):
    project, browser = manager.project, client_for(manager)
    import_dialogues(project, "all.json", map(chain_graph, make_games(project, 1, "train")))
    for name, more in {"seq2seq": {}, "segmenter": {"graphs": "imported"}}.items():
        browser.post(url("train", project, name), {"key": name, "seed": 3, "settings": "epochs=1", **more})
    first, second = run_jobs()
    assert ("at least two targets" in first.message, first.queue) == (True, "slow")
    assert (second.state, second.queue) == ("done", "slow"), second.message
    assert TrainedWeights.objects.get().card["settings"] == {"epochs": "1"}


def test_the_train_page_lists_the_settings_that_it_takes(manager, monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: True)
    page = " ".join(
        strip_tags(client_for(manager).get(url("train", manager.project, "seq2seq")).text.replace("<", " <")).split()
    )
    assert ("hidden 200 Units of each GRU" in page, "A file of word vectors" in page) == (True, False)


def test_trained_weights_download_with_their_own_extension(manager):
    file = ContentFile(b"weights", "bertline.zip")
    weights = TrainedWeights.objects.create(project=manager.project, model="bertline", card={}, file=file)
    response = client_for(manager).get(url("weights", manager.project, weights.pk))
    assert (response.getvalue(), f"{weights}.zip" in response["Content-Disposition"]) == (b"weights", True)
