import pytest

from annotator.sdrt.graph import Unit
from benchmarks.bertline import from_gold, of_type, score
from parser_worker.ml.bertline.narration import algorithm_1, second_pass
from parser_worker.ml.parsing.decoding import Choice
from tests.corpora import msdc

RELATIONS = ["Acknowledgement", "Continuation", "Correction", "Narration", "Result"]
ACKNOWLEDGEMENT, CONTINUATION, CORRECTION, NARRATION, RESULT = range(5)


def units(letters):
    """A is the Architect, B the Builder, and m the Builder's moves."""
    return [
        Unit(f"u{i}", i, "Architect" if letter == "A" else "Builder", "", moves=(None,) * (letter == "m"))
        for i, letter in enumerate(letters)
    ]


def links(*triples):
    return [Choice(*triple, 0.9) for triple in triples]


GAME = units("BAmAmAmAAA")
FIRST = links(
    (0, 1, CONTINUATION),
    (1, 2, RESULT),
    (2, 3, RESULT),  # a new instruction, straight after the moves
    (4, 5, CORRECTION),  # the episode goes on
    (6, 7, ACKNOWLEDGEMENT),
    (7, 8, RESULT),  # a new instruction, after approval
    (8, 9, RESULT),  # of an instruction, so no new episode
)


def test_narration_joins_the_starts_of_episodes():
    assert algorithm_1(GAME, FIRST, RELATIONS) == [(1, 3, NARRATION, pytest.approx(0.81)), (3, 8, NARRATION, 0.81)]
    assert algorithm_1(GAME, FIRST, [name.replace("Narration", "Next") for name in RELATIONS]) == []


def test_the_first_pass_keeps_only_local_narration_and_a_pair_has_one_type():
    first = FIRST + links((7, 9, NARRATION), (5, 8, NARRATION), (1, 3, CONTINUATION))
    joined = {link[:3] for link in second_pass(GAME, first, RELATIONS)}
    assert joined - {link[:3] for link in FIRST} == {(7, 9, NARRATION), (1, 3, NARRATION), (3, 8, NARRATION)}


def test_without_an_architect_the_first_pass_stands():
    chat = [Unit(f"u{i}", i, name, "") for i, name in enumerate(["ann", "bob", "ann"])]
    assert second_pass(chat, links((0, 2, NARRATION)), RELATIONS) == links((0, 2, NARRATION))


def test_gold_links_of_other_types_give_nearly_all_narration():
    gold, found = from_gold(msdc("VAL_100"))
    assert score(of_type(gold, "Narration"), found).f1 > 0.93
