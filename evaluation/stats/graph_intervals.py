"""95% intervals for agreement between graphs."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from evaluation.stats.graph_agreement import Case, Comparison
from evaluation.stats.graph_scores import Score
from evaluation.stats.resampling import Interval, bootstrap, statistic


def f1_interval(comparisons: Sequence[Comparison], measure: Callable[[Iterable[Case]], Score], seed: int) -> Interval:
    scores = [measure(each.cases) for each in comparisons]
    units, shared, drawn = np.array([(n, s.correct, s.gold + s.predicted) for n, s in enumerate(scores)]).T
    f1 = statistic(lambda sums: 2 * sums[:, 0] / sums[:, 1], 2, (units, 0, shared), (units, 1, drawn))
    return bootstrap(f1, np.unique([each.first.cluster for each in comparisons], return_inverse=True)[1], seed)
