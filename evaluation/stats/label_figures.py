"""The study's coefficients, over a campaign's labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from annotator.rubrics.rubric import Criterion
from evaluation.stats import agreement
from evaluation.stats.agreement import Coefficient, Figure, Ratings, counted_kappa
from evaluation.stats.label_counts import Counts, Team
from evaluation.stats.resampling import Ints, numbered_in_order, ratio
from evaluation.stats.tables import Cell, Column, Unit, coefficient_cell, interval_cell

CRITERION = {"criterion": "Criterion"}
LABEL = {"label": "Label"}
PAIR = {"pair": "Annotators"}


def with_intervals(unit: Unit, /, **labels: str) -> list[Column]:
    return [Column(label, unit, key=key, bounds=key) for key, label in labels.items()]


def clusters_of(teams: Sequence[Team]) -> Ints:
    return numbered_in_order([each.dialogue.facts.cluster for each in teams])


def ratio_cell(
    parts: Iterable[float], wholes: Iterable[float], clusters: Ints, seed: int, if_none: str
) -> Cell:
    """One sum divided by another, where each term belongs to a cluster."""
    above = np.fromiter(parts, np.float64)
    below = np.fromiter(wholes, np.float64)
    units = np.flatnonzero(below)
    figure = ratio(units, above[units], below[units])
    if figure.value is None:
        return Cell(None, reason=if_none)
    return interval_cell(Cell(figure.value), figure, clusters, seed)


@dataclass(frozen=True)
class Answers:
    """Those to one criterion. An item is a unit, as the graphs of one team have it."""

    criterion: Criterion
    item: Ints
    code: Ints
    cluster_of: Ints  # each item's
    seed: int
    unmatched: int  # answers to a unit that no other graph has
    alone: int  # answers to a unit that the others have, and left unanswered

    @classmethod
    def of(cls, teams: Sequence[Team], criterion: Criterion, seed: int) -> "Answers":
        rows: list[int] = []
        codes: list[int] = []
        counts: list[int] = []
        owners = []
        unmatched = alone = 0
        for owner, team in enumerate(teams):
            for answers, count in team.answers(criterion):
                given = [code for code in answers if code > 0]
                if len(given) == 1:
                    alone += count * (0 in answers)
                    unmatched += count * (0 not in answers)
                rows += [len(counts)] * len(given)
                codes += given
                counts.append(count)
                owners.append(owner)
        # A row stands for `count` units that were answered alike, each of which is an item.
        sizes = np.array(counts, dtype=np.int64)
        times = sizes[rows]
        steps = np.arange(times.sum()) - np.repeat(times.cumsum() - times, times)
        items = np.repeat((sizes.cumsum() - sizes)[rows], times) + steps
        code = np.repeat(np.array(codes, dtype=np.int64), times)
        cluster_of = np.repeat(clusters_of(teams)[owners], sizes)
        return cls(criterion, items, code, cluster_of, seed, unmatched, alone)

    def cell(self, coefficient: Coefficient) -> Cell:
        return coefficient_cell(coefficient, self.cluster_of, self.seed)

    def whole(self) -> Ratings:
        """Each different answer is a label, be it an option or a set of them."""
        codes, numbers = np.unique(self.code, return_inverse=True)
        return Ratings.of(self.item, numbers, len(codes))

    def of_option(self, number: int) -> Ratings:
        """As a question of yes or no."""
        return Ratings.of(self.item, self.code >> number & 1, 2)

    def in_order(self) -> Ratings:
        numbers = np.log2(self.code).round().astype(np.int64)
        options = self.criterion.options
        kept = np.array([not each.outside_order for each in options])[numbers]
        return Ratings.of(self.item[kept], numbers[kept], len(options))

    def masi(self, whole: Ratings) -> Coefficient:
        bits = np.arange(len(self.criterion.options))
        return agreement.masi_alpha(whole, np.unique(self.code)[:, None] >> bits & 1 > 0)


def cohen(counts: Counts, option: int | None = None) -> Figure:
    """On whole answers, or on whether they hold one option."""
    both = ((codes, count) for codes, count in counts.items() if min(codes) > 0)
    if option is None:
        return counted_kappa(both)
    return counted_kappa(((a >> option & 1, b >> option & 1), count) for (a, b), count in both)
