"""How often the report's intervals cover the truth, and its tests reject a true null, in simulated studies.

Usage: python -m benchmarks.intervals [STUDIES]
"""

from collections.abc import Iterator
from functools import cache
from itertools import product
from math import prod

from annotator.rubrics.rubric import Rubric, default_rubric
from benchmarks.rates import print_rates
from benchmarks.simulation import CARE, SKILLS, simulated_record
from evaluation.stats.analysis import Inputs
from evaluation.stats.coded import Coded
from evaluation.stats.study_agreement import agreement_tables
from evaluation.stats.study_results import result_tables
from evaluation.stats.study_significance import significance_tables
from evaluation.stats.tables import Cell, Table

_RUBRIC = Rubric(default_rubric().criteria[1:])
_LABELS = range(4)


def _true(skill: float, label: int) -> float:
    return (1 - skill) / 3 if label else skill


def _given(truth: int, label: int) -> float:
    return CARE * (truth == label) + (1 - CARE) / 4


def _majority(skill: float, label: int) -> float:
    threes = [three for three in product(_LABELS, repeat=3) if three.count(label) > 1]
    return 100 * sum(_true(skill, t) * prod(_given(t, each) for each in three) for t in _LABELS for three in threes)


@cache
def _truths() -> dict[str, float]:
    """Worked out from the simulation's own probabilities, with none of the code that is being checked."""
    skill = sum(SKILLS.values()) / len(SKILLS)
    agree = sum(_given(0, label) ** 2 for label in _LABELS)
    shares = [sum(_true(skill, truth) * _given(truth, label) for truth in _LABELS) for label in _LABELS]
    chance, gwet = sum(share**2 for share in shares), sum(share * (1 - share) for share in shares) / 3
    return {
        "common": _majority(SKILLS["planner"], 0),
        "rare": _majority(SKILLS["human"], 1),
        "alpha": (agree - chance) / (1 - chance),
        "ac1": (agree - gwet) / (1 - gwet),
        "difference": 100 * CARE * (SKILLS["human"] - SKILLS["planner"]),
    }


def _column(table: Table, label: str) -> list[Cell]:
    index = [column.label for column in table.columns].index(label)
    return [cell for row in table.rows if (cell := row.cells[index])]


def _study(seed: int, targets: int, skills: dict[str, float]) -> Coded:
    return Coded(Inputs(simulated_record(seed, targets=targets, rubric=_RUBRIC, skills=skills)))


def outcomes(seed: int, targets: int) -> Iterator[tuple[str, bool]]:
    """Of a study of 100 scenarios, three systems and three evaluators."""
    study = _study(seed, targets, SKILLS)
    majority, agreement, differences = (
        next(make(study)) for make in (result_tables, agreement_tables, significance_tables)
    )
    for name, cell, truth in (
        ("covers a common label's share", _column(majority, "Full")[1], "common"),
        ("covers a rare label's share", _column(majority, "Partial")[0], "rare"),
        ("covers alpha", _column(agreement, "Alpha")[0], "alpha"),
        ("covers Fleiss' kappa", _column(agreement, "Fleiss' kappa")[0], "alpha"),
        ("covers AC1", _column(agreement, "Gwet's AC1")[0], "ac1"),
        ("covers a difference", _column(differences, "Difference")[0], "difference"),
    ):
        if cell.low is not None and cell.high is not None:
            yield name, cell.low <= _truths()[truth] <= cell.high

    def rejects(cells: list[Cell]) -> bool:
        return any(cell.value is not None and cell.value <= 0.05 for cell in cells)

    yield "finds a true difference", rejects(_column(differences, "Holm's p")[:1])
    equal, position, _ = significance_tables(_study(seed, targets, dict.fromkeys(SKILLS, 0.5)))
    yield "false difference, one pair", rejects(_column(equal, "p")[:1])
    yield "false difference, any pair after Holm", rejects(_column(equal, "Holm's p"))
    yield "false position bias", rejects(_column(position, "p"))


if __name__ == "__main__":
    print_rates(outcomes, __doc__)
