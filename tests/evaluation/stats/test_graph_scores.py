import random

import msgspec
import pytest
from sklearn.metrics import precision_recall_fscore_support

from annotator.errors import UserError
from annotator.sdrt.graph import Dialogue, Graph, Group, Link, Unit
from annotator.sdrt.moves import read_moves
from evaluation.stats.graph_scores import Score, score_graphs
from tests.corpora import msdc


def dialogue(texts, links=(), name="d", prefix="u", groups=()):
    units = tuple(
        Unit(f"{prefix}{i}", i, "Builder", text, moves=(None,) * len(read_moves(text))) for i, text in enumerate(texts)
    )
    links = tuple(Link(f"{prefix}{x}", f"{prefix}{y}", kind, "imported") for x, y, kind in links)
    return Dialogue(name, Graph(units, links, groups))


def counts(score):
    return score.correct, score.predicted, score.gold


def test_scores_equal_those_of_scikit_learn_over_every_possible_link():
    rng, size, types = random.Random(0), 7, ["A", "B", "C"]
    texts = [f"word {i}" for i in range(size)]
    pairs = [(d, x, y) for d in range(12) for x in range(size) for y in range(size) if x != y]
    truth = [[rng.random() < 0.2 for _ in types] for _ in pairs]
    guess = [[rng.random() < (0.7 if right else 0.1) for right in row] for row in truth]

    def dialogues(table):
        links = [(*p, t) for p, row in zip(pairs, table, strict=True) for t, on in zip(types, row, strict=True) if on]
        return [dialogue(texts, [link[1:] for link in links if link[0] == d], str(d)) for d in range(12)]

    def figures(score):
        return pytest.approx((score.precision, score.recall, score.f1))

    scores = score_graphs(dialogues(truth), dialogues(guess)[::-1])
    linked = [[any(row) for row in table] for table in (truth, guess)]
    assert figures(scores.link) == precision_recall_fscore_support(*linked, average="binary")[:3]
    assert figures(scores.typed) == precision_recall_fscore_support(truth, guess, average="micro")[:3]
    for name, *expected, support in zip(types, *precision_recall_fscore_support(truth, guess), strict=True):
        assert figures(scores.by_type[name]) == tuple(expected)
        assert scores.by_type[name].gold == support


def test_attaching_to_the_previous_unit_has_its_known_link_score():
    gold = msdc("DEV_32")
    chains = [
        dialogue([u.text for u in d.graph.units], [(i - 1, i, "Result") for i in range(1, len(d.graph.units))], d.id)
        for d in gold
    ]
    scores = score_graphs(gold, chains)
    assert (scores.typed.gold, scores.typed.predicted) == (2232, 1860 - 32)
    assert scores.link.f1 == pytest.approx(0.773, abs=5e-4)


def test_direction_matters_and_a_pair_with_two_types_is_one_link():
    gold = dialogue("abc", [(0, 1, "A"), (0, 1, "B"), (2, 1, "A")])
    scores = score_graphs([gold], [dialogue("abc", [(0, 1, "B"), (1, 2, "A")], prefix="other")])
    assert (counts(scores.link), counts(scores.typed)) == ((1, 2, 2), (1, 2, 3))
    assert list(scores.by_type) == ["A", "B"]


def test_units_are_matched_by_span_when_the_splits_differ():
    gold = dialogue(["a tower", "but short", "is it tall?", "no"], [(0, 1, "A"), (1, 2, "A"), (2, 3, "A")])
    guess = dialogue(["a tower but short", "is it  tall ?", "no"], [(0, 1, "A"), (1, 2, "A")])
    assert counts(score_graphs([gold], [guess]).typed) == (1, 2, 3)


def test_moves_are_matched_apart_from_speech_and_in_either_spelling():
    gold = dialogue(["go", "place red 0 1 0, pick red 0 1 0", "stop"], [(0, 1, "A"), (1, 2, "B")])
    reordered = dialogue(["go", "stop", "1rh1p 0rh1p"], [(0, 2, "A"), (2, 1, "B")])
    split = dialogue(["go", "1rh1p", "stop", "0rh1p"], [(0, 1, "A"), (1, 2, "B")])
    assert counts(score_graphs([gold], [reordered]).typed) == (2, 2, 2)
    assert counts(score_graphs([gold], [split]).typed) == (0, 2, 2)


SPEECH = ["start with a tower of three", "red & blue", "in the far corner of the grid", "is that tall enough?"]
CHAIN = [(0, 1, "A"), (1, 2, "A"), (2, 3, "A")]


def test_a_few_lost_characters_shift_no_span():
    gold = dialogue([text.replace("&", "") for text in SPEECH], CHAIN)
    scores = score_graphs([gold], [dialogue(SPEECH, CHAIN)])
    assert (counts(scores.typed), scores.differing) == ((3, 3, 3), ("d",))
    assert counts(score_graphs([dialogue(SPEECH, CHAIN)], [gold]).typed) == (3, 3, 3)
    assert score_graphs([gold], [gold]).differing == ()
    miscut = [SPEECH[0], SPEECH[1], "in the far corner of the", "grid is that tall enough?"]
    assert counts(score_graphs([gold], [dialogue(miscut, CHAIN)]).typed) == (1, 3, 3)


def test_a_message_that_the_gold_lacks_matches_nothing():
    guess = dialogue([SPEECH[0], "hm", *SPEECH[1:]], [(0, 1, "A"), (1, 2, "A"), (2, 3, "A"), (3, 4, "A")])
    assert counts(score_graphs([dialogue(SPEECH, CHAIN)], [guess]).typed) == (2, 4, 3)


def test_moves_that_one_side_lacks_neither_part_units_nor_excuse_a_wrong_cut():
    gold = dialogue(["go", "1rh1p 1rh2p", "more", "1bh3p 1bh4p"], CHAIN)
    logged = dialogue(["go", "1gb1a 0gb1a 1rh1p 1rh2p", "more", "1bh3p 1yc1a 1bh4p 0yc1a"], CHAIN)
    miscut = dialogue(["go", "1gb1a 0gb1a 1rh1p", "more", "1rh2p 1bh3p 1bh4p"], CHAIN)
    assert [score_graphs([gold], [guess]).typed.correct for guess in (logged, miscut)] == [3, 0]


def test_empty_units_stay_distinct():
    texts = ["a", "", " "]
    assert score_graphs([dialogue(texts, [(0, 1, "A")])], [dialogue(texts, [(0, 2, "A")])]).link.correct == 0


def test_groups_are_matched_by_their_members():
    gold = dialogue("abcd", [(0, 9, "A")], groups=(Group("u9", ("u1", "u2")),))
    same = dialogue("abcd", [(0, 8, "A")], groups=(Group("u8", ("u2", "u1")),))
    other = dialogue("abcd", [(0, 9, "A")], groups=(Group("u9", ("u1", "u3")),))
    assert [score_graphs([gold], [guess]).typed.correct for guess in (same, other)] == [1, 0]


def test_repeated_ids_pair_by_position_and_unpaired_dialogues_are_reported():
    first, second, third = (dialogue(texts, [(0, 1, "A")]) for texts in ("ab", "cd", "ef"))
    scores = score_graphs([first, second, third], [first, dialogue("xy", [(0, 1, "A")], "stray"), second])
    assert counts(scores.typed) == (2, 2, 3)
    assert (scores.dialogues, scores.missing, scores.extra) == (3, ("d#3",), ("stray",))


def test_undefined_figures_are_none():
    bare, linked = dialogue("ab"), dialogue("ab", [(0, 1, "A")])
    assert score_graphs([bare], [bare]).link == Score(None, None, None, 0, 0, 0)
    assert score_graphs([bare], [linked]).by_type == {"A": Score(0.0, None, 0.0, 0, 1, 0)}
    assert msgspec.to_builtins(score_graphs([linked], [bare]))["typed"]["precision"] is None


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["one", "too", "1rh1p"], "same text, .* at gold unit 1 the gold has “wo” and the prediction has “oo”"),
        (["one", "two", "three", "1rh1p"], "at the end the gold has nothing more and the prediction has “three”"),
        (["one", "two"], "same moves, .* at gold unit 2 the gold has “place red 0 1 0”"),
    ],
)
def test_very_different_content_is_refused_with_its_place(texts, message):
    with pytest.raises(UserError, match=f"Dialogue d: .*{message}"):
        score_graphs([dialogue(["one", "two", "1rh1p"])], [dialogue(texts)])


def test_files_with_nothing_in_common_are_refused():
    with pytest.raises(UserError, match="No predicted dialogue"):
        score_graphs([dialogue("ab")], [dialogue("ab", name="other")])
    with pytest.raises(UserError, match="no gold dialogues"):
        score_graphs([], [dialogue("ab")])
