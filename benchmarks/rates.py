"""How often something happens in simulated studies, which are seeded 0, 1, 2 and so on."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable

Outcomes = Callable[[int, int], Iterable[tuple[str, bool]]]  # of one study, from its seed and its number of targets


def rates(outcomes: Outcomes, studies: int, targets: int) -> dict[str, float]:
    found = defaultdict(list)
    for seed in range(studies):
        for name, happened in outcomes(seed, targets):
            found[name].append(happened)
    return {name: sum(each) / len(each) for name, each in found.items()}


def print_rates(outcomes: Outcomes, description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("studies", type=int, nargs="?", default=1000)
    studies = parser.parse_args().studies
    for targets in (11, 35):
        for outcome, rate in rates(outcomes, studies, targets).items():
            print(f"{targets} targets: {outcome}: {rate:.1%}", flush=True)
