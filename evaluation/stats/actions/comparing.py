"""Every score of some Builders, of two trivial ones and of the real one."""

from collections.abc import Mapping, Sequence

from annotator.progress import Progress, silent
from annotator.world.acting import Act
from annotator.world.game import Place
from evaluation.stats.actions.cases import TurnCase
from evaluation.stats.actions.measures import Acts
from evaluation.stats.utterance_scores import Comparison, Kind, Scored, by_scenarios

STACKING = "one more on top"
ALWAYS_ASKING = "always asks"
_QUESTION = Act(text="Where?")


def one_more_on_top(case: TurnCase) -> Act:
    """Like the last block that was placed, and above it, whether or not there is room."""
    if (arena := case.setting.arena) is None:
        return Act()
    if last := case.last_placed:
        x, y, z = last.cell
        return Act((Place(last.colour, (x, y + 1, z)),))
    x, _, z = ((low + high) // 2 for low, high in zip(arena.low, arena.high, strict=True))
    return Act((Place(arena.names[0], (x, arena.floor, z)),))


def _baselines(cases: Sequence[TurnCase]) -> list[tuple[str, Kind, list[Act]]]:
    asking: tuple[str, Kind, list[Act]] = (ALWAYS_ASKING, "baseline", [_QUESTION] * len(cases))
    if cases[0].setting.arena is None:
        return [asking]
    return [(STACKING, "baseline", list(map(one_more_on_top, cases))), asking]


def compare_builders(
    outputs: Mapping[str, Mapping[TurnCase, Act]],
    seen: Mapping[str, frozenset[str]],
    real_name: str,
    progress: Progress = silent,
) -> list[Comparison]:
    """Systems with different turns are never compared. `seen` has the games in their cards."""
    comparisons = []
    for systems in by_scenarios(outputs):
        cases = list(outputs[systems[0]])
        games = {case.game for case in cases}
        rows: list[tuple[str, Kind, list[Act]]] = [
            *((system, "system", [outputs[system][case] for case in cases]) for system in systems),
            *_baselines(cases),
            (real_name, "real", [case.real for case in cases]),
        ]
        units = cases[0].setting.resampled_among({case.game: case.target for case in cases})
        scored = []
        for done, (name, kind, acts) in enumerate(rows):
            progress("Scoring the systems", done, len(rows))
            known = len(games & seen[name]) if kind == "system" and name in seen else None
            cells = {key: c.resampling(units) for key, c in Acts(acts, cases).scores().items()}
            scored.append(Scored(name, kind, known, cells))
        runs = sum(case.is_run for case in cases)
        sizes = len(cases), len(games), len({case.cluster for case in cases})
        comparisons.append(Comparison(*sizes, scored, units, runs=runs, messages=len(cases) - runs))
    return comparisons
