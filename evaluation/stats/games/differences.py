"""Tests between systems. Targets differ far more than systems do, so each is its own control."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from evaluation.stats.games.measures import (
    FINISHED,
    LEFT,
    Measure,
    lengths,
    option_shares,
    rating,
    when_finished,
)
from evaluation.stats.games.results import HEADS
from evaluation.stats.games.selection import Games
from evaluation.stats.study_significance import paired_columns, paired_figures
from evaluation.stats.tables import Cell, Filter, Row, Table

_TEST = (
    "Each system's games on one target are averaged first, and only targets that both have are "
    "used, so A and B can differ from the other tables. The difference is A minus B. p is "
    "two-sided, from a paired permutation test that flips whole targets. Holm's correction is over "
    "this table. With fewer than six targets no p can be below 0.05."
)
_UNSHARED = "no target in common"


def _table(games: Games, key: str, title: str, family: Sequence[Measure], about: str = "") -> Table:
    means = {
        (measure.key, system): games.by_target(measure, system)
        for measure in family
        for system in games.by_system
    }
    tests = [(each, *pair) for each in family for pair in combinations(games.by_system, 2)]
    pairs = [(means[each.key, one], means[each.key, other]) for each, one, other in tests]
    targets = np.arange(len(pairs[0][0]))
    rows = []
    figures = paired_figures(pairs, targets, games.record.seed)
    for (measure, one, other), (*cells, _, shared) in zip(tests, figures, strict=True):
        if not (shared and shared.value):
            cells = [Cell(None, 0, reason=_UNSHARED) for _ in cells]
        labels = [measure.label, one, other] if len(family) > 1 else [one, other]
        items: Filter = {"system": one, "versus": other, "measure": measure.key}
        rows.append(Row(labels, [*cells, shared], items))
    head = HEADS[games.design.cast]
    heads = [*["Option"] * (len(family) > 1), f"{head} A", f"{head} B"]
    one_side, other_side, difference, *ps, _, size = paired_columns("A", "B", family[0].unit)
    difference = replace(difference, bounds="difference")
    columns = [one_side, other_side, difference, *ps, size]
    definition = f"{about} {_TEST}".strip()
    return Table(f"differences-{key}", "differences", title, definition, heads, columns, rows)


def difference_tables(games: Games) -> Iterator[Table]:
    if len(games.by_system) < 2:
        return
    for each in (FINISHED, LEFT):
        yield _table(games, each.key, f"{each.label}: differences", [each])
    about = "Finished games only, so both systems finished each of these targets."
    for each in map(when_finished, lengths(games.design)[:3]):
        yield _table(games, each.key, f"{each.label}, finished games: differences", [each], about)
    for each in lengths(games.design)[:3]:
        yield _table(games, each.key, f"{each.label}, all games: differences", [each])
    for question in games.design.questions if games.record.people_roles else ():
        if question.kind != "text":
            family = [rating(question)] if question.kind == "scale" else option_shares(question)
            yield _table(games, f"q-{question.name}", f"“{question.label}”: differences", family)
