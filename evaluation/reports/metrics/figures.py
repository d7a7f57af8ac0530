"""The scores of either role's outputs, and what a reader must know before quoting them."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from msgspec import Struct

from annotator.predictors import MODELS, Kind
from annotator.wording import counted
from annotator.world.turns import Player
from evaluation.protocol.setting import Resampled, counted_clusters
from evaluation.stats.actions.cases import TurnCase
from evaluation.stats.actions.judged import Acceptance
from evaluation.stats.metric_tracking import Tracking
from evaluation.stats.metrics.base import Case
from evaluation.stats.resampling import FEW_CLUSTERS
from evaluation.stats.utterance_scores import Comparison


# A Builder's scores have this shape too. The API's schema has it under this name.
class UtteranceMetrics(Struct, frozen=True):
    demo: bool
    notes: list[str]  # what a reader must know before quoting a figure
    comparisons: list[Comparison]
    tracking: list[Tracking] = []  # empty until a study has judgments
    tracking_with_excluded: list[Tracking] = []  # empty unless an excluded evaluator has judged
    corpora: list[str] = []
    resampled: Resampled = "targets"  # by the intervals of `tracking` and `acceptance`
    role: Player = "architect"
    acceptance: list[Acceptance] = []  # empty until a Builder study has judgments
    acceptance_with_excluded: list[Acceptance] = []


def cards(role: Player = "architect") -> dict[str, frozenset[str]]:
    """The games that each of the role's models was trained on."""
    kind: Kind = "builder" if role == "builder" else "generator"
    return {model.name: frozenset(model.card.get("games", ())) for model in MODELS.of_kind(kind)}


def cautions(
    comparisons: Collection[Comparison], outputs: Mapping[str, Iterable[Case | TurnCase]]
) -> Iterator[str]:
    for comparison in comparisons:
        systems = [each for each in comparison.systems if each.kind == "system"]
        games = counted(comparison.games, "game")
        for each in systems:
            trained = len({case.game for case in outputs[each.system] if case.split == "train"})
            if each.seen:
                yield (
                    f"{each.system} was trained on {each.seen:,} of its {games}, "
                    "so its scores are too high."
                )
            elif trained:
                yield (
                    f"{each.system} is scored on {counted(trained, 'game')} of the train split. "
                    "If it learnt from them, its scores are too high."
                )
    fewest = min(comparisons, key=lambda each: each.targets, default=None)
    if fewest and fewest.targets < FEW_CLUSTERS:
        yield (
            f"Intervals rest on only {counted_clusters(fewest.targets, fewest.resampled)}. "
            f"With fewer than {FEW_CLUSTERS} they are unreliable."
        )
