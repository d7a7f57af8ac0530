"""Importing the Builder dialogue acts."""

import json
from itertools import permutations

import pytest

from annotator.accounts.access import url
from annotator.discourse.graphs import imported_graph
from annotator.discourse.models import Comment, StoredGraph
from annotator.formats.dialogue_json import write_dialogues
from annotator.library import staging
from annotator.library.importing import import_files
from annotator.library.models import GameActs
from annotator.library.selectors import corpus_stats
from annotator.sdrt.graph import Dialogue
from tests.corpora import corpus_path
from tests.corpus_files import DIALOGUE, GAME, LOG_PATH, dialogue, dialogues, log, save, state
from tests.factories import client_for, make_project

CHAT = [
    "<Builder> All set",
    "<Architect> two reds",
    "<Builder> ok",
    "<Builder> Sure. On the left?",
    "<Architect> yes",
    "<Builder> ok",
]
OTHER = "B1-A2-C8-2000"  # it has no graph, and the file has a stray key for it
LOGS = {
    LOG_PATH: log(state(CHAT)),
    LOG_PATH.replace(GAME, OTHER): log(state(["<Builder> Morning", "<Architect> a tower", "<Builder> how tall?"])),
}
EDUS = [("Builder", "All set"), ("Architect", "two reds"), ("Builder", "ok"), ("Builder", "Sure .")]
EDUS += [("Builder", "On the left ?"), ("Architect", "yes"), ("Builder", "ok")]
GRAPHS = {"graphs.json": dialogues(dialogue(DIALOGUE, EDUS, [(1, 4, "Clarification_question")]))}
QUESTION = "Instruction-level Questions"
LINES = {  # they lack the first “ok”
    GAME: [["all set", "Greeting"], ["sure. on the left?", QUESTION], ["ok", "Display Understanding"]],
    "<Builder> nice hat\t8": [["morning", "Greeting"], ["how tall?", QUESTION]],
}
ACTS = {
    "acts.json": json.dumps(
        {key: [[f"<builder> {text}", label] for text, label in lines] for key, lines in LINES.items()}
    ).encode()
}
LABELLED = [("u0", "Greeting"), ("u3", QUESTION), ("u4", QUESTION), ("u6", "Display Understanding")]


@pytest.fixture
def add(tmp_path_factory):
    def add(project, files):
        return str(import_files(project=project, files=[(save(tmp_path_factory.mktemp("in"), files), "files")]))

    return add


def acts_of(stored):
    return [(label.unit, label.value) for label in stored.graph.labels]


def graphs(project):
    found = StoredGraph.objects.filter(game__project=project).order_by("game__name")
    return [(each.game.name, each.link_count, acts_of(each)) for each in found]


@pytest.mark.parametrize("order", [*permutations([LOGS, GRAPHS, ACTS]), [LOGS | GRAPHS | ACTS]])
def test_any_order_gives_the_same_labels_and_importing_again_changes_nothing(project, add, order):
    for files in order:
        add(project, files)
    assert graphs(project) == [(GAME, 1, LABELLED), (OTHER, 0, [("u0", "Greeting"), ("u2", QUESTION)])]
    stats = corpus_stats(project)
    assert (stats.graphs, stats.units, stats.links) == (1, 7, 1)
    before = list(StoredGraph.objects.order_by("pk").values_list("pk", "revision", "data"))
    assert add(project, LOGS | GRAPHS | ACTS).startswith("Nothing new")
    assert list(StoredGraph.objects.order_by("pk").values_list("pk", "revision", "data")) == before


def test_the_report_names_the_quirks_and_the_corpus_page_gives_the_credit(project, manager, add):
    assert "The labels of 2 games that this project lacks" in add(project, ACTS)
    said = add(project, LOGS | GRAPHS | ACTS)
    assert "In 2 games, 6 units" in said
    assert f"names no game. Its lines are those of {OTHER}." in said
    assert f"no label for 1 Builder message, in “{GAME}”" in said
    assert "Shi, Feng and Lipani 2022" in client_for(manager).get(url("corpora", project)).text


def test_an_export_with_the_acts_is_recognised_and_a_files_own_acts_stay(project, add):
    add(project, LOGS | GRAPHS | ACTS)
    exported = write_dialogues(
        Dialogue(each.game.dialogue_id, each.graph) for each in StoredGraph.objects.order_by("pk")
    )
    assert add(project, {"again.json": exported}).startswith("Nothing new")
    add(project, {"corrected.json": exported.replace(b"Greeting", b"Others")})
    assert acts_of(imported_graph(project.games.get(name=GAME))) == [("u0", "Others"), *LABELLED[1:]]
    elsewhere = make_project()
    add(elsewhere, {"labelled.json": exported})
    add(elsewhere, GRAPHS)
    assert acts_of(imported_graph(elsewhere.games.get(dialogue_id=DIALOGUE))) == LABELLED


def test_a_graph_for_labels_alone_stays_if_someone_has_used_it_but_no_longer_counts(project, manager, add):
    add(project, LOGS | ACTS)
    holder = StoredGraph.objects.get(game__name=GAME)
    Comment.objects.create(graph=holder, key="k", author=manager.user, target="u0", text="Is it?")
    assert "already had" not in add(project, GRAPHS)
    assert Comment.objects.get().graph == holder
    assert acts_of(imported_graph(holder.game)) == LABELLED


def test_the_acts_go_with_their_corpus(project, add):
    add(project, LOGS | ACTS)
    staging.withdraw(project, project.corpora.get())
    staging.clear_withdrawn(project)
    assert not GameActs._base_manager.exists()


def test_the_published_file_has_the_published_counts_and_labels_the_msdc(project):
    names = ("builder_utterance_labels.json", "msdc/DEV_32_bert.json")
    said = str(import_files(project=project, files=[(corpus_path(name), name) for name in names]))
    assert (
        "4,090 messages of 446 games: Display Understanding 1,059, Verification Questions 871, "
        "Instruction-level Questions 784, Greeting 664, Others 362, Task-level Questions 212, "
        "Status Update 86, Suggestions 52." in said
    )
    found = [each.graph for each in StoredGraph.objects.all()]
    spoken = sum(unit.speaker == "Builder" and not unit.is_action for graph in found for unit in graph.units)
    assert 0.99 * spoken <= sum(len(graph.labels) for graph in found) <= spoken
    assert (len(found), sum(len(graph.links) for graph in found)) == (32, 2232)
