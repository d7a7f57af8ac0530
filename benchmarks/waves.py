"""How often the tests of a grown study find a difference: `python -m benchmarks.waves`.

Two systems are rated from 1 to 5, and a third is added beside the first. All three are equally
good. The later wave's raters are harsher by the given drift.
"""

import argparse
from datetime import UTC, datetime

import numpy as np

from annotator.rubrics.rubric import Answers, Criterion, Option, Rubric
from evaluation.protocol.design import Design, StudyFile, System
from evaluation.protocol.record import (
    EvaluatorRecord,
    ItemRecord,
    JudgmentRecord,
    Record,
    ScenarioRecord,
)
from evaluation.protocol.waves import Wave
from evaluation.stats.analysis import Inputs
from evaluation.stats.coded import Coded
from evaluation.stats.resampling import flip_test
from evaluation.stats.study_drift import drift_tables
from evaluation.stats.study_pairing import paired
from evaluation.stats.study_significance import paired_cells

TARGETS = 30
SCENARIOS = 60
RATERS = 3
_TIME = datetime(2020, 1, 1, tzinfo=UTC)
_SYSTEMS = ("old", "other", "new")


def simulate(seed: int, drift: float) -> Record:
    rng = np.random.RandomState(seed)
    scale = Criterion("good", "Good", "scale", options=tuple(Option(str(n)) for n in range(1, 6)))
    systems = tuple(System(name, "upload") for name in _SYSTEMS)
    waves = (Wave(_TIME, system="new", beside="old"),)
    file = StudyFile(name="Grown", design=Design(systems=systems, rubric=Rubric((scale,)), waves=waves))
    people = [EvaluatorRecord(f"E{n}", False, "", False) for n in range(2 * RATERS)]
    record = Record(file, False, [], [], people, [])
    of_target = rng.normal(0, 0.4, (TARGETS, len(_SYSTEMS)))
    quality = 3.25 + of_target[np.arange(SCENARIOS) % TARGETS] + rng.normal(0, 0.4, (SCENARIOS, 3))
    for number in range(2 * SCENARIOS):
        wave, moment = divmod(number, SCENARIOS)
        place = (f"game {moment}", 0, f"target {moment % TARGETS}")
        repeats = moment if wave else None
        record.scenarios.append(ScenarioRecord(number, *place, "early", "move", wave=wave, repeats=repeats))
        shown = {2 * number: 0, 2 * number + 1: 1 + wave}
        record.items.extend(ItemRecord(pk, number, "", {_SYSTEMS[n]: ""}) for pk, n in shown.items())
        for rater in people[wave * RATERS :][:RATERS]:
            felt = quality[moment, list(shown.values())] - wave * drift + rng.normal(0, 0.6, 2)
            answers: list[Answers] = [{"good": int(each)} for each in felt.round().clip(1, 5)]
            record.judgments.append(
                JudgmentRecord(number, rater.name, [*shown], answers, "", "", 9, 1, _TIME, False, True)
            )
    return record


def rates(drift: float, runs: int) -> dict[str, float]:
    """The share of runs with p below .05, and of intervals that hold the true difference of 0."""
    found = []
    for seed in range(runs):
        coded = Coded(Inputs(simulate(seed, drift)))
        [question] = coded.questions
        scores = {name: coded.scenario_scores(question, name, everywhere=True) for name in _SYSTEMS}
        [[_, _, difference, bridged, *_]] = paired_cells(coded, [paired(coded, scores, "new", "other")])
        [table] = drift_tables(coded)
        drifted = table.rows[0].cells[3]
        assert difference
        assert bridged
        assert drifted
        raw = scores["new"][SCENARIOS:] - scores["other"][:SCENARIOS]
        ps = (drifted.value, bridged.value, flip_test(raw, coded.scenario_cluster[:SCENARIOS], 1))
        holds = (difference.low or 0) < 0 < (difference.high or 0)
        found.append([*(p is not None and p < 0.05 for p in ps), holds])
    names = ("drift found", "false difference", "false difference, uncorrected", "coverage")
    return dict(zip(names, np.mean(found, axis=0).tolist(), strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    arguments = parser.parse_args()
    for size in (0, 0.5):
        print(f"Drift {size}:", rates(size, arguments.runs))
