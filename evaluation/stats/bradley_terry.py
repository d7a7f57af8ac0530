"""Bradley-Terry strengths: `i` beats `j` with the odds exp(strength of `i` - strength of `j`).

`wins[..., i, j]` is how often `i` beat `j`, with a tie as half a win for each.
"""

import numpy as np

from evaluation.stats.resampling import Bools, Floats

_MOST_STEPS = 200
_LONGEST_STEP = 1.0  # Newton's method overshoots where the likelihood is nearly flat


def reaches(links: Bools) -> Bools:
    """Whether a chain of links leads from each to each."""
    size = links.shape[-1]
    reached = links | np.eye(size, dtype=bool)
    for _ in range(size.bit_length()):
        reached = reached.astype(np.float32) @ reached.astype(np.float32) > 0
    return reached


def strengths(wins: Floats) -> Floats:
    """The most likely strengths for each of several tables of wins. Their mean is 0.

    They are finite only if a chain of wins leads from each system to each, and are otherwise NaN.
    """
    size = wins.shape[-1]
    found = np.full(wins.shape[:-1], np.nan)
    finite = reaches(wins > 0).all((1, 2))
    won = wins[finite].sum(2)
    met = wins[finite] + wins[finite].transpose(0, 2, 1)
    fitted = np.zeros_like(won)
    for _ in range(_MOST_STEPS):
        chance = 1 / (1 + np.exp(fitted[:, None, :] - fitted[:, :, None]))
        spread = met * chance * (1 - chance)
        # Only differences are determined. The added constant holds the mean at 0.
        curvature = np.eye(size) * spread.sum(2, keepdims=True) - spread + 1
        surplus = won - (met * chance).sum(2)
        step = np.linalg.solve(curvature, surplus[:, :, None])[:, :, 0]
        longest = np.abs(step).max(1, keepdims=True)
        fitted += step / np.maximum(longest / _LONGEST_STEP, 1)
        if longest.max(initial=0) < 1e-10:
            break
    found[finite] = fitted
    return found
