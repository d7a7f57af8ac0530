"""A study's combined estimates: people's figures, sharpened by a model's or a metric's."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from annotator.wording import counted
from evaluation.protocol.parts import why_not_random
from evaluation.stats.coded import Coded, Question, group_means
from evaluation.stats.judges.answers import Answered
from evaluation.stats.judges.prediction import Parts, combined_estimate
from evaluation.stats.resampling import Bools, Floats, numbered, tidy
from evaluation.stats.study_pairing import outcomes, paired, pairing_in_words
from evaluation.stats.tables import (
    Cell,
    Cells,
    Column,
    Row,
    Table,
    Unit,
    mean_cell,
    size_cells,
    size_columns,
)

MOST_UNJUDGED = 0.05  # of the scenarios that were drawn for people
NOT_RANDOM = "people's part was not drawn at random"
_DEFINITION = (
    "Prediction-powered inference (Angelopoulos et al. 2023). The combined estimate is people's "
    "mean over their scenarios, plus λ times the difference between the judge's mean on the rest "
    "and its mean on people's scenarios. λ is chosen for the least variance, again in each "
    "resample. Since people's scenarios were drawn at random, this estimates what people would "
    "have found, even if the judge favours a system. The judge's own mean does not. "
    "“% narrower” compares the combined interval with people's, and can be negative if the judge "
    "is weak or the targets are few."
)
Values = dict[str, Floats]  # each system's in each scenario, with NaN where it has none


@dataclass(frozen=True)
class _Predictor:
    name: str
    values: Values
    is_metric: bool


def _judged(coded: Coded) -> Bools:
    sheets = np.bincount(coded.sheet_scenario, minlength=len(coded.scenarios))
    return np.asarray((sheets > 0) | coded.layout.tied)


def _drawn(coded: Coded) -> Bools:
    return np.array([scenario.for_people for scenario in coded.scenarios], dtype=bool)


def _unfinished(drawn: Bools, judged: Bools) -> str | None:
    """People come to scenarios in the games' order, and skip them for their own reasons."""
    lacking = int((drawn & ~judged).sum())
    if lacking <= MOST_UNJUDGED * drawn.sum():
        return None
    return (
        f"people have not judged {lacking:,} of the {counted(int(drawn.sum()), 'scenario')} drawn "
        "for them, and those that they have judged are no random draw"
    )


def refusal(coded: Coded) -> str | None:
    """Why no estimate can be combined in this study."""
    drawn, judged = _drawn(coded), _judged(coded)
    if drawn.all() and judged.all():
        return "people judged every scenario, so nothing is left for a model to add"
    if drawn.all():
        return f"{NOT_RANDOM}: it is the scenarios that they have judged so far"
    if why_not_random(coded.inputs.record):
        return f"{NOT_RANDOM}: it is not what the study's seed draws"
    return _unfinished(drawn & ~coded.layout.is_repeat, judged)


def _narrowing(combined: Cell, own: Cell) -> Cell | None:
    if combined.low is None or combined.high is None or own.low is None or own.high is None:
        return None
    return Cell(tidy(100 - 100 * (combined.high - combined.low) / (own.high - own.low)))


def _too_few(model: Floats, parts: Parts) -> str | None:
    if not parts.rest.any():
        return "no such scenario was left to the judge"
    for part, name in ((parts.people, "people's scenarios"), (parts.rest, "the rest")):
        if 2 * np.isnan(model[part]).sum() > part.sum():
            return f"the judge has a value for fewer than half of {name}"
    return None


class _Combiner:
    """For one criterion. Each figure is over the scenarios that the rest of the report uses."""

    def __init__(self, coded: Coded, question: Question) -> None:
        self._coded = coded
        self._question = question
        self._is_ranking = question.criterion.kind == "ranking"
        self._drawn = _drawn(coded)
        self._draws = numbered(coded.layout.wave[coded.layout.origin].tolist())
        self._people = _by_scenario(coded, question)
        # These two hold 0 where a system has a text, and where people judged that.
        self._dealt = {x: np.where(coded.dealt(x), 0.0, np.nan) for x in coded.systems}
        judged = np.where(_judged(coded), 0.0, np.nan)
        self._judged = {system: each + judged for system, each in self._dealt.items()}

    def _cells(
        self, people: Floats, model: Floats, figure: Callable[[Values], Floats], is_metric: bool
    ) -> Cells:
        clusters = self._coded.scenario_cluster
        seed = self._coded.study.seed
        dealt, judged = (~np.isnan(figure(each)) for each in (self._dealt, self._judged))
        parts = Parts(judged & self._drawn, dealt & ~self._drawn, self._draws, clusters)
        own = mean_cell(np.where(parts.people, people, np.nan), clusters, seed)
        alone = None if is_metric else mean_cell(model, clusters, seed)
        sizes = [*size_cells(own), Cell(int(parts.rest.sum()))]
        reason = _unfinished(dealt & self._drawn, judged) or _too_few(model, parts)
        if reason or own.value is None:
            return [Cell(None, reason=reason or own.reason), own, alone, None, None, *sizes]
        found = combined_estimate(people, model, parts, seed, bounded=not is_metric)
        cell = Cell(found.value, own.n, **vars(found.interval))
        return [cell, own, alone, Cell(found.weight), _narrowing(cell, own), *sizes]

    def _own(self, system: str, values: Values) -> Floats:
        layout = self._coded.layout
        apart = layout.repeating(system) | (self._is_ranking & (layout.field != 0))
        return np.where(apart, np.nan, values[system])

    def _lead(self, one: str, other: str, values: Values) -> Floats:
        if self._is_ranking:
            return values[one] - values[other]
        ours, theirs = paired(self._coded, values, one, other)
        return ours - theirs

    def system_rows(self, judge: _Predictor) -> Iterator[Row]:
        for system in self._coded.systems:
            own = partial(self._own, system)
            if not np.isnan(own(self._dealt)).all():
                cells = self._cells(own(self._people), own(judge.values), own, judge.is_metric)
                yield Row([judge.name, system], cells)

    def pair_rows(self, judge: _Predictor) -> Iterator[Row]:
        coded = self._coded
        for pair in combinations(coded.systems, 2):
            lead = partial(self._lead, *pair)
            if np.isnan(lead(self._dealt)).all():
                continue
            people, model = lead(self._people), lead(judge.values)
            if self._is_ranking:
                at, won = outcomes(coded, self._question, *pair)
                people = group_means(at, 100 * won, len(coded.scenarios))
                model = model if judge.is_metric else 50 - 50 * np.sign(model)
            yield Row([judge.name, *pair], self._cells(people, model, lead, judge.is_metric))


def _by_scenario(coded: Coded, question: Question) -> Values:
    return {x: coded.scenario_scores(question, x, everywhere=True) for x in coded.systems}


def _model_values(coded: Coded, question: Question) -> Values:
    values = _by_scenario(coded, question)
    if question.criterion.kind == "ranking":  # a lone text is a tie, whether or not it was asked
        lone = np.bincount(coded.item_scenario, minlength=len(coded.scenarios)) == 1
        for system, ranks in values.items():
            np.copyto(ranks, (coded.layout.size + 1) / 2, where=lone & coded.dealt(system))
    return values


def _metric_values(coded: Coded, scores: Floats) -> Values:
    values = {system: np.full(len(coded.scenarios), np.nan) for system in coded.systems}
    for item, scenario, score in zip(coded.items, coded.item_scenario, scores, strict=True):
        for system in item.originals:
            values[system][scenario] = score
    return values


def _tables(coded: Coded, question: Question, judges: list[_Predictor]) -> Iterator[Table]:
    criterion = question.criterion
    is_ranking = criterion.kind == "ranking"
    combiner = _Combiner(coded, question)
    definition = _DEFINITION
    if lacking := int((_drawn(coded) & ~_judged(coded)).sum()):
        definition += f" It leaves out {counted(lacking, 'scenario')} that people have not judged."

    def table(key: str, figure: str, unit: Unit, heads: list[str], rows: list[Row]) -> Table:
        columns = [Column(label, unit) for label in ("Combined", "People alone", "Model alone")]
        columns += [Column("λ", "coefficient"), Column("% narrower", "percent")]
        columns += [*size_columns("People's scenarios"), Column("Rest", "count")]
        title = f"{criterion.label}: {figure}, by people and a model together"
        key = f"{key}-{criterion.name}"
        return Table(key, "judges", title, definition, ["Judge", *heads], columns, rows)

    unit: Unit = "percent" if question.outcome else "mean"
    rows = [row for judge in judges for row in combiner.system_rows(judge)]
    yield table("combined", question.outcome_name, unit, ["System"], rows)
    definition += " The intervals are not corrected for the number of pairs."
    definition += "" if is_ranking else pairing_in_words(coded)
    figure = "A's win rate against B" if is_ranking else f"A minus B in {question.outcome_name}"
    unit = "percent" if is_ranking else unit
    rows = [row for judge in judges for row in combiner.pair_rows(judge)]
    yield table("combined-differences", figure, unit, ["System A", "System B"], rows)


def combined_tables(
    people: Answered, models: Mapping[str, Answered], metrics: Mapping[str, Floats]
) -> Iterator[Table]:
    coded = people.coded
    if reason := refusal(coded):
        rows = [Row([name], [Cell(None, reason=reason)]) for name in (*models, *metrics)]
        title = "Estimate by people and a model together"
        definition = (
            "Prediction-powered inference (Angelopoulos et al. 2023) needs people to judge a part "
            "of the scenarios that was drawn at random, and a model to judge all."
        )
        columns = [Column("Combined", "mean")]
        yield Table("combined", "judges", title, definition, ["Judge"], columns, rows)
        return
    scored = [_Predictor(x, _metric_values(coded, metrics[x]), True) for x in metrics]
    for number, question in enumerate(people.questions):
        predictors = [
            _Predictor(name, _model_values(model.coded, model.questions[number]), False)
            for name, model in models.items()
            if model.questions[number].given.any()
        ]
        yield from _tables(coded, question, [*predictors, *scored])
