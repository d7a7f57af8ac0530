"""A study's plan: the difference that it can find, and the size and cost of finding another."""

from collections.abc import Iterator
from math import ceil, sqrt
from statistics import mean

import numpy as np
from msgspec import Struct

from annotator.errors import UserError
from annotator.rubrics.rubric import Criterion
from annotator.wording import counted, listed, series
from evaluation.protocol.design import Design
from evaluation.protocol.setting import counted_clusters
from evaluation.reports.review import latest_analysis, load_inputs
from evaluation.stats.coded import Coded
from evaluation.stats.planning import (
    NET_WINS,
    Measure,
    Planner,
    on_screen,
    pilot_variation,
    plannable,
)
from evaluation.stats.power import Variation, strictest_level
from evaluation.stats.resampling import FEW_CLUSTERS, Ints
from evaluation.stats.tables import Cell, Column, Row, Table
from evaluation.studies.models import Study
from evaluation.studies.opening import SECONDS_AN_ANSWER, SECONDS_TO_READ_SCENE
from evaluation.studies.sizing import judged_clusters, supplied_clusters

_USUAL_EVALUATORS = (1, 2, 3, 5)


class Wish(Struct, frozen=True):
    """What the manager asks of a plan."""

    criterion: str = ""  # its name, if not the usual one
    pilot: int | None = None  # a study's id
    difference: float | None = None
    rate: float | None = None  # of pay, for an hour
    fee: float = 0  # percent that the crowd's site adds


class Size(Struct, frozen=True):
    evaluators: int  # for each scenario
    scenarios: int
    targets: int
    judgments: int
    hours: float
    cost: float | None
    power: float | None  # percent, for the difference that was named


class Plan(Struct, frozen=True):
    criterion: str
    unit: str  # of a difference
    variation: Variation
    seconds: float  # for a judgment
    smallest: float | None  # the difference that it finds with 80% power. Null if there is none.
    present: Size
    sizes: list[Size]  # the least that reach 80%, or else all that the corpus has
    sentences: list[str]
    notes: list[str]


def _criterion(design: Design, name: str) -> Criterion:
    if len(design.systems) < 2:
        raise UserError("A difference takes two systems. Add another first.")
    criteria = {each.name: each for each in plannable(design)}
    if not criteria:
        raise UserError("No choice, scale or ranking of the rubric is asked of every candidate.")
    if name and name not in criteria:
        raise UserError(f"Systems are not compared on {name!r}. Choose from: {listed(criteria)}.")
    return criteria[name or next(iter(criteria))]


def _guessed_seconds(design: Design) -> float:
    answers = on_screen(design) * len(design.rubric.criteria)
    return SECONDS_TO_READ_SCENE + SECONDS_AN_ANSWER * answers


def _seconds(design: Design, pilot: Coded | None) -> float:
    """A pilot's time grows and shrinks with the number of answers, as the guess does."""
    taken = [sheet.seconds for sheet in pilot.sheets if sheet.seconds] if pilot else []
    if not pilot or not taken:
        return _guessed_seconds(design)
    return mean(taken) * _guessed_seconds(design) / _guessed_seconds(pilot.study.design)


class _Planning:
    def __init__(self, study: Study, wish: Wish, pilot: Study | None) -> None:
        design = study.design
        self.study = study
        self.wish = wish
        self.criterion = _criterion(design, wish.criterion)
        self.pilot = Coded(load_inputs(pilot)) if pilot else None
        shown = on_screen(design)
        analysis = self.pilot.analysis if self.pilot else latest_analysis(study)[1]
        self.measure = Measure.of(self.criterion, shown, analysis)
        if (wish.difference or 0) > self.measure.largest:
            raise UserError(f"Two systems differ by at most {self._amount(self.measure.largest)}.")
        variation = self.measure.assumed
        if self.pilot:
            variation = pilot_variation(self.pilot, self.criterion, shown)
        self.planner = Planner.of(design, self.measure, variation)
        self.seconds = _seconds(design, self.pilot)

    def _amount(self, difference: float) -> str:
        return f"{difference:g} {self.measure.unit}"

    def size(self, clusters: Ints, evaluators: int) -> Size:
        wish = self.wish
        judgments = len(clusters) * evaluators
        hours = judgments * self.seconds / 3600
        cost = None if wish.rate is None else round(hours * wish.rate * (1 + wish.fee / 100), 2)
        power = wish.difference and 100 * self.planner.power(wish.difference, clusters, evaluators)
        targets = len(np.unique(clusters))
        return Size(evaluators, len(clusters), targets, judgments, round(hours, 2), cost, power)

    def sizes(self) -> Iterator[Size]:
        if not (difference := self.wish.difference):
            return
        supply = supplied_clusters(self.study)
        for evaluators in sorted({*_USUAL_EVALUATORS, self.study.overlap}):
            count = self.planner.fewest(difference, supply, evaluators)
            yield self.size(supply[:count], evaluators)

    def _work(self, size: Size) -> str:
        cost = "" if size.cost is None else f", which cost {size.cost:,.2f}"
        return f"{counted(size.judgments, 'judgment')} in about {size.hours:,.1f} hours{cost}"

    def sentences(self, smallest: float | None, present: Size, sizes: list[Size]) -> Iterator[str]:
        each = f"{counted(present.evaluators, 'evaluator')} each"
        design = f"{counted(present.scenarios, 'scenario')} and {each}"
        where = f"in “{self.criterion.label}”"
        found = f"is too small to find any difference {where}"
        if smallest:
            found = f"can find a difference {where} of {self._amount(smallest)},"
        yield f"With {design}, the study {found} with 80% power."
        yield f"It takes {self._work(present)}."
        if not (difference := self.wish.difference):
            return
        named = self._amount(difference)
        yield f"Its chance of finding a difference of {named} is {present.power:.0f}%."
        [needed] = (size for size in sizes if size.evaluators == present.evaluators)
        scenarios = counted(needed.scenarios, "scenario")
        if round(needed.power or 0) >= 80:
            yield f"For 80% it needs {scenarios} with {each}: {self._work(needed)}."
        else:
            yield (
                f"Even all {scenarios} that it can draw on would give only {needed.power:.0f}%. "
                f"{self._remedy(needed)}"
            )

    def _remedy(self, most: Size) -> str:
        planner = self.planner
        ways = ["Sample from more games"]
        if most.targets < FEW_CLUSTERS:
            ways = [f"They have only {counted(most.targets, 'target')}. Sample from a larger split"]
        if planner.shown < planner.systems:
            ways.append("show more systems on a screen")
        if planner.systems > 2:
            ways.append("compare fewer systems")
        return f"{', or '.join(ways)}."

    def notes(self, present: Size) -> Iterator[str]:
        if self.measure.unit == NET_WINS:
            yield "Net wins are % wins less % losses, so 20 points is a win rate of 60%."
        spread = f"{sqrt(self.planner.variation.total):.3g} {self.measure.unit}"
        varies = f"On one screen, the difference has a standard deviation of {spread}."
        if not self.pilot:
            yield f"With no pilot, the variation is a cautious assumption. {varies}"
        else:
            clusters = len(np.unique(self.pilot.scenario_cluster[self.pilot.sheet_scenario]))
            basis = counted_clusters(clusters, self.pilot.resampled)
            judgments = counted(len(self.pilot.sheets), "judgment")
            yield f"The variation is that of “{self.pilot.study.name}”: {judgments} on {basis}."
            yield varies
            if clusters < FEW_CLUSTERS:
                yield "So small a pilot is only a rough guide."
        source = "the pilot's mean, fitted to this rubric" if self.pilot else "a guess"
        yield (
            f"A judgment takes {self.seconds:.0f} seconds, which is {source}. "
            "Instructions, practice and questionnaires take more."
        )
        if (systems := self.planner.systems) > 2:
            level = strictest_level(systems)
            yield (
                f"With {systems} systems, Holm's correction asks for a p of {level:.2g} "
                "of a pair that alone differs. The power is for such a pair."
            )
        if added := [f"“{wave.system}”" for wave in self.study.design.waves if wave.system]:
            yield (
                f"These figures are for a study that had {series(added)} from the start. "
                "They leave out the scenarios that were shown again for an added system."
            )
        if self.planner.stride > 1:
            meetings = ceil(present.scenarios / self.planner.stride)
            yield f"Two given systems meet in about {counted(meetings, 'scenario')}."


def make_plan(study: Study, wish: Wish, pilot: Study | None) -> Plan:
    planning = _Planning(study, wish, pilot)
    clusters = judged_clusters(study)
    smallest = planning.planner.smallest(clusters, study.overlap)
    present = planning.size(clusters, study.overlap)
    sizes = list(planning.sizes())
    return Plan(
        planning.criterion.name,
        planning.measure.unit,
        planning.planner.variation,
        planning.seconds,
        smallest,
        present,
        sizes,
        list(planning.sentences(smallest, present, sizes)),
        list(planning.notes(present)),
    )


def sizes_table(plan: Plan) -> Table:
    def row(size: Size) -> Row:
        figures = (size.scenarios, size.targets, size.judgments, size.hours, size.cost, size.power)
        return Row([str(size.evaluators)], [None if n is None else Cell(n) for n in figures])

    counts = [Column(label, "count") for label in ("Scenarios", "Targets", "Judgments")]
    columns = [
        *counts,
        Column("Hours", "amount"),
        Column("Cost", "mean"),
        Column("Power", "percent"),
    ]
    definition = (
        "The fewest scenarios with which the report's test finds it four times in five. "
        "Where all that the study can draw on are too few, the row has those and their power. "
        "A game with no target counts as one. Agreement needs at least two evaluators."
    )
    rows = [row(size) for size in plan.sizes]
    heads = ["Evaluators a scenario"]
    table = Table("sizes", "results", "Ways to find it", definition, heads, columns, rows)
    return table.without_empty_columns()
