import numpy as np
import pytest

from annotator.sdrt.graph import Unit
from annotator.sdrt.moves import read_moves
from parser_worker.ml.bilstm.building import find_rework, net_change
from parser_worker.ml.bilstm.candidates import candidate_pairs
from parser_worker.ml.bilstm.roles import Kind, number_speakers, unit_kinds
from parser_worker.ml.bilstm.words import MAX_WORDS, UNKNOWN, Vocabulary, choose_vocabulary, unit_words
from parser_worker.ml.parsing.windows import WINDOW, windows
from tests.corpora import msdc


def unit(text="hello", speaker="Builder"):
    return Unit("u", 0, speaker, text, moves=(None,) * len(read_moves(text)))


def test_words_ignore_case_and_the_spacing_of_marks():
    assert unit_words(unit("Isn’t it 3x3..?")) == unit_words(unit("isn ' t it 3 x 3 .... ?"))


def test_a_huge_text_keeps_both_its_ends():
    words = unit_words(unit("but " + "very " * 100_000 + "tall?"))
    assert (len(words), words[0], words[-1]) == (MAX_WORDS, "but", "?")


def test_a_misspelled_word_keeps_its_stem():
    vocabulary = Vocabulary(choose_vocabulary([unit("diagonal diagonal")]))
    words, places = vocabulary.encode([["diagonal", "diagnal"], ["zebra"]])
    (right, wrong), (other, repeated) = words[places].tolist()
    assert UNKNOWN not in right
    assert wrong == [UNKNOWN, right[1]]
    assert other == repeated == [UNKNOWN, UNKNOWN]


@pytest.mark.parametrize(
    ("speakers", "builders"),
    [(["Architect", " builder"], [1]), (["Architect", "Kim"], [1]), (["Kim", "Lee", "Kim", ""], [0, 2])],
)
def test_roles_are_found_for_any_names(speakers, builders):
    kinds = unit_kinds([unit(speaker=name) for name in speakers])
    assert np.flatnonzero(kinds == Kind.BUILDER).tolist() == builders


def test_whoever_moves_blocks_is_the_builder():
    units = [unit(speaker="Kim"), unit(speaker="Lee"), unit("place red 0 1 0", "Lee")]
    assert unit_kinds(units).tolist() == [Kind.ARCHITECT, Kind.BUILDER, Kind.ACTION]


def test_undoing_is_blamed_on_the_unit_that_left_the_block():
    texts = [
        "place red 0 1 0, place red 0 2 0, pick red 0 1 0",
        "place blue 0 1 0",
        "pick blue 0 1 0, pick red 0 2 0, place red 0 2 0",
        "place green 0 1 0",
    ]
    rework = find_rework([net_change(unit(text)) for text in texts])
    assert np.argwhere(rework.undone).tolist() == [[1, 2]]
    assert np.argwhere(rework.restored).tolist() == [[2, 3]]
    assert np.argwhere(rework.touching).tolist() == [[0, 1], [0, 3]]


def test_candidates_cover_nearly_every_gold_link():
    covered = []
    for dialogue in msdc("VAL_100"):
        units = dialogue.graph.units
        pairs = zip(*candidate_pairs(unit_kinds(units), number_speakers(units)), strict=True)
        candidates = {(units[source].id, units[target].id) for source, target in pairs}
        covered += [(link.source, link.target) in candidates for link in dialogue.graph.links]
    assert np.mean(covered) > 0.998


@pytest.mark.parametrize("count", [0, 1, WINDOW, WINDOW + 1, 2000])
def test_windows_answer_for_each_unit_once(count):
    assert [range(w.start, w.stop)[i] for w in windows(count) for i in w.core] == list(range(count))
