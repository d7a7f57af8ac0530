"""Whether a criterion's labels form a scale, and where each of them lies on it."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from annotator.spelling import tidy
from evaluation.stats.ratings.labels import identity, is_like_missing, number_of

Points = dict[Hashable, float]

_MOST_WORDS = 3  # that lie outside a scale, such as “don't know”
_WORDED = (
    re.compile(r"([-+]?[0-9]{1,3})[ :=.)(–—-]+[^\W\d].*"),
    re.compile(r".*[^\W\d] \(([0-9]{1,2})\)"),
    re.compile(r"([0-9]{1,3}(?:\.[0-9]+)?) ?(?:%|/ ?(?:5|10|100))"),
)
_STARS = re.compile(r"([★⭐]+)☆*")
_NEITHER = "neutral|neither agree nor disagree|neither|undecided"
# From the lowest step to the highest. Of those that hold the most labels, the first is taken.
_USUAL = [
    steps.split(",")
    for steps in (
        f"strongly disagree,disagree,{_NEITHER},agree,strongly agree",
        f"strongly disagree,somewhat disagree,{_NEITHER},somewhat agree,strongly agree",
        "strongly disagree,disagree,somewhat disagree|slightly disagree,"
        f"{_NEITHER},somewhat agree|slightly agree,agree,strongly agree",
        "very poor|very bad,poor|bad,fair|ok|okay|average|acceptable,good,very good|excellent",
        "poor,fair,good,very good,excellent",
        "terrible,poor,average,good,excellent",
        "never,rarely,sometimes,often,always",
        "very low,low,medium|moderate,high,very high",
    )
]


def point_of(label: str) -> float | None:
    """4 for `4`, `4 - good`, `Good (4)`, `4/5` and four stars."""
    if (number := number_of(label)) is not None:
        return number
    text = tidy(label).replace("\ufe0f", "")
    if stars := _STARS.fullmatch(text):
        return len(stars[1])
    return next((float(found[1]) for each in _WORDED if (found := each.fullmatch(text))), None)


def in_order(steps: Sequence[str], labels: Mapping[Hashable, str]) -> Points:
    """The steps count from 1. `|` stands between the wordings of one step."""
    places = {identity(x): at for at, step in enumerate(steps, 1) for x in step.split("|")}
    return {label: places[label] for label in labels if label in places}


def means_no_answer_on_a_scale(label: str) -> bool:
    """Among words, `None` and `N/A` are labels like any other."""
    return is_like_missing(label) or identity(label) in ("none", "n/a")


def _is_scale(points: Points, labels: Mapping[Hashable, str], uses: Counter[Hashable]) -> bool:
    outside = (label for label in labels if label not in points)
    words = [label for label in outside if not means_no_answer_on_a_scale(labels[label])]
    mostly = sum(uses[label] for label in points) > sum(uses[label] for label in words)
    distinct = len(set(points.values())) == len(points)
    return mostly and distinct and len(words) <= min(_MOST_WORDS, len(points))


def find_scale(labels: Mapping[Hashable, str], uses: Counter[Hashable]) -> Points:
    """Empty if they form none. A few labels may lie outside it."""
    numbers = {
        x: point for x, spelling in labels.items() if (point := point_of(spelling)) is not None
    }
    if _is_scale(numbers, labels, uses):
        return numbers
    worded = (in_order(steps, labels) for steps in _USUAL)
    fitting = (each for each in worded if len(each) > 2 and _is_scale(each, labels, uses))
    return max(fitting, key=len, default={})
