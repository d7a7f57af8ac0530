"""Simulated studies whose true figures are known. The benchmarks and the tests of the statistics use them."""

import random
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from annotator.rubrics.rubric import Answers, Rubric, default_rubric
from evaluation.protocol.design import HUMAN, Design, StudyFile, System
from evaluation.protocol.record import EvaluatorRecord, ItemRecord, JudgmentRecord, Record, ScenarioRecord
from evaluation.protocol.sampling import STAGES

SKILLS = {"human": 0.8, "planner": 0.55, "seq2seq": 0.3}
CARE = 0.8  # how often an evaluator gives an item's true label, and not one at random
SPREAD = 0.15  # how far a target moves a system's skill, up or down, which makes its scenarios depend on each other


def true_answers(rubric: Rubric, skill: float, rng: random.Random) -> Answers:
    """The first option with probability `skill`, or else any other."""
    return {
        each.name: each.labels[0] if rng.random() < skill else rng.choice(each.labels[1:])
        for each in rubric.criteria
        if each.options
    }


def judge(rubric: Rubric, truths: Sequence[Answers], rng: random.Random) -> list[Answers]:
    """One evaluator's answers to a scenario's candidates."""
    sheet: list[Answers] = [{} for _ in truths]
    for criterion in rubric.criteria:
        ranks = rng.sample(range(1, len(truths) + 1), len(truths)) if criterion.kind == "ranking" else []
        for place, (answers, truth) in enumerate(zip(sheet, truths, strict=True)):
            if not criterion.is_asked(answers):
                continue
            if not criterion.options:
                answers[criterion.name] = ranks[place] if ranks else "a simulated remark"
                continue
            label = str(truth[criterion.name]) if rng.random() < CARE else rng.choice(criterion.labels)
            if criterion.kind == "multiple":
                answers[criterion.name] = [each for each in criterion.labels if each == label or rng.random() < 0.03]
            else:
                answers[criterion.name] = int(label) if criterion.kind == "scale" else label
    return sheet


def simulated_record(
    seed: int,
    *,
    scenarios: int = 100,
    targets: int = 35,
    evaluators: int = 3,
    rubric: Rubric | None = None,
    skills: Mapping[str, float] = SKILLS,
    missing: float = 0.0,
) -> Record:
    """Three of the evaluators judge each scenario, and each of their judgments is lost with probability `missing`."""
    rng, rubric = random.Random(seed), rubric or default_rubric()
    design = Design(
        systems=tuple(System(name, "corpus" if name == HUMAN else "upload") for name in skills), rubric=rubric
    )
    people = [EvaluatorRecord(f"E{number + 1}", False, "", False) for number in range(evaluators)]
    record = Record(StudyFile(name="Simulated", seed=seed, design=design), False, [], [], people, [])
    moved = [{name: skill + rng.choice((-SPREAD, SPREAD)) for name, skill in skills.items()} for _ in range(targets)]
    time = datetime(2020, 1, 1, tzinfo=UTC)
    for number in range(scenarios):
        target = rng.randrange(targets)
        record.scenarios.append(ScenarioRecord(number, f"game-{number}", 0, f"T{target}", rng.choice(STAGES), "move"))
        truths = {}
        for system, skill in moved[target].items():
            pk = len(record.items) + 1
            record.items.append(ItemRecord(pk, number, f"text {pk}", {system: f"text {pk}"}))
            truths[pk] = true_answers(rubric, skill, rng)
        first = rng.sample(list(truths), len(truths))
        for turn, person in enumerate(rng.sample(people, min(3, evaluators))):
            order = first[turn % len(first) :] + first[: turn % len(first)]
            answers = judge(rubric, [truths[pk] for pk in order], rng)
            if rng.random() >= missing:
                record.judgments.append(
                    JudgmentRecord(number, person.name, order, answers, "", "", 30, 1, time, False, True)
                )
    return record
