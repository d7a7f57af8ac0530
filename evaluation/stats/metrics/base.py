"""What an automatic metric is, and what it is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evaluation.protocol.setting import MDC_SETTING, Setting
from evaluation.stats.overlap import CATEGORIES, Keywords
from evaluation.stats.resampling import Floats, Ints, Statistic, bootstrap
from evaluation.stats.tables import Cell, mean_cell
from evaluation.stats.tokens import tokenise, tokenise_any
from evaluation.stats.world_checks import State

SEED = 0


@dataclass(frozen=True, eq=False)
class Case:
    """A moment at which the Architect spoke."""

    game: str  # its id in a model's card
    target: str  # empty if its game has none
    split: str
    real: str
    state: State | None  # None if what is said cannot be checked against the world
    setting: Setting = MDC_SETTING

    @property
    def cluster(self) -> str:
        """What intervals resample."""
        return self.target or self.game

    def tokens_of(self, text: str) -> list[str]:
        return tokenise(text) if self.setting.is_english else tokenise_any(text)

    @cached_property
    def real_tokens(self) -> list[str]:
        return self.tokens_of(self.real)


class Sample:
    """What one system said in each case."""

    def __init__(
        self, texts: Sequence[str], cases: Sequence[Case], keywords: Keywords | None
    ) -> None:
        self.texts = texts
        self.tokens = [case.tokens_of(text) for text, case in zip(texts, cases, strict=True)]
        self.real = [case.real_tokens for case in cases]
        self.cases = cases
        self.keywords = keywords
        self._clusters: Ints = np.unique([case.cluster for case in cases], return_inverse=True)[1]

    @cached_property
    def keyword_counts(self) -> dict[str, Floats]:
        """By category. Precision and recall share them."""
        lists = self.keywords
        return {c: lists.counts(self.tokens, self.real, c) for c in CATEGORIES} if lists else {}

    def mean(self, values: Floats, count: int | None = None) -> Cell:
        """Of a value for each utterance, or NaN, with its interval."""
        return mean_cell(values, self._clusters, SEED, count)

    def of_sums(
        self, counts: Floats, formula: Callable[[Floats], Floats], n: int, count: int | None = None
    ) -> Cell:
        """A function of the sums of a row of counts for each utterance, with its interval."""
        units, columns = np.indices(counts.shape).reshape(2, -1)
        figure = Statistic(units, columns, counts.ravel(), counts.shape[1], formula)
        found = bootstrap(figure, self._clusters, SEED)
        return Cell(figure.value, n, count, **vars(found))


@dataclass(frozen=True, kw_only=True)
class Metric:
    """One table of scores. It is left out where `scores` gives none."""

    key: str
    title: str
    definition: str  # in which `$tokens` and `$baseline` stand for what depends on the corpus
    columns: Mapping[str, str]  # each score's key in JSON, and its heading
    scores: Callable[[Sample], dict[str, Cell]]
    # Every utterance's own scores, or NaN, to compare with judgments.
    each: Callable[[Sample], dict[str, Floats]]
    against_real: bool = False  # the real utterances are its reference, so they get no row
    qualifier: str = ""  # follows a heading outside the table
