"""How often the intervals of Bradley-Terry strengths cover the truth, and pairs' tests reject a true null.

Usage: python -m benchmarks.preferences [STUDIES]
"""

import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import combinations, product
from math import exp, log

from annotator.rubrics.rubric import Criterion, Rubric
from benchmarks.rates import print_rates
from evaluation.protocol.design import Design, StudyFile, System
from evaluation.protocol.record import EvaluatorRecord, ItemRecord, JudgmentRecord, Record, ScenarioRecord
from evaluation.stats.analysis import Inputs
from evaluation.stats.coded import Coded
from evaluation.stats.preferences import preference_tables

SKILLS = (1.0, 0.3, -0.3, -1.0)
SHIFT = 0.4  # how far a target moves a system's skill, up or down
EQUAL = 0.4  # an evaluator who sees a smaller lead calls two texts equal


def paired_record(seed: int, skills: Sequence[float], targets: int, scenarios: int = 120) -> Record:
    """Three evaluators judge one pair in each scenario. They see the lead in skill with logistic noise."""
    rng = random.Random(seed)
    systems = tuple(System(f"S{number}", "upload") for number in range(len(skills)))
    design = Design(systems=systems, rubric=Rubric((Criterion("best", "Best", "ranking", ties=True),)), shown=2)
    people = [EvaluatorRecord(name, False, "", False) for name in ("E1", "E2", "E3")]
    record = Record(StudyFile(name="Simulated", seed=seed, design=design), False, [], [], people, [])
    moved = [[skill + rng.choice((-SHIFT, SHIFT)) for skill in skills] for _ in range(targets)]
    pairs = list(combinations(range(len(skills)), 2))
    time = datetime(2020, 1, 1, tzinfo=UTC)
    for number in range(scenarios):
        target, (one, other) = rng.randrange(targets), pairs[number % len(pairs)]
        record.scenarios.append(ScenarioRecord(number, f"game-{number}", 0, f"T{target}", "early", "move"))
        order = [2 * number, 2 * number + 1]
        record.items.extend(
            ItemRecord(pk, number, "", {f"S{n}": ""}) for pk, n in zip(order, (one, other), strict=True)
        )
        for person in people:
            lead = moved[target][one] - moved[target][other] + log(1 / rng.random() - 1)
            ranks = (1 + (lead < -EQUAL), 1 + (lead > EQUAL))
            record.judgments.append(
                JudgmentRecord(
                    number, person.name, order, [{"best": x} for x in ranks], "", "", 9, 1, time, False, True
                )
            )
    return record


@cache
def true_strengths() -> list[float]:
    """Zermelo's iteration on the simulation's own chances, with none of the code that is being checked."""

    def share(lead: float) -> float:
        moves = product((-SHIFT, SHIFT), (-SHIFT, SHIFT), (-EQUAL, EQUAL))
        return sum(1 / (1 + exp(-lead - sum(each))) for each in moves) / 8

    odds = [1.0] * len(SKILLS)
    wins = [sum(share(skill - rival) for rival in SKILLS) for skill in SKILLS]
    for _ in range(1000):
        odds = [won / sum(1 / (own + rival) for rival in odds) for won, own in zip(wins, odds, strict=True)]
    return [log(each) - sum(map(log, odds)) / len(odds) for each in odds]


def outcomes(seed: int, targets: int) -> Iterator[tuple[str, bool]]:
    strengths = next(preference_tables(Coded(Inputs(paired_record(seed, SKILLS, targets)))))
    for row, truth in zip(strengths.rows, true_strengths(), strict=True):
        if (cell := row.cells[0]) and cell.low is not None and cell.high is not None:
            yield "covers a strength", cell.low <= truth <= cell.high
        yield "a strength has an interval", bool(cell and cell.low is not None)
    _, equal = preference_tables(Coded(Inputs(paired_record(seed, [0] * len(SKILLS), targets))))
    for name, label, rows in (("one pair", "p", equal.rows[:1]), ("any pair after Holm", "Holm's p", equal.rows)):
        cells = (row.cells[[column.label for column in equal.columns].index(label)] for row in rows)
        yield f"false preference, {name}", any(x and x.value is not None and x.value <= 0.05 for x in cells)


if __name__ == "__main__":
    print_rates(outcomes, __doc__)
