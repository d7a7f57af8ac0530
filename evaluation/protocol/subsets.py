"""Showing only some of the systems on a screen: which meet, in what order, and who gets them.

A scenario's systems are fixed when it is published, so all its evaluators judge the same texts.
That balances systems, pairs and places over the study. Each person is then given, of the next few
scenarios, the one that evens out their own share.
"""

import random
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations, islice
from math import comb

import numpy as np

from evaluation.protocol.blinding import rotated

Screen = Sequence[Sequence[str]]  # the systems behind each text, in the order shown


def _even_order(count: int, size: int, most: int) -> list[tuple[int, ...]]:
    """Each subset once, so that systems and pairs have come about equally often at every point."""
    subsets = list(combinations(range(count), size))
    members = np.array([[system in each for system in range(count)] for each in subsets], float)
    overlaps = members @ members.T
    shared_systems = np.zeros(len(subsets))
    shared_pairs = np.zeros(len(subsets))
    order = []
    for _ in range(min(most, len(subsets))):
        best = int(np.lexsort((shared_pairs, shared_systems))[0])
        order.append(subsets[best])
        shared_systems += overlaps[best]
        shared_pairs += overlaps[best] * (overlaps[best] - 1) / 2
        shared_systems[best] = np.inf
    return order


def deal_subsets(systems: Sequence[str], size: int, count: int, seed: str) -> list[frozenset[str]]:
    """For so many scenarios. No subset comes again before every other has come."""
    rng = random.Random(f"subsets {seed}")
    order = _even_order(len(systems), size, count)

    def rounds() -> Iterator[frozenset[str]]:
        while True:
            names = rng.sample(sorted(systems), len(systems))
            yield from (frozenset(names[number] for number in subset) for subset in order)

    return list(islice(rounds(), count))


def meetings(systems: int, size: int, scenarios: int, controls: int = 0) -> float:
    """In how many scenarios two given systems are shown together.

    In `controls` percent of them, a control takes a system's place.
    """
    pairs = comb(size, 2) - controls / 100 * (size - 1)
    return scenarios * pairs / comb(systems, 2)


def _places(screen: Screen) -> Iterator[Hashable]:
    for place, systems in enumerate(screen):
        yield from ((system, place, len(screen)) for system in systems)


def _shares(screen: Screen) -> Iterator[Hashable]:
    """What is to be balanced: each system, each pair, and each system in each place."""
    systems = sorted(system for text in screen for system in text)
    yield from systems
    yield from combinations(systems, 2)
    yield from _places(screen)


def _turned(screen: Screen, turn: int) -> Screen:
    return [screen[place] for place in rotated(range(len(screen)), turn)]


def even_places(screens: Iterable[Screen], evaluators: int, seed: str) -> list[list[int]]:
    """For each scenario, the place of each text in the order that its sheets are rotations of."""
    rng = random.Random(f"places {seed}")
    used: Counter[Hashable] = Counter()
    found = []
    for screen in screens:
        size = len(screen)
        shuffled = rng.sample(range(size), size)
        turns = range(evaluators % size or 1)  # whole rounds of rotations are even by themselves
        options = []
        for start in range(size):
            order = rotated(shuffled, start)
            base = [screen[text] for text in order]
            options.append((order, [key for n in turns for key in _places(_turned(base, n))]))
        order, keys = min(options, key=lambda option: sum(used[key] for key in option[1]))
        used.update(keys)
        found.append([order.index(text) for text in range(size)])
    return found


def turns_left(size: int, evaluators: int, held: Iterable[int]) -> list[int]:
    """The rotations that a scenario still lacks. A skip or a lapsed claim gives its own back."""
    left = Counter(slot % size for slot in range(evaluators)) - Counter(held)
    return sorted(left) or list(range(size))


def fairest(had: Iterable[Screen], offers: Sequence[tuple[Screen, list[int]]]) -> tuple[int, int]:
    """Which of the scenarios on offer, and which of its rotations, a person has had least of."""
    seen = Counter(key for screen in had for key in _shares(screen))
    costs = (
        (sum(seen[key] for key in _shares(_turned(screen, turn))), number, turn)
        for number, (screen, turns) in enumerate(offers)
        for turn in turns
    )
    return min(costs)[1:]
