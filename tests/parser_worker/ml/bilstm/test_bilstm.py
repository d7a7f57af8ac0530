import json
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.errors import UserError
from annotator.sdrt.cycles import find_cycle
from annotator.sdrt.graph import Dialogue, Graph, Link, Unit
from annotator.sdrt.moves import read_moves
from benchmarks.corrections import correct, edits, fixed, live, steps
from benchmarks.reliability import reliability
from evaluation.stats.graph_scores import score_graphs
from parser_worker.ml.bilstm.candidates import candidate_pairs
from parser_worker.ml.bilstm.parser import BilstmParser
from parser_worker.ml.bilstm.roles import number_speakers, unit_kinds
from parser_worker.ml.bilstm.settings import FORMAT
from tests.corpora import msdc

FOLDER = files("parser_worker.ml.bilstm")
WEIGHTS = (FOLDER / "bilstm.onnx").read_bytes()
CARD = json.loads((FOLDER / "bilstm.json").read_bytes())
EPISODE = [
    ("Architect", "now stack two red blocks beside the marker"),
    ("Builder", "on which side of the marker?"),
    ("Architect", "on its left side"),
    ("Builder", "place red 0 1 0, place red 0 2 0"),
    ("Architect", "great, that looks lovely"),
]


@pytest.fixture(scope="module")
def parser():
    return BilstmParser(WEIGHTS)


def units_of(turns):
    return [
        Unit(f"id{i}", i, speaker, text, moves=(None,) * len(read_moves(text)))
        for i, (speaker, text) in enumerate(turns)
    ]


def assert_sound(links, units):
    ids = {unit.id for unit in units}
    assert not find_cycle(links)
    assert len({(link.source, link.target) for link in links}) == len(links)
    for link in links:
        assert {link.source, link.target} <= ids
        assert (link.origin, link.model) == ("suggested", "bilstm")
        assert 0 < link.confidence == round(link.confidence, 4) <= 1


def test_the_shipped_weights_reach_the_scores_on_their_card(parser):
    gold = msdc("DEV_32")
    predicted = [Dialogue(d.id, Graph(d.graph.units, tuple(parser.parse(d.graph.units)))) for d in gold]
    scores = score_graphs(gold, predicted)
    assert scores.link.f1 >= 0.895
    assert scores.typed.f1 >= 0.81
    for label, score in (("Link F1 on DEV_32", scores.link), ("Typed F1 on DEV_32", scores.typed)):
        assert float(CARD["scores"][label].split()[0]) == pytest.approx(score.f1, abs=0.002)
    sure = [each for each in reliability(gold, predicted) if each.low >= 0.9]
    assert sum(each.links for each in sure) >= scores.typed.predicted / 2
    assert sum(each.links * each.right for each in sure) >= 0.95 * sum(each.links for each in sure)


def test_suggesting_again_saves_a_simulated_annotator_edits(parser):
    graphs = [dialogue.graph for dialogue in msdc("DEV_32")[:6]]
    before = sum(edits(correct(graph, fixed(parser.parse(graph.units)), "rejecting")) for graph in graphs)
    assert sum(edits(correct(graph, live(parser, graph.units))) for graph in graphs) < 0.8 * before


def test_the_simulated_annotator_counts_each_kind_of_edit():
    def links(*triples):
        return tuple(Link(f"id{source}", f"id{target}", name, "suggested") for source, target, name in triples)

    gold = Graph(tuple(units_of(EPISODE)), links((0, 1, "A"), (1, 2, "A"), (1, 3, "A"), (3, 4, "A"), (3, 4, "B")))
    suggested = fixed(links((0, 1, "A"), (1, 2, "B"), (2, 3, "A"), (3, 4, "B")))
    shared = {"accepted": 2, "relabelled": 1}
    keys = {"edit keys": 6, "all keys": 12}
    assert correct(gold, suggested, "rejecting") == shared | {"rejected": 1, "added": 2} | keys
    keys = {"edit keys": 5, "all keys": 11}
    assert correct(gold, suggested, "replacing") == shared | {"replaced": 1, "added": 1} | keys

    # The editor refuses a link that would close a cycle, so the suggestion in its way must go first.
    backward = Graph(gold.units, links((2, 1, "Comment")))
    made = [step.moving + step.keys for step in steps(backward, fixed(links((1, 2, "Result"))))]
    assert made == [["ArrowDown", "ArrowDown", "Backspace"], ["ArrowUp", "0", "1", "m"]]


def test_decisions_hold_in_every_window_whatever_their_type_or_length(parser):
    units = units_of(EPISODE * 80)
    reading = parser.read(units)
    assert parser.suggest(reading, [], []).links == parser.parse(units)
    confirmed = [Link("id352", "id353", "Unheard of", "drawn"), Link("id399", "id0", "Comment", "drawn")]
    rejected = [("id2", "id3"), ("id362", "id363"), ("gone", "id5")]
    links, alternatives = parser.suggest(reading, confirmed, rejected)
    assert not {link.key[:2] for link in links + alternatives} & {*rejected, ("id352", "id353")}
    assert len(links) > 300
    assert not find_cycle(links + confirmed)


def test_the_card_lists_the_training_games_and_no_others():
    assert set(CARD["games"]) == {dialogue.id for part in ("TRAIN_307", "VAL_100") for dialogue in msdc(part)}


def test_a_plain_exchange_gets_its_obvious_links(parser):
    links = parser.parse(units_of([("Builder", "ready"), *EPISODE]))
    assert {link.key for link in links} >= {
        ("id1", "id2", "Clarification_question"),
        ("id2", "id3", "Question-answer_pair"),
        ("id3", "id4", "Result"),
        ("id4", "id5", "Acknowledgement"),
    }


def test_undoing_a_move_makes_a_correction(parser):
    def corrects(moves):
        turns = [("Builder", "ready"), *EPISODE[:4], ("Architect", "one further left"), ("Builder", moves)]
        return ("id4", "id6", "Correction") in {link.key for link in parser.parse(units_of(turns))}

    assert corrects("pick red 0 2 0, pick red 0 1 0, place red 1 1 0, place red 1 2 0")
    assert not corrects("place red 1 1 0, place red 1 2 0")


@pytest.mark.parametrize("count", [0, 1])
def test_too_few_units_have_no_links(parser, count):
    assert parser.parse(units_of(EPISODE[:count])) == []


@pytest.mark.parametrize(
    "text",
    ["", " \n", "👍🏽 完成", "\ud83d", "9" * 100_000, "go " * 300_000, "1rh1p 0rh1p " * 5000, "place red 9999 -9 0"],
    ids=["empty", "blank", "emoji", "surrogate", "number", "huge", "many moves", "far move"],
)
def test_odd_texts_are_parsed(parser, text):
    units = units_of([*EPISODE, ("Builder", text), *EPISODE])
    links = parser.parse(units)
    assert len(links) >= len(EPISODE)
    assert_sound(links, units)


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(EPISODE) | st.tuples(st.sampled_from(["Architect", "Kim", ""]), st.text()), min_size=2))
def test_any_dialogue_gets_a_sound_graph(parser, turns):
    units = units_of(turns)
    assert_sound(parser.parse(units), units)


def test_a_long_dialogue_is_parsed_in_bounded_memory_with_no_seams(parser):
    units = units_of(EPISODE * 200)  # four windows
    tracemalloc.start()
    scores = parser.score(units)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30e6
    everywhere = np.column_stack(candidate_pairs(unit_kinds(units), number_speakers(units)))
    scored = list(map(tuple, np.column_stack(scores[:2]).tolist()))
    assert len(set(scored)) == len(scored)
    assert set(scored) <= set(map(tuple, everywhere.tolist()))
    links = parser.parse(units)
    assert_sound(links, units)
    assert {link.key for link in links} >= {(f"id{i}", f"id{i + 1}", "Result") for i in range(2, 1000, 5)}


def test_threads_can_share_a_parser(parser):
    dialogues = [units_of(EPISODE * count) for count in range(1, 13)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parser.parse, dialogues)) == [parser.parse(units) for units in dialogues]


@pytest.mark.parametrize("weights", [b"", b"not a model", WEIGHTS[:1000]], ids=["empty", "text", "cut short"])
def test_damaged_weights_are_refused(weights):
    with pytest.raises(UserError, match="not weights of the bilstm parser"):
        BilstmParser(weights)


@pytest.mark.parametrize(("other", "message"), [(FORMAT + 1, "newer release.*Upgrade"), (0, "damaged")])
def test_weights_in_a_format_that_no_release_so_far_wrote_are_refused(other, message):
    with pytest.raises(UserError, match=message):
        BilstmParser(WEIGHTS.replace(b'"format":%d' % FORMAT, b'"format":%d' % other))


def test_parsing_needs_no_training_packages():
    script = "import sys; sys.modules.update(torch=None, onnx=None); import parser_worker.ml.bilstm.parser"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=str(files("parser_worker").parent))
