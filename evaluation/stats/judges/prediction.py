"""Prediction-powered inference (Angelopoulos et al. 2023): people's mean, corrected by a model.

The correction is the model's mean on the rest, minus its mean on people's part. If that part was
drawn at random, it is 0 on average whatever the model's faults, so it adds no bias.
"""

from dataclasses import dataclass

import numpy as np

from evaluation.stats.resampling import (
    Bools,
    Floats,
    Interval,
    Ints,
    interval_of,
    resampled_sums,
    statistic,
    tidy,
    worth_of,
)

_SHARED = 5  # sums that come before those of each draw


@dataclass(frozen=True)
class Parts:
    """A row for each scenario. One that is in neither part is left out."""

    people: Bools
    rest: Bools
    draw: Ints  # from 0. The parts are compared within each draw, since its rate may be its own.
    cluster: Ints


@dataclass(frozen=True)
class Estimate:
    value: float
    weight: float  # λ
    interval: Interval


def _solved(sums: Floats, bounded: bool) -> tuple[Floats, Floats]:
    """The estimate and λ for each row of sums."""
    answered, of_people, of_model, products, squares = sums[:, :_SHARED].T
    draws = sums[:, _SHARED:].reshape(len(sums), -1, 4)
    n, on_part, others, on_rest = draws.transpose(2, 0, 1)
    both = (n > 0) & (others > 0)
    share = n * both / n.sum(1, keepdims=True)
    correction = np.where(both, share * (on_rest / others - on_part / n), 0).sum(1)
    everything = (n + others).sum(1)
    variance = (squares - (on_part + on_rest).sum(1) ** 2 / everything) / (everything - 1)
    covariance = (products - of_people * of_model / answered) / answered
    noise = np.where(both, share * (1 + n / others), 0).sum(1) / share.sum(1)
    weight = np.where((variance > 1e-12) & both.any(1), covariance / (variance * noise), 0)
    if bounded:
        weight = weight.clip(0, 1)
    return of_people / answered + weight * correction, weight


def combined_estimate(
    people: Floats, model: Floats, parts: Parts, seed: int, *, bounded: bool = True
) -> Estimate:
    """From each scenario's value by people and by the model, which are NaN where there is none.

    λ is that of least variance (Angelopoulos, Duchi and Zrnic's PPI++), and is chosen again in each
    resample. It is `bounded` to 0..1 if the model answers on people's scale.
    """
    units = np.flatnonzero(parts.people | parts.rest)
    answered = np.flatnonzero(parts.people & ~np.isnan(people))
    # A missing answer of the model counts as its mean in both parts, and so corrects nothing.
    spread = float(np.nanstd(model[units])) or 1.0
    scale = 1.0 if bounded else spread
    model = np.nan_to_num((model - np.nanmean(model[units])) / scale)
    place = _SHARED + 4 * parts.draw[units] + 2 * parts.rest[units]
    figure = statistic(
        lambda sums: _solved(sums, bounded)[0],
        _SHARED + 4 * (int(parts.draw.max()) + 1),
        (answered, 0, 1.0),
        (answered, 1, people[answered]),
        (answered, 2, model[answered]),
        (answered, 3, (people * model)[answered]),
        (units, 4, model[units] ** 2),
        (units, place, 1.0),
        (units, place + 1, model[units]),
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        value, weight = _solved(figure.sums(np.zeros_like(figure.units), 1), bounded)
    resampled = figure.apply(resampled_sums(figure, parts.cluster, seed)[0])
    # Only the targets that people judged say how far the model errs, and λ uses up one of them.
    sizes = np.unique(parts.cluster[answered], return_counts=True)[1]
    interval = interval_of(resampled, len(sizes), worth_of(sizes) - 1)
    return Estimate(tidy(value[0]), tidy(weight[0] / scale), interval)
