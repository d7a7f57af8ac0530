"""Whether the combined estimate keeps its coverage under a partial judge, and how far it narrows intervals.

Usage: python -m benchmarks.judges coverage [STUDIES]
       python -m benchmarks.judges narrowing SUMMEVAL.csv [DRAWS]
"""

import argparse
import csv
import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

import numpy as np

from annotator.rubrics.rubric import Criterion, Option, Rubric
from evaluation.protocol.design import Design, StudyFile, System
from evaluation.protocol.judges import JudgeRecord
from evaluation.protocol.parts import people_part
from evaluation.protocol.record import EvaluatorRecord, ItemRecord, JudgmentRecord, Record, ScenarioRecord
from evaluation.stats.analysis import Inputs
from evaluation.stats.coded import Coded
from evaluation.stats.judges.answers import Answered, answers_of
from evaluation.stats.judges.combined import combined_tables
from evaluation.stats.judges.prediction import Parts, combined_estimate
from evaluation.stats.resampling import Floats
from evaluation.stats.tables import Cell, mean_cell

RIGHT = Criterion("right", "Right", "single", options=(Option("Yes"), Option("No")))
SKILLS = {"better": 0.6, "favoured": 0.4}
SHIFT = 0.15  # how far a target moves a system's skill, up or down
CARE = 0.9  # how often a person gives a text's true label
JUDGES_CARE = 0.95
FAVOUR = 0.4  # how often the judge accepts a text of the favoured system without looking
# How many targets and scenarios there are, and how many of the scenarios people judge.
SETTINGS = ((5, 300, 60), (11, 100, 20), (11, 300, 60), (35, 300, 60))


def judged_study(seed: int, targets: int, scenarios: int, for_people: int) -> Inputs:
    rng = random.Random(seed)
    systems = tuple(System(name, "upload") for name in SKILLS)
    design = Design(systems=systems, rubric=Rubric((RIGHT,)), for_people=for_people)
    people = [EvaluatorRecord(name, False, "", False) for name in ("E1", "E2", "E3")]
    record = Record(StudyFile(name="Simulated", seed=seed, design=design), False, [], [], people, [])
    judge = JudgeRecord("judge", "upload", {})
    moved = [{name: skill + rng.choice((-SHIFT, SHIFT)) for name, skill in SKILLS.items()} for _ in range(targets)]
    drawn = people_part(scenarios, for_people, seed)
    time = datetime(2020, 1, 1, tzinfo=UTC)

    def label(is_right: bool, care: float) -> str:
        return "Yes" if is_right == (rng.random() < care) else "No"

    for number in range(scenarios):
        target = rng.randrange(targets)
        record.scenarios.append(
            ScenarioRecord(number, f"game-{number}", 0, f"T{target}", "early", "move", for_people=number in drawn)
        )
        truths = {}
        for system, skill in moved[target].items():
            pk = len(record.items)
            record.items.append(ItemRecord(pk, number, "", {system: ""}))
            truths[pk] = rng.random() < skill
            is_waved_through = system == "favoured" and rng.random() < FAVOUR
            judge.answers[pk] = {"right": "Yes" if is_waved_through else label(truths[pk], JUDGES_CARE)}
        for person in people if number in drawn else ():
            sheet = JudgmentRecord(number, person.name, list(truths), [], "", "", 9, 1, time, False, True)
            sheet.answers.extend({"right": label(truth, CARE)} for truth in truths.values())
            record.judgments.append(sheet)
    return Inputs(record, judges=[judge])


def _width(cell: Cell) -> float:
    return np.nan if cell.low is None or cell.high is None else cell.high - cell.low


def _covers(cell: Cell, truth: float) -> bool:
    """An interval that is missing does not."""
    return cell.low is not None and cell.high is not None and cell.low <= truth <= cell.high


def _outcomes(inputs: Inputs) -> Iterator[tuple[str, float]]:
    coded = Coded(inputs)
    systems, pairs = combined_tables(Answered(coded), {"judge": answers_of(inputs.judges[0], coded)}, {})
    better, favoured = (100 * (skill * CARE + (1 - skill) * (1 - CARE)) for skill in SKILLS.values())
    figures = zip(
        (*SKILLS, "difference"), (*systems.rows, *pairs.rows), (better, favoured, better - favoured), strict=True
    )
    for figure, row, truth in figures:
        for column, cell in zip(systems.columns[:3], row.cells, strict=False):
            assert cell
            yield f"{figure}: {column.label}: covers", 100 * _covers(cell, truth)
            yield f"{figure}: {column.label}: width", _width(cell)
            yield f"{figure}: {column.label}: error", np.nan if cell.value is None else cell.value - truth


def coverage(studies: int, targets: int, scenarios: int, for_people: int) -> dict[str, float]:
    """Means over studies that are seeded 0, 1, 2 and so on. The truth is what people would find."""
    found = defaultdict(list)
    for seed in range(studies):
        for name, value in _outcomes(judged_study(seed, targets, scenarios, for_people)):
            found[name].append(value)
    return {name: float(np.nanmean(each)) for name, each in found.items()}


def read_summeval(path: Path) -> dict[str, dict[tuple[str, str], Floats]]:
    """For `people` and for each model, by system and aspect, each document's mean rating."""
    given = defaultdict(list)
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            rater = "people" if row["rater"].startswith("person") else row["rater"]
            given[rater, row["system"], row["aspect"], row["document"]].append(float(row["value"]))
    raters, systems, aspects, documents = (sorted({key[part] for key in given}) for part in range(4))
    return {
        rater: {
            figure: np.array([np.mean(given[rater, *figure, each]) for each in documents])
            for figure in product(systems, aspects)
        }
        for rater in raters
    }


def narrowing(
    people: dict[tuple[str, str], Floats], model: dict[tuple[str, str], Floats], size: int, draws: int
) -> dict[str, float]:
    """People keep their ratings of `size` random documents. Errors are from their mean of all documents."""
    documents = np.arange(len(next(iter(people.values()))))
    widths = defaultdict(list)
    errors = []
    for seed, (figure, ratings) in product(range(draws), people.items()):
        drawn = np.isin(documents, list(people_part(len(documents), size, seed)))
        kept = np.where(drawn, ratings, np.nan)
        own = mean_cell(kept, documents, seed)
        found = combined_estimate(kept, model[figure], Parts(drawn, ~drawn, 0 * documents, documents), seed)
        pair = _width(Cell(found.value, **vars(found.interval))), _width(own)
        if not np.isnan(pair).any():
            widths[figure[1]].append(pair)
            widths["all"].append(pair)
        errors.append((found.value - ratings.mean(), ratings[drawn].mean() - ratings.mean()))
    ratios = {f"width, {aspect}": np.divide(*np.sum(each, 0)) for aspect, each in sorted(widths.items())}
    ratios["root mean square error"] = np.sqrt(np.divide(*np.square(errors).sum(0)))
    return {name: float(100 - 100 * ratio) for name, ratio in ratios.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("coverage").add_argument("studies", type=int, nargs="?", default=1000)
    real = commands.add_parser("narrowing")
    real.add_argument("table", type=Path)
    real.add_argument("draws", type=int, nargs="?", default=50)
    options = parser.parse_args()
    if options.command == "coverage":
        for setting in SETTINGS:
            print("{} targets, {} scenarios, {} for people".format(*setting))
            for name, value in coverage(options.studies, *setting).items():
                print(f"  {name}: {value:.1f}", flush=True)
        return
    models = read_summeval(options.table)
    people = models.pop("people")
    for (name, model), size in product(models.items(), (20, 50)):
        print(f"{name}, with people on {size} documents")
        for figure, less in narrowing(people, model, size, options.draws).items():
            print(f"  {figure}: {less:.1f}% less", flush=True)


if __name__ == "__main__":
    main()
