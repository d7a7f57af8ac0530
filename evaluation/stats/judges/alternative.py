"""The alternative annotator test (Calderon, Reichart and Dror 2025): can a model replace people?"""

from collections.abc import Sequence
from math import sqrt
from typing import Literal

import numpy as np
from msgspec import Struct

from evaluation.stats.judges.panel import Panel
from evaluation.stats.resampling import Floats, benjamini_yekutieli, student_cdf, tidy

FEWEST_ITEMS = 30
FALSE_FINDINGS = 0.05
PASS_MARK = 0.5
CROWD = 0.1  # the allowance, ε, against crowd workers. It is the strictest.


class Contest(Struct, frozen=True):
    """The model against one person. Both win an item on which they score the same."""

    items: int
    model_wins: float  # as a share of the items
    person_wins: float
    p: float
    corrected_p: float

    @property
    def is_won(self) -> bool:
        return self.corrected_p <= FALSE_FINDINGS


class Result(Struct, frozen=True):
    winning_rate: float | None
    advantage: float | None
    passes: bool | None
    reason: str | None  # why those three are undefined
    epsilon: float
    scored_as: Literal["numbers", "labels"]
    people: dict[str, Contest]  # those with enough items to be tested
    left_out: int  # the other people
    tested_items: int  # that the model and at least two people answered


def _usable(panel: Panel) -> Panel:
    panel = panel.with_model()
    if panel.points is not None:
        both = panel.points[panel.label] + panel.points[panel.model[panel.item]]
        panel = panel.where(~np.isnan(both))
    return panel.where(panel.answers[panel.item] >= 2)


def _leads(panel: Panel) -> Floats:
    """For each answer, 1 if it is closer to the other people's than the model's is, -1 or 0."""
    if panel.points is None:
        as_person, as_model = panel.others_who_gave()
        return np.asarray(np.sign(as_person - as_model), dtype=np.float64)
    own = panel.points[panel.label]
    model = panel.points[panel.model[panel.item]]
    others = (np.bincount(panel.item, own)[panel.item] - own) / (panel.answers[panel.item] - 1)
    # Of two numbers, that nearer to the others' mean has the smaller mean square difference.
    lead = np.abs(model - others) - np.abs(own - others)
    rounding = 1e-12 * np.maximum(np.abs(model), np.abs(own))
    return np.where(np.abs(lead) > rounding, np.sign(lead), 0.0)


def _p_below(values: Floats, bound: float) -> float:
    """A one-sided t-test of whether the mean is below the bound."""
    excess = float(values.mean()) - bound
    if not (error := float(values.std(ddof=1)) / sqrt(len(values))):
        return float(excess >= 0)
    return student_cdf(excess / error, len(values) - 1)


def _contests(panel: Panel, epsilon: float) -> dict[int, Contest]:
    order = np.argsort(panel.person, kind="stable")
    people, starts = np.unique(panel.person[order], return_index=True)
    of_people = zip(people.tolist(), np.split(_leads(panel)[order], starts)[1:], strict=True)
    leads = {person: own for person, own in of_people if len(own) >= FEWEST_ITEMS}
    ps = [_p_below(own, epsilon) for own in leads.values()]
    return {
        person: Contest(len(own), tidy((own <= 0).mean()), tidy((own >= 0).mean()), tidy(p), after)
        for (person, own), p, after in zip(leads.items(), ps, benjamini_yekutieli(ps), strict=True)
    }


def alternative_annotator_test(panel: Panel, names: Sequence[str], epsilon: float) -> Result:
    """`names` are the people's."""
    panel = _usable(panel)
    items = int(np.count_nonzero(panel.answers))
    contests = _contests(panel, epsilon)
    winning_rate = advantage = reason = None
    if contests:
        winning_rate = tidy(sum(each.is_won for each in contests.values()) / len(contests))
        advantage = tidy(sum(each.model_wins for each in contests.values()) / len(contests))
    elif items:
        reason = f"nobody shares {FEWEST_ITEMS} items with the model and another person"
    else:
        reason = "no item has answers by the model and two people"
    return Result(
        winning_rate=winning_rate,
        advantage=advantage,
        passes=None if winning_rate is None else winning_rate >= PASS_MARK,
        reason=reason,
        epsilon=epsilon,
        scored_as="labels" if panel.points is None else "numbers",
        people={names[person]: contest for person, contest in contests.items()},
        left_out=len(np.unique(panel.person)) - len(contests),
        tested_items=items,
    )
