from collections import Counter
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from annotator.discourse.campaigns.dealing import deal


@given(st.integers(1, 40), st.integers(1, 7), st.integers(1, 7), st.floats(0, 1), st.integers(0, 1000))
def test_work_and_blank_starts_are_shared_evenly(dialogues, annotators, overlap, share, seed):
    overlap = min(overlap, annotators)
    dealt = deal(dialogues=dialogues, annotators=annotators, overlap=overlap, blank_share=share, seed=seed)
    assert [len({hand.annotator for hand in hands}) for hands in dealt] == [overlap] * dialogues
    hands = [hand for each in dealt for hand in each]
    for counted in (hands, [hand for hand in hands if hand.blank]):
        loads = [sum(hand.annotator == person for hand in counted) for person in range(annotators)]
        assert max(loads) - min(loads) <= 1
    assert abs(sum(hand.blank for hand in hands) - share * len(hands)) <= 0.5 + 1e-9
    assert sum(len({hand.blank for hand in each}) > 1 for each in dealt) <= 1


def test_the_seed_decides():
    first, again, other = (deal(dialogues=12, annotators=4, overlap=2, blank_share=0.5, seed=s) for s in (1, 1, 2))
    assert first == again != other


def test_every_pair_shares_dialogues():
    dealt = deal(dialogues=12, annotators=4, overlap=2, blank_share=0, seed=5)
    pairs = Counter(tuple(sorted(hand.annotator for hand in hands)) for hands in dealt)
    assert pairs == dict.fromkeys(combinations(range(4), 2), 2)
