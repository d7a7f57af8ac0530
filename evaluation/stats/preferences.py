"""Which of two systems people prefer, from pairs, or from rankings taken as all their pairs."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from evaluation.stats.bradley_terry import reaches, strengths
from evaluation.stats.coded import Coded, Question, group_means
from evaluation.stats.resampling import (
    Bools,
    Floats,
    Ints,
    flip_test,
    holm,
    interval_of,
    resampled_sums,
    statistic,
    tidy,
)
from evaluation.stats.study_pairing import outcomes
from evaluation.stats.tables import (
    Cell,
    Cells,
    Column,
    Row,
    Table,
    mean_cell,
    size_cells,
    size_columns,
)

UNCONNECTED = "the pairs do not connect the systems"
AWAITED = "it was added, and has yet to be judged"
_COMPARISON = (
    "A comparison is one evaluator's word on two systems, so a ranking makes one for each two of "
    "its systems. The same rank is a tie. So is the same text, even if nobody had to be asked."
)
# For each two systems, by their numbers: each comparison's scenario, and what the first won in it.
Comparisons = dict[tuple[int, int], tuple[Ints, Floats]]


def _comparisons(coded: Coded, question: Question) -> Comparisons:
    pairs = combinations(enumerate(coded.systems), 2)
    return {(i, j): outcomes(coded, question, one, other) for (i, one), (j, other) in pairs}


def _preferences(coded: Coded, question: Question, compared: Comparisons) -> Table:
    clusters = coded.scenario_cluster
    seed = coded.study.seed
    shares = [group_means(at, won, len(clusters)) for at, won in compared.values()]
    known = [~np.isnan(share) for share in shares]
    ps = [
        flip_test(share[met] - 0.5, clusters[met], seed) if met.any() else None
        for share, met in zip(shares, known, strict=True)
    ]
    rows = []
    for pair, share, *p_values in zip(compared, shares, ps, holm(ps), strict=True):
        won = compared[pair][1]
        one, other = (coded.systems[number] for number in pair)
        counts = [Cell(int((won == result).sum())) for result in (1, 0.5, 0)]
        rate = mean_cell(100 * share, clusters, seed)
        if not rate.n:
            rate = replace(rate, reason="never compared")
        tests = [Cell(p, rate.n, reason=None if rate.n else rate.reason) for p in p_values]
        cells: Cells = [*counts, rate, *tests, *size_cells(rate)]
        rows.append(Row([one, other], cells, {"system": one, "versus": other}))
    columns = [Column(label, "amount") for label in ("Wins", "Ties", "Losses")]
    columns += [Column("Win rate", "percent"), Column("p", "p"), Column("Holm's p", "p")]
    definition = (
        f"A's wins, ties and losses against B. {_COMPARISON} The win rate counts a tie as half a "
        "win, and is the mean of the scenarios' rates. p is two-sided, for a rate of 50%, from a "
        f"permutation test that flips whole {coded.resampled}. "
        "Holm's correction is over this table."
    )
    criterion = question.criterion
    return Table(
        f"preferences-{criterion.name}",
        "differences",
        f"{criterion.label}: wins, ties and losses",
        definition,
        ["System A", "System B"],
        [*columns, *size_columns("Scenarios")],
        rows,
        {"criterion": criterion.name},
    )


def _wins(coded: Coded, compared: Comparisons) -> Floats:
    """In each cluster, how often each system beat each."""
    size = len(coded.systems)
    clusters = int(coded.scenario_cluster.max(initial=0)) + 1
    wins = np.zeros((clusters, size, size))
    for (one, other), (at, won) in compared.items():
        wins[:, one, other] = np.bincount(coded.scenario_cluster[at], won, clusters)
        wins[:, other, one] = np.bincount(coded.scenario_cluster[at], 1 - won, clusters)
    return wins


def _why_unbounded(system: int, wins: Floats) -> str:
    if not wins[:, system].any():
        return "it won every comparison"
    if not wins[system].any():
        return "it lost every comparison"
    return "its group won or lost every comparison with the rest"


def _fitted(wins: Floats, among: Bools, seed: int) -> Iterator[Cell]:
    """The strengths of some systems, from their comparisons with each other."""
    size = int(among.sum())
    flat = wins[:, among][:, :, among].reshape(len(wins), -1)
    units, columns = np.nonzero(flat)
    terms = statistic(lambda sums: sums, size * size, (units, columns, flat[units, columns]))
    sums, clusters = resampled_sums(terms, np.arange(len(wins)), seed)
    values = strengths(flat.sum(0).reshape(1, size, size))[0]
    for value, resampled in zip(values, strengths(sums.reshape(-1, size, size)).T, strict=True):
        yield Cell(tidy(value), **vars(interval_of(resampled, clusters)))


def strength_cells(wins: Floats, seed: int) -> list[Cell]:
    """From each cluster's table of wins.

    A system that always wins has no finite strength. As it grows, the others' strengths tend to
    those that they have among themselves, so the largest group that has some keeps them.
    """
    total = wins.sum(0)
    systems = range(len(total))
    if not reaches(total + total.T > 0).all():
        return [Cell(None, reason=UNCONNECTED) for _ in systems]
    above = reaches(total > 0)
    groups = above & above.T
    group = groups[groups.sum(1).argmax()]
    group &= group.sum() > 1
    fitted = _fitted(wins, group, seed)
    return [
        next(fitted) if group[n] else Cell(None, reason=_why_unbounded(n, total)) for n in systems
    ]


def _strengths(coded: Coded, question: Question, compared: Comparisons) -> Table:
    wins = _wins(coded, compared)
    met = wins.sum(1) + wins.sum(2)
    # Adding a system must not take away what the first ones' judgments had already shown.
    added = [wave.system for wave in coded.layout.added.values()]
    present = met.any(0) | [system not in added for system in coded.systems]
    fitted = strength_cells(wins[:, present][:, :, present], coded.study.seed)
    in_turn = iter(fitted)
    cells = [next(in_turn) if is_there else Cell(None, reason=AWAITED) for is_there in present]
    rows = []
    for system, cell, own in zip(coded.systems, cells, met.T, strict=True):
        n = round(own.sum())
        sizes = [Cell(n), Cell(int(np.count_nonzero(own)))]
        rows.append(Row([system], [replace(cell, n=n), *sizes], {"system": system}))
    definition = (
        "The most likely Bradley–Terry strengths, as natural logarithms whose mean is 0. Higher is "
        "better: a lead of 1 means winning 73% of comparisons, with a tie as half a win for each. "
        f"{_COMPARISON}"
    )
    if len({cell.value is None for cell in fitted}) > 1:
        definition += (
            " A system that always wins or always loses has no finite strength. The others' "
            "strengths rest on their comparisons with each other."
        )
    criterion = question.criterion
    return Table(
        f"strengths-{criterion.name}",
        "results",
        f"{criterion.label}: Bradley–Terry strength by system",
        definition,
        ["System"],
        [Column("Strength", "mean"), *size_columns("Comparisons")],
        rows,
        {"criterion": criterion.name},
    )


def preference_tables(coded: Coded) -> Iterator[Table]:
    for question in coded.questions:
        if question.criterion.kind == "ranking" and len(coded.systems) > 1:
            compared = _comparisons(coded, question)
            yield _strengths(coded, question, compared)
            yield _preferences(coded, question, compared)
