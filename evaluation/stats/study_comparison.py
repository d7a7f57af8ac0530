"""Two studies side by side, for the systems and the criteria that they share."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from msgspec import Struct

from annotator.wording import counted, listed
from evaluation.stats.coded import Coded
from evaluation.stats.design_differences import Difference, design_differences
from evaluation.stats.outcomes import LEVEL, Outcome
from evaluation.stats.resampling import numbered, statistic
from evaluation.stats.study_facts import DEMO
from evaluation.stats.study_pairing import corrected_scores
from evaluation.stats.study_report import Report
from evaluation.stats.tables import Cell, Cells, Column, Row, Table, interval_cell

_DIFFERENCE = (
    "The difference is B minus A. Its interval resamples the {} of both studies together, and is "
    "not corrected for the number of rows. It takes the evaluators as given, so a difference may "
    "come from who judged, or from the designs, as well as from the systems."
)
_AMONG_RIVALS = "A ranking depends on the rivals, so no difference between the studies is given."


class Comparison(Struct, frozen=True):
    a: str  # the studies' names
    b: str
    demo: bool
    systems: list[str]  # that both have
    notes: list[str]
    design: list[Difference]
    tables: list[Table]


@dataclass(frozen=True)
class Side:
    coded: Coded
    report: Report

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        found = self.report.summary.outcomes if self.report.summary else []
        return {each.criterion: each for each in found}

    def outputs(self, system: str) -> dict[tuple[str, int], str]:
        scenarios = self.coded.scenarios
        places = zip(self.coded.items, self.coded.item_scenario.tolist(), strict=True)
        return {
            (scenarios[at].game, scenarios[at].utterance): item.originals[system]
            for item, at in places
            if system in item.originals
        }


def _gap(a: Side, b: Side, criterion: str, system: str) -> Cell:
    scores = []
    for coded in (a.coded, b.coded):
        question = next(each for each in coded.questions if each.criterion.name == criterion)
        scores.append(corrected_scores(coded, question, system))
    values = np.concatenate(scores)
    units = np.flatnonzero(~np.isnan(values))
    side = 2 * (units >= len(scores[0]))
    gap = statistic(
        lambda sums: sums[:, 2] / sums[:, 3] - sums[:, 0] / sums[:, 1],
        4,
        (units, side, values[units]),
        (units, side + 1, 1.0),
    )
    if gap.value is None:
        return Cell(None, reason="no answers in one study")
    scenarios = (*a.coded.scenarios, *b.coded.scenarios)
    clusters = numbered(each.target or each.game for each in scenarios)
    cell = interval_cell(Cell(gap.value), gap, clusters, a.coded.study.seed)
    return cell.resampling(a.coded.resampled)


def _figures(a: Side, b: Side, name: str, systems: list[str]) -> Table:
    one, other = a.outcomes[name], b.outcomes[name]
    columns = [Column(side, one.unit, bounds=side.lower()) for side in "AB"]
    rows = [Row([each], [one.systems.get(each), other.systems.get(each)]) for each in systems]
    definition = f"Each study's {one.measure}, over its own scenarios, as its report has it."
    if one.kind in ("share", "rating"):
        columns.append(Column("Difference", one.unit, bounds="difference"))
        for row, system in zip(rows, systems, strict=True):
            row.cells.append(_gap(a, b, name, system))
        definition += f" {_DIFFERENCE.format(a.coded.resampled)}"
    elif one.kind != "marked":
        definition += f" {_AMONG_RIVALS}"
    key = f"figures-{name}"
    units = a.coded.resampled
    return Table(
        key, "results", one.heading, definition, ["System"], columns, rows, resampled=units
    )


def _test(outcome: Outcome, pair: tuple[str, str]) -> Cell:
    for each in outcome.contrasts:
        if {each.leader, each.other} == set(pair):
            verdict = f"{each.leader} is {outcome.relation} {each.other}"
            return Cell(each.holm, note=verdict if each.holds else "does not hold")
    return Cell(None, reason="not tested")


def _tests(one: Outcome, other: Outcome, systems: list[str]) -> Table:
    rows = [
        Row([*pair], [_test(one, pair), _test(other, pair)]) for pair in combinations(systems, 2)
    ]
    definition = (
        f"Each study's own test, as its report has it. A difference holds at p < {LEVEL:g} after "
        "Holm's correction over all that study's pairs of systems. If it holds in only one study, "
        "that does not show that the studies disagree."
    )
    title = f"{one.label}: which differences hold"
    columns = [Column(f"Holm's p in {side}", "p") for side in "AB"]
    heads = ["System", "Against"]
    return Table(f"tests-{one.criterion}", "differences", title, definition, heads, columns, rows)


def _agreement(pairs: list[tuple[Outcome, Outcome]]) -> Table:
    rows = []
    for one, other in pairs:
        cells: Cells = [one.agreement, other.agreement]
        rows.append(Row([one.label], cells))
    definition = "Each study's agreement, pooled over all its systems, shared or not."
    columns = [Column(side, "coefficient", bounds=side.lower()) for side in "AB"]
    return Table("agreement", "agreement", "Agreement", definition, ["Criterion"], columns, rows)


def _obstacle(a: Side, b: Side, name: str) -> str:
    """Why a criterion that has one name in both cannot be compared, if it cannot."""
    one, other = a.outcomes[name], b.outcomes[name]
    if one.measure != other.measure:
        return f"A reports {one.measure}, and B {other.measure}"
    criteria = [
        next(each for each in side.coded.study.design.rubric.criteria if each.name == name)
        for side in (a, b)
    ]
    is_rescaled = one.kind == "rating" and criteria[0].labels != criteria[1].labels
    return "its scales differ" if is_rescaled else ""


def _on_outputs(a: Side, b: Side, systems: list[str]) -> Iterator[str]:
    """Systems are matched by name, which proves nothing."""
    for system in systems:
        one, other = a.outputs(system), b.outputs(system)
        both = one.keys() & other.keys()
        if changed := sum(one[place] != other[place] for place in both):
            shared = counted(len(both), "scenario")
            yield f"“{system}” gave different outputs in {changed:,} of the {shared} in both."


def compare_studies(a: Side, b: Side) -> Comparison:
    demo = a.report.demo or b.report.demo
    same_role = a.coded.study.design.role == b.coded.study.design.role
    systems = [each for each in a.coded.systems if each in b.coded.systems and same_role]
    named = [name for name in a.outcomes if name in b.outcomes]
    obstacles = {name: _obstacle(a, b, name) for name in named}
    shared = [name for name in named if not obstacles[name]]
    notes = [DEMO] if demo else []
    if not same_role:
        notes.append("The studies judge different roles, so no figure can be compared.")
    elif not systems:
        notes.append("No system has the same name in both studies, so no figure can be compared.")
    elif idle := [side.report.study for side in (a, b) if not side.outcomes]:
        notes.append(f"There are no judgments yet in {listed(idle)}.")
    elif not named:
        notes.append("No criterion has the same name in both, so no figure can be compared.")
    tables = []
    if systems:
        notes += [
            f"{a.outcomes[n].label} is left out: {why}." for n, why in obstacles.items() if why
        ]
        notes += _on_outputs(a, b, systems)
        pairs = [(a.outcomes[name], b.outcomes[name]) for name in shared]
        tables = [_figures(a, b, name, systems) for name in shared]
        tables += [*(_tests(*pair, systems) for pair in pairs), _agreement(pairs)]
    for letter, side in zip("AB", (a, b), strict=True):
        notes += [f"{letter}: {note}" for note in side.report.notes if note != DEMO]
    design = design_differences(a.coded, a.report.facts, b.coded, b.report.facts)
    tables = [table for table in tables if table.rows]
    return Comparison(a.report.study, b.report.study, demo, systems, notes, design, tables)
