import random
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.tokenize import NLTKWordTokenizer
from sacrebleu import BLEU

from annotator.world.game import architect_turns
from evaluation.stats.overlap import CONSTANT, Keywords, bleu_counts, bleu_of, corpus_bleu
from evaluation.stats.tokens import tokenise
from tests.corpora import mdc, mdc_games

LEXICONS = {
    "colours": ["red", "green"],
    "spatial": ["left", "under", "below"],
    "dialogue": ["place", "put", "placed", "add", "yes", "?"],
    "synonyms": {"put": ["place"], "placed": ["put"], "add": ["place"], "under": ["below"], "yes": ["sure"]},
}


@pytest.mark.parametrize(
    "text",
    [
        "Don't stack 2.5 L-shaped rows (yet), it's Kim's turn!",
        "we're gonna need 1,000 more... cannot you see?",
        "i'd use red/blue; they'll do: 50% each.",
    ],
)
def test_tokens_are_the_treebanks(text):
    assert tokenise(text) == NLTKWordTokenizer().tokenize(text.lower())


def test_sizes_are_split_and_typography_is_ignored():
    assert tokenise("It’s a 3x3×2 box. Next") == ["it", "'s", "a", "3", "x", "3", "x", "2", "box", ".", "next"]
    assert tokenise("``an 's' shape''") == tokenise("“an ‘s’ shape”") == ['"', "an", "'", "s", "'", "shape", '"']


def test_a_model_that_writes_the_real_tokens_is_not_marked_down():
    for _, events, _ in mdc_games("val"):
        for tokens in (tokenise(events[index].text) for index in architect_turns(events)):
            assert tokenise(" ".join(tokens)) == tokens


@pytest.mark.parametrize(("seed", "size", "longest"), [(0, 200, 12), (1, 3, 5), (2, 5, 3), (3, 1, 1)])
def test_bleu_is_sacrebleus(seed, size, longest):
    rng = random.Random(seed)
    said, real = ([rng.choices("abcd", k=rng.randint(least, longest)) for _ in range(size)] for least in (0, 1))
    ours, theirs = ([" ".join(tokens) for tokens in side] for side in (said, real))
    for order in (1, 2, 3, 4):
        expected = BLEU(tokenize="none", max_ngram_order=order).corpus_score(ours, [theirs]).score
        assert corpus_bleu(said, real)[order - 1] == pytest.approx(expected)
        one = BLEU(tokenize="none", max_ngram_order=order, effective_order=True)
        each = [one.sentence_score(text, [other]).score for text, other in zip(ours, theirs, strict=True)]
        assert bleu_of(bleu_counts(said, real), order, sentences=True) == pytest.approx(each)


@pytest.mark.parametrize(
    ("said", "real", "category", "counts"),
    [
        ("place another red left of the green", "put a red under it", "colours", [1, 2, 1]),
        ("place another red left of the green", "put a red under it", "all", [2, 4, 3]),
        ("red red red", "red red", "colours", [2, 3, 2]),
        ("below", "under", "spatial", [1, 1, 1]),  # listed the other way round only
        ("yes", "sure", "dialogue", [0, 1, 0]),  # a synonym that is no keyword
        ("add", "put", "dialogue", [0, 1, 1]),  # a synonym's synonym
        ("put add", "place placed", "dialogue", [2, 2, 2]),
    ],
)
def test_keywords_match_once_and_through_synonyms(said, real, category, counts):
    assert Keywords(LEXICONS).counts([said.split()], [real.split()], category).tolist() == [counts]


@given(*[st.lists(st.sampled_from(["place", "put", "placed", "add"]), min_size=4, max_size=4)] * 2)
def test_no_pairing_of_keywords_matches_more(said, real):
    same = [{"put", "place"}, {"placed", "put"}, {"add", "place"}]
    best = max(sum(a == b or {a, b} in same for a, b in zip(said, order, strict=True)) for order in permutations(real))
    assert Keywords(LEXICONS).counts([said], [real], "dialogue")[0, 0] == best


def test_keyword_counts_add_up_before_they_are_divided():
    said, real = [["red", "green", "green"], ["red"], []], [["red"], ["red"], ["green", "green", "red"]]
    assert Keywords(LEXICONS).precision_and_recall(said, real, "colours") == [50, 40]
    assert Keywords(LEXICONS).precision_and_recall(said, real, "spatial") == [None, None]


def test_the_constant_sentence_scores_what_an_independent_script_found():
    real = [tokenise(events[index].text) for _, events, _ in mdc_games("val") for index in architect_turns(events)]
    said = [tokenise(CONSTANT)] * len(real)
    assert corpus_bleu(said, real) == pytest.approx([17.5, 8.6, 4.8, 2.9], abs=0.05)
    assert Keywords(mdc().lexicons).precision_and_recall(said, real, "all") == pytest.approx([12.8, 15.4], abs=0.1)
