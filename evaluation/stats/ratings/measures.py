"""The agreement on one criterion of a table."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from msgspec import Struct

from annotator.wording import counted
from evaluation.stats import agreement
from evaluation.stats.agreement import Figure, Ratings
from evaluation.stats.ratings import scales
from evaluation.stats.ratings.answers import Answers
from evaluation.stats.ratings.choices import quoted
from evaluation.stats.ratings.labels import is_like_missing, number_of
from evaluation.stats.ratings.models import ModelAgreement
from evaluation.stats.ratings.scales import Points
from evaluation.stats.resampling import numbered

MOST_OPTIONS = 30  # beyond it the values are hardly options, and each gets no figure of its own
_STEPS_SHOWN = 7
_CODES = (-1, -9, -77, -88, -98, -99, -999, -9999, 77, 88, 98, 99, 999, 9999)  # for no answer


class CriterionAgreement(Struct, frozen=True):
    alpha: float | None  # nominal; several labels in one cell are one label, whatever their order
    items: int  # with two or more answers
    raw: float | None
    reason: str | None  # why alpha is undefined
    raters: int
    answers: int
    labels: list[str]
    fleiss_kappa: Figure  # over the items that have the commonest number of answers
    fleiss_answers: int  # that number
    ordinal_alpha: Figure | None  # if it is a scale
    interval_alpha: Figure | None
    masi_alpha: Figure | None  # if some cell holds several labels
    options: dict[str, Figure]  # the alpha of choosing each label or not
    empty: int  # rows with no value
    notes: list[str]  # each choice that was made in reading the table or this criterion
    models: dict[str, ModelAgreement] = {}  # all the other figures are of the people alone


class Criterion:
    def __init__(self, answers: Answers, order: Sequence[str]) -> None:
        self._answers = answers
        self._labels = answers.spellings
        self._items = numbered(item for item, _ in answers.chosen)
        self._codes = numbered(answers.chosen.values())
        self._sets = list(dict.fromkeys(answers.chosen.values()))  # that the codes stand for
        self._is_multiple = any(len(each) > 1 for each in self._sets)
        self._points = self._scale(order)
        self._ratings = Ratings.of(self._items, self._codes, len(self._sets))
        self.notes = [*answers.notes, *self._marks(), *self._other_notes()]

    def _scale(self, order: Sequence[str]) -> Points:
        if self._is_multiple:
            return {}
        uses = Counter(label for each in self._answers.chosen.values() for label in each)
        given = scales.in_order(order, self._labels)
        return given if len(given) > 1 else scales.find_scale(self._labels, uses)

    def _on_the_scale(self) -> tuple[Figure, Figure]:
        values = np.array([self._points.get(next(iter(each)), np.nan) for each in self._sets])
        inside = ~np.isnan(values[self._codes])
        points, codes = np.unique(values[self._codes][inside], return_inverse=True)
        ratings = Ratings.of(self._items[inside], codes, len(points))
        ordinal = agreement.interval_alpha(ratings, agreement.middle_ranks(ratings))
        return ordinal.figure, agreement.interval_alpha(ratings, points).figure

    def _options(self) -> Iterator[tuple[str, Figure]]:
        for label, spelling in sorted(self._labels.items(), key=lambda pair: pair[1].casefold()):
            picked = np.array([label in each for each in self._sets], dtype=np.int64)
            yes_or_no = Ratings.of(self._items, picked[self._codes], 2)
            yield spelling, agreement.nominal_alpha(yes_or_no).figure

    def _masi(self, ratings: Ratings) -> Figure | None:
        if not self._is_multiple or len(self._labels) > agreement.MOST_SETS:
            return None
        sets = self._sets[: agreement.MOST_SETS + 1]  # one more, and it says that it gives up
        members = np.array([[label in each for label in self._labels] for each in sets])
        return agreement.masi_alpha(ratings, members).figure

    def measure(self, table_notes: Sequence[str]) -> CriterionAgreement:
        ratings = self._ratings
        alpha = agreement.nominal_alpha(ratings).figure
        usual = ratings.commonest_answers()
        ordinal, interval = self._on_the_scale() if self._points else (None, None)
        return CriterionAgreement(
            alpha=alpha.value,
            items=alpha.n,
            raw=alpha.raw,
            reason=alpha.reason,
            raters=len({rater for _, rater in self._answers.chosen}),
            answers=len(self._codes),
            labels=sorted(self._labels.values(), key=str.casefold),
            fleiss_kappa=agreement.fleiss_kappa(
                ratings.where(ratings.answers == usual), usual
            ).figure,
            fleiss_answers=usual,
            ordinal_alpha=ordinal,
            interval_alpha=interval,
            masi_alpha=self._masi(ratings),
            options=dict(self._options()) if len(self._labels) <= MOST_OPTIONS else {},
            empty=self._answers.empty,
            notes=[*table_notes, *(text[0].upper() + text[1:] for text in self.notes)],
        )

    def _is_code(self, label: Hashable) -> bool:
        """Surveys write -99 or 999 for no answer, far from the scale."""
        if (point := self._points[label]) not in _CODES:
            return False
        if not (rest := [each for each in self._points.values() if each not in _CODES]):
            return False
        low, high = min(rest), max(rest)
        return max(low - point, point - high) > high - low or (point < 0 and low >= 1)

    def _suspects(self) -> list[Hashable]:
        """The labels that may mean that there is no answer."""
        if self._points:
            return [x for x in self._labels if x not in self._points or self._is_code(x)]
        has_numbers = any(number_of(each) is not None for each in self._labels.values())
        is_mark = scales.means_no_answer_on_a_scale if has_numbers else is_like_missing
        return [label for label, spelling in self._labels.items() if is_mark(spelling)]

    def _marks(self) -> Iterator[str]:
        if suspects := self._suspects():
            kept = np.array([not each.issubset(suspects) for each in self._sets])[self._codes]
            rest = Ratings.of(self._items[kept], self._codes[kept], len(self._sets))
            alpha = agreement.nominal_alpha(rest).figure.value
            without = "undefined" if alpha is None else f"{alpha:.3f}"
            for label in suspects:
                is_outside = self._points and label not in self._points
                yield (
                    f"{quoted([self._labels[label]])} counts as a label"
                    f"{', though not in ordinal and interval alpha' if is_outside else ''}. "
                    "If it means no answer, empty those cells or say so (--missing). "
                    f"Without {quoted(self._labels[each] for each in suspects)}, "
                    f"nominal alpha is {without}."
                )

    def _other_notes(self) -> Iterator[str]:
        if any(number_of(self._labels[label]) != at for label, at in self._points.items()):
            steps = sorted(self._points.items(), key=lambda step: step[1])
            shown = [f"{quoted([self._labels[label]])} is {at:g}" for label, at in steps]
            shown[_STEPS_SHOWN - 1 : -1] = []
            yield f"it was read as a scale, on which {', '.join(shown)}."
        usual = self._ratings.commonest_answers()
        answers = np.bincount(self._items)
        if others := int(np.count_nonzero((answers > 1) & (answers != usual))):
            yield (
                f"Fleiss' kappa is over the items with {usual} answers, the commonest number. "
                f"It leaves out {counted(others, 'item')} that alpha uses."
            )
        has_none = any(label in self._labels for label in ("none", "n/a"))
        if self._answers.empty and self._labels and not has_none:
            yield (
                f"no value in {counted(self._answers.empty, 'row')}. If the table has been through "
                "pandas, that may have emptied “None” and “N/A”: read it with "
                "keep_default_na=False."
            )
