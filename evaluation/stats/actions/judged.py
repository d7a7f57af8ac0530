"""A Builder study's scores beside its judgments: how they correlate, and what F1 misses."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from evaluation.protocol.acts import read_act
from evaluation.stats.actions.cases import TurnCase
from evaluation.stats.actions.matching import size
from evaluation.stats.actions.measures import Acts
from evaluation.stats.coded import Coded, group_means
from evaluation.stats.metric_tracking import Tracking, correlate, generated_items
from evaluation.stats.resampling import Floats
from evaluation.stats.tables import Cell, mean_cell

BANDS = {
    "rejected": "Below 100: F1 rejects what it built",
    "nothing_shared": "Of those, 0: nothing shared",
    "partly_shared": "Of those, above 0: partly shared",
    "matched": "100: the real run's net actions",
    "idle": "It built nothing, but spoke or waited",
}


class Acceptance(Struct, frozen=True):
    criterion: str
    outcome: str  # what counts as accepting, such as “Follows the instruction: % Fully”
    shares: dict[str, Cell]  # by the keys of `BANDS`


class Judged:
    """The judged items that a system gave, with their own scores. `cases` are by scenario id."""

    def __init__(self, coded: Coded, cases: Mapping[int, TurnCase]) -> None:
        self._coded = coded
        outputs = generated_items(coded)
        self._items = list(outputs)
        acts = list(map(read_act, outputs.values()))
        turns = [cases[coded.items[number].scenario] for number in outputs]
        effects = (turn.effect_of(act) for act, turn in zip(acts, turns, strict=True))
        self._builds = np.array([size(effect) > 0 for effect in effects], dtype=bool)
        self._scores: dict[str, Floats] = Acts(acts, turns).each() if acts else {}

    def tracking(self) -> list[Tracking]:
        return correlate(self._coded, self._items, self._scores)

    def acceptance(self) -> list[Acceptance]:
        """For each single choice. It is empty until a run of moves has been judged."""
        f1 = self._scores.get("net_f1")
        if f1 is None or np.isnan(f1).all():
            return []
        coded = self._coded
        # A question is no reading of the instruction, so it would only dilute the first figure.
        rejected = (f1 < 100) & self._builds
        bands = {
            "rejected": rejected,
            "nothing_shared": rejected & (f1 == 0),
            "partly_shared": rejected & (f1 > 0),
            "matched": f1 == 100,
            "idle": (f1 < 100) & ~self._builds,
        }
        clusters = coded.item_cluster[self._items]
        found = []
        for question in coded.questions:
            criterion = question.criterion
            if criterion.kind != "single":
                continue
            accepted = group_means(coded.item, question.score, len(coded.items))[self._items]
            shares = {}
            for key, within in bands.items():
                cell = mean_cell(np.where(within, accepted, np.nan), clusters, coded.study.seed)
                shares[key] = cell.resampling(coded.resampled)
            outcome = f"{criterion.label}: {question.outcome_name}"
            found.append(Acceptance(criterion.name, outcome, shares))
        return found
