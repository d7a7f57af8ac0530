"""Every automatic metric of a system's utterances, of a constant sentence and of the real ones."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

from annotator.progress import Progress, silent
from evaluation.protocol.setting import Resampled
from evaluation.stats.metrics import METRICS
from evaluation.stats.metrics.base import Case, Sample
from evaluation.stats.overlap import CONSTANT, Keywords
from evaluation.stats.tables import Cell

BASELINE = "constant sentence"
Kind = Literal["system", "baseline", "real"]
Tokens = Literal["treebank", "international"]


class Scored(Struct, frozen=True):
    system: str
    kind: Kind
    seen: int | None  # how many of the games its card lists, or None if it has no card
    scores: dict[str, Cell]  # from 0 to 100, but for `length`


class Comparison(Struct, frozen=True):
    """Systems that answered the same scenarios, then the baselines and the real player on those."""

    utterances: int  # or the Builder's turns
    games: int
    targets: int  # the clusters, of which `resampled` says what they are
    systems: list[Scored]
    resampled: Resampled = "targets"
    tokens: Tokens | UnsetType = UNSET  # only for utterances
    runs: int | UnsetType = UNSET  # only for a Builder's turns, as is the next
    messages: int | UnsetType = UNSET


def by_scenarios(outputs: Mapping[str, Mapping[Any, object]]) -> list[list[str]]:
    """The systems, in groups that answered the same scenarios."""
    groups: defaultdict[frozenset[Hashable], list[str]] = defaultdict(list)
    for system, answered in outputs.items():
        if answered:
            groups[frozenset(answered)].append(system)
    return list(groups.values())


def _scores(sample: Sample, units: Resampled) -> dict[str, Cell]:
    cells = {key: cell for metric in METRICS for key, cell in metric.scores(sample).items()}
    return {key: cell.resampling(units) for key, cell in cells.items()}


def compare(
    outputs: Mapping[str, Mapping[Case, str]],
    keywords: Keywords | None,
    seen: Mapping[str, frozenset[str]],
    real_name: str,
    progress: Progress = silent,
) -> list[Comparison]:
    """Systems with different scenarios are never compared. `seen` has the games in their cards."""
    comparisons = []
    for systems in by_scenarios(outputs):
        cases = list(outputs[systems[0]])
        games = {case.game for case in cases}
        rows: list[tuple[str, Kind, list[str]]] = [
            *((system, "system", [outputs[system][case] for case in cases]) for system in systems),
            (BASELINE, "baseline", [CONSTANT] * len(cases)),
            (real_name, "real", [case.real for case in cases]),
        ]
        setting = cases[0].setting
        if not (setting.arena and setting.may_be_english):  # the sentence is English, about blocks
            rows = [row for row in rows if row[1] != "baseline"]
        units = setting.resampled_among({case.game: case.target for case in cases})
        scored = []
        for done, (name, kind, said) in enumerate(rows):
            progress("Scoring the systems", done, len(rows))
            known = len(games & seen[name]) if kind == "system" and name in seen else None
            scored.append(Scored(name, kind, known, _scores(Sample(said, cases, keywords), units)))
        sizes = len(cases), len(games), len({case.cluster for case in cases})
        tokens: Tokens = "treebank" if setting.is_english else "international"
        comparisons.append(Comparison(*sizes, scored, units, tokens))
    return comparisons
