"""Every automatic metric of a system's utterances, beside a constant sentence's and the real utterances'."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Literal, get_args

import numpy as np
from msgspec import Struct

from evaluation.stats.overlap import CATEGORIES, CONSTANT, ORDERS, Keywords, bleu_counts, bleu_of
from evaluation.stats.resampling import Floats, Ints, Statistic, bootstrap, tidy
from evaluation.stats.tables import Cell, mean_cell
from evaluation.stats.tokens import tokenise
from evaluation.stats.world_checks import Check, State, check

SEED = 0
BASELINE = "constant sentence"
Kind = Literal["system", "baseline", "real"]


@dataclass(frozen=True, eq=False)
class Case:
    """A moment at which the Architect spoke."""

    game: str  # its id in a model's card
    target: str  # the cluster that intervals resample
    split: str
    real: str
    state: State


class Scored(Struct, frozen=True):
    system: str
    kind: Kind
    seen: int | None  # how many of the games its card lists, or None if it has no card
    scores: dict[str, Cell]  # from 0 to 100, but for `length`


class Comparison(Struct, frozen=True):
    """Systems that answered the very same scenarios, then the baseline and the real utterances on those."""

    utterances: int
    games: int
    targets: int
    systems: list[Scored]


def _share(part: int, whole: int, sums: Floats) -> Floats:
    return 100 * sums[:, part] / sums[:, whole]


class Measured:
    """Each utterance's counts, from which come both the corpus's scores and its own."""

    def __init__(self, texts: Sequence[str], cases: Sequence[Case], keywords: Keywords | None) -> None:
        self.tokens, real = [tokenise(text) for text in texts], [tokenise(case.real) for case in cases]
        self.cases = cases
        self.bleu = bleu_counts(self.tokens, real)
        self.keywords = {name: keywords.counts(self.tokens, real, name) for name in CATEGORIES} if keywords else {}
        verdicts = [check(tokens, case.state) for tokens, case in zip(self.tokens, cases, strict=True)]
        self.checks: dict[str, Floats] = {
            f"{kind}_true": 100 * np.array([each.get(kind, np.nan) for each in verdicts], dtype=np.float64)
            for kind in get_args(Check)
        }

    @cached_property
    def clusters(self) -> Ints:
        return np.unique([case.target for case in self.cases], return_inverse=True)[1]

    def each(self) -> dict[str, Floats]:
        """Every utterance's own score on each metric, or NaN where that does not apply."""
        scores = {f"bleu_{n}": bleu_of(self.bleu, n, sentences=True) for n in range(1, ORDERS + 1)}
        with np.errstate(invalid="ignore"):
            scores |= {key: _share(0, whole, counts) for key, counts, whole in self._keyword_metrics()}
        return scores | self.checks | {"length": self.bleu[:, 0]}

    def scores(self) -> dict[str, Cell]:
        size = len(self.tokens)
        cells = {f"bleu_{n}": self._cell(self.bleu, partial(bleu_of, order=n), size) for n in range(1, ORDERS + 1)}
        for key, counts, whole in self._keyword_metrics():
            matched, total = int(counts[:, 0].sum()), int(counts[:, whole].sum())
            undefined = Cell(None, 0, reason="no such keyword")
            cells[key] = self._cell(counts, partial(_share, 0, whole), total, matched) if total else undefined
        for key, truths in self.checks.items():
            cell = mean_cell(truths, self.clusters, SEED, int((truths > 0).sum()))
            cells[key] = cell if cell.n else Cell(None, 0, reason="no such claim")
        return cells | self._diversity() | {"length": mean_cell(self.bleu[:, 0], self.clusters, SEED)}

    def _keyword_metrics(self) -> Iterator[tuple[str, Floats, int]]:
        """Each one's name and counts, and the column that it divides by."""
        for category, counts in self.keywords.items():
            yield f"{category}_precision", counts, 1
            yield f"{category}_recall", counts, 2

    def _cell(self, counts: Floats, formula: "partial[Floats]", n: int, count: int | None = None) -> Cell:
        units, columns = np.indices(counts.shape).reshape(2, -1)
        figure = Statistic(units, columns, counts.ravel(), counts.shape[1], formula)
        found = bootstrap(figure, self.clusters, SEED)
        return Cell(figure.value, n, count, found.low, found.high, found.clusters, reason=found.reason)

    def _diversity(self) -> dict[str, Cell]:
        """No intervals: a resample repeats utterances, so it is always less diverse than the sample."""
        counted: dict[str, list[tuple[str, ...]]] = {
            "distinct_utterances": [tuple(tokens) for tokens in self.tokens],
            "distinct_1": [(token,) for tokens in self.tokens for token in tokens],
            "distinct_2": [pair for tokens in self.tokens for pair in pairwise(tokens)],
        }
        return {
            key: Cell(tidy(100 * len(set(found)) / len(found)), len(found), len(set(found)))
            if found
            else Cell(None, 0, reason="too few tokens")
            for key, found in counted.items()
        }


def compare(
    outputs: Mapping[str, Mapping[Case, str]],
    keywords: Keywords | None,
    seen: Mapping[str, frozenset[str]],
    real_name: str,
) -> list[Comparison]:
    """Systems with different scenarios are never in one comparison. `seen` has the games in each one's card."""
    groups: defaultdict[frozenset[Case], list[str]] = defaultdict(list)
    for system, texts in outputs.items():
        if texts:
            groups[frozenset(texts)].append(system)
    comparisons = []
    for systems in groups.values():
        cases = list(outputs[systems[0]])
        games = {case.game for case in cases}
        rows: list[tuple[str, Kind, list[str]]] = [
            *((system, "system", [outputs[system][case] for case in cases]) for system in systems),
            (BASELINE, "baseline", [CONSTANT] * len(cases)),
            (real_name, "real", [case.real for case in cases]),
        ]
        scored = [
            Scored(
                name,
                kind,
                len(games & seen[name]) if kind == "system" and name in seen else None,
                Measured(texts, cases, keywords).scores(),
            )
            for name, kind, texts in rows
        ]
        comparisons.append(Comparison(len(cases), len(games), len({case.target for case in cases}), scored))
    return comparisons
