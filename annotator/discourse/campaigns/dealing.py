"""Who annotates which dialogue, and who starts blank. The seed decides everything."""

from collections import Counter
from random import Random
from typing import NamedTuple


class Hand(NamedTuple):
    annotator: int  # an index into the campaign's annotators
    blank: bool


def deal(
    *, dialogues: int, annotators: int, overlap: int, blank_share: float, seed: int
) -> list[list[Hand]]:
    """For each dialogue, `overlap` different annotators.

    Loads differ by at most one, as do the numbers of blank starts, and people who have met least
    are put together. Blank starts fill whole dialogues, because agreement without pre-filling
    needs two people who both had none.
    """
    random = Random(seed)
    blanks = int(dialogues * overlap * blank_share + 0.5)
    load: Counter[int] = Counter()
    met: Counter[tuple[int, int]] = Counter()
    dealt = []
    for _ in range(dialogues):
        waiting = random.sample(range(annotators), annotators)
        team: list[int] = []
        for _ in range(overlap):
            costs = [(load[one], sum(met[one, other] for other in team)) for one in waiting]
            team.append(waiting.pop(costs.index(min(costs))))
        load.update(team)
        met.update((one, other) for one in team for other in team)
        dealt.append([Hand(person, place < blanks) for place, person in enumerate(team)])
        blanks -= overlap
    random.shuffle(dealt)  # or the blank ones would all come first, when people are slowest
    return dealt
