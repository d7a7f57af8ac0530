"""Whether studies of the planned size find the planned difference four times in five.

The simulated evaluators share nothing with the planner's model: each turns an unseen quality into a yes or a
no, a rating or a preference. The tests are the report's.

Usage: python -m benchmarks.power [STUDIES]
"""

import argparse
from bisect import bisect_left
from dataclasses import dataclass
from itertools import combinations
from statistics import median

import numpy as np

from evaluation.stats.planning import Measure, Planner
from evaluation.stats.power import LEVEL
from evaluation.stats.resampling import Floats, Ints, flip_test, holm

# The standard deviations of a candidate's unseen quality.
TARGET, SCENARIO, CANDIDATE, EVALUATOR = 0.3, 0.4, 0.8, 0.5
MEASURES = {
    "choice": Measure("points", 100, 2 * 50**2, step=100),
    "scale": Measure("points", 4, 2 * (4 / 3) ** 2),
    "pairs": Measure("points", 100, 100**2, step=100),
}


@dataclass(frozen=True)
class Case:
    kind: str
    systems: int
    scenarios: int
    targets: int
    evaluators: int

    def clusters(self) -> Ints:
        """Some targets have several times the scenarios of others."""
        weights = 1.0 + np.arange(self.targets) % 4
        return np.random.default_rng(0).choice(self.targets, self.scenarios, p=weights / weights.sum())

    def difference(self, one: Floats, other: Floats) -> Floats:
        if self.kind == "choice":
            return np.asarray(100.0 * (one > 0) - 100.0 * (other > 0))
        if self.kind == "scale":
            return np.asarray(np.clip(np.rint(1.3 * one), -2, 2) - np.clip(np.rint(1.3 * other), -2, 2))
        return np.asarray(100.0 * np.sign(one - other) * (np.abs(one - other) > 0.3))

    def gap_for(self, difference: float) -> float:
        """In quality, between two systems whose answers differ by this much on average."""
        rng = np.random.default_rng(0)
        own = np.hypot(np.hypot(TARGET, CANDIDATE), EVALUATOR) * rng.standard_normal((2, 50_000))
        one, other = SCENARIO * rng.standard_normal(50_000) + np.concatenate([own, own[::-1]], 1).reshape(2, 2, -1)
        gaps = np.linspace(0, 8, 4000)
        found = bisect_left(gaps, difference, key=lambda gap: self.difference(one + gap / 2, other - gap / 2).mean())
        return float(gaps[found])

    def study(self, clusters: Ints, gap: float, rng: np.random.Generator) -> list[tuple[Floats, Ints]]:
        """For each pair of systems, the sheets' differences and the scenarios in which they meet.

        The first system is better than the second, and the others lie between.
        """
        size = len(clusters)
        quality = (
            np.array([gap / 2, -gap / 2, *[0] * (self.systems - 2)])[:, None, None]
            + TARGET * rng.standard_normal((self.systems, self.targets, 1))[:, clusters]
            + SCENARIO * rng.standard_normal((size, 1))
            + CANDIDATE * rng.standard_normal((self.systems, size, 1))
            + EVALUATOR * rng.standard_normal((self.systems, size, self.evaluators))
        )
        pairs = list(combinations(range(self.systems), 2))
        dealt = rng.permutation(size) % len(pairs)
        found = []
        for number, (one, other) in enumerate(pairs):
            met = np.flatnonzero(dealt == number) if self.kind == "pairs" else np.arange(size)
            found.append((self.difference(quality[one, met], quality[other, met]), met))
        return found

    def planner(self, pilot: int, rng: np.random.Generator) -> Planner:
        """From a pilot of so many scenarios, three to a target, in which the systems differ a little."""
        clusters = np.arange(pilot) // 3
        wide = Case(self.kind, self.systems, pilot, pilot // 3 + 1, 3)
        parts = []
        for differences, met in wide.study(clusters, 0.5, rng):
            scenarios = np.repeat(met, 3)
            parts.append((differences.ravel(), scenarios, clusters[scenarios]))
        variation = MEASURES[self.kind].observed(parts)
        assert variation
        return Planner(self.systems, 2 if self.kind == "pairs" else self.systems, MEASURES[self.kind], variation)

    def found(self, clusters: Ints, difference: float, studies: int, rng: np.random.Generator) -> float:
        """The percentage of studies in which the first pair differs after Holm's correction."""
        gap = self.gap_for(difference)
        hits = 0
        for seed in range(studies):
            pairs = self.study(clusters, gap, rng)
            tests = (flip_test(values.mean(1), clusters[met], seed) for values, met in pairs)
            first = next(tests)
            if LEVEL / len(pairs) < first <= LEVEL:  # only then do the other pairs matter
                first = holm([first, *tests])[0] or 0
            hits += first <= LEVEL
        return 100 * hits / studies


CASES = (
    Case("choice", 2, 100, 35, 3),
    Case("choice", 3, 100, 11, 3),
    Case("choice", 6, 300, 35, 1),
    Case("scale", 3, 60, 20, 3),
    Case("scale", 6, 500, 150, 2),
    Case("pairs", 2, 100, 35, 3),
    Case("pairs", 4, 600, 35, 3),
    Case("pairs", 6, 450, 35, 3),
)


def check(case: Case, studies: int, pilot: int = 30_000) -> tuple[float, float, int, float]:
    """The smallest difference and how often it is found. Then the size for a larger one, and the same."""
    rng = np.random.default_rng(21)
    planner = case.planner(pilot, rng)
    clusters = case.clusters()
    smallest = planner.smallest(clusters, case.evaluators)
    assert smallest
    fewer = planner.fewest(1.2 * smallest, clusters, case.evaluators)
    assert fewer
    at_size = case.found(clusters[:fewer], 1.2 * smallest, studies, rng)
    return smallest, case.found(clusters, smallest, studies, rng), fewer, at_size


def small_pilots(case: Case, scenarios: int) -> list[float]:
    """The true power at the smallest difference that each of 200 pilots promises, in order."""
    rng = np.random.default_rng(2)
    truth = case.planner(30_000, rng)
    clusters = case.clusters()
    promised = (case.planner(scenarios, rng).smallest(clusters, case.evaluators) for _ in range(200))
    return sorted(100 * truth.power(each or truth.measure.largest, clusters, case.evaluators) for each in promised)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="?", type=int, default=1000)
    studies = parser.parse_args().studies
    for case in CASES:
        smallest, found, fewer, at_size = check(case, studies)
        print(f"{case}: {smallest} is found in {found:.1f}%; a fifth more in {at_size:.1f}% with {fewer} scenarios")
    powers = small_pilots(CASES[0], 60)
    usual = f"4 in 5 from {powers[20]:.0f} to {powers[-21]:.0f}%"
    print(f"Pilots of 60 scenarios: median power {median(powers):.0f}%, {usual}")


if __name__ == "__main__":
    main()
