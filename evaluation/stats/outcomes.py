"""For each criterion, the one figure on which systems are compared, with its tests and agreement.

Tests and agreement are read from the report's tables, so a summary cannot disagree with them.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from math import inf
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from annotator.rubrics.rubric import Criterion
from evaluation.stats.coded import Coded, Question
from evaluation.stats.preferences import AWAITED
from evaluation.stats.study_pairing import corrected_scores
from evaluation.stats.tables import Cell, Row, Table, Unit, mean_cell

LEVEL = 0.05
CORRECTED = "corrected for drift"
Kind = Literal["share", "rating", "rank", "strength", "marked"]
# Why a system has no finite strength, and where that puts it.
_UNBOUNDED = {"it won every comparison": inf, "it lost every comparison": -inf}
_ALPHAS = {"scale": ("Interval alpha", "interval"), "ranking": ("Ordinal alpha", "ordinal")}


class Contrast(Struct, frozen=True):
    """A pair of systems that was tested."""

    leader: str  # the one that comes first in the outcome's order, on what they share
    other: str
    holm: float
    clusters: int  # that the test flips

    @property
    def holds(self) -> bool:
        return self.holm < LEVEL


class Outcome(Struct, frozen=True):
    criterion: str
    label: str
    kind: Kind
    measure: str  # such as `% Full`
    systems: dict[str, Cell]
    contrasts: list[Contrast]
    agreement: Cell | None  # its note says which coefficient it is
    table_keys: list[str]  # of the tables that give it in full

    @property
    def unit(self) -> Unit:
        return "percent" if self.kind in ("share", "marked") else "mean"

    @property
    def lowest_first(self) -> bool:
        return self.kind in ("rank", "marked")

    @property
    def relation(self) -> str:
        """Only a ranking says which is better. An option or a scale may measure a fault."""
        return {"share": "above", "rating": "above", "marked": "below"}.get(self.kind, "ahead of")

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.measure})"

    @property
    def held(self) -> list[Contrast]:
        return [each for each in self.contrasts if each.holds]

    @property
    def most_shared(self) -> int:
        return max((each.clusters for each in self.contrasts), default=0)

    @property
    def fewest_needed(self) -> int:
        """The clusters with which a test passes Holm's first step, if they all favour one side."""
        return next(n for n in count(1) if len(self.contrasts) * 2.0 ** (1 - n) < LEVEL)

    def in_order(self) -> dict[str, float]:
        """The systems that have a figure. Strengths put all that are judged in order, or none."""
        found = {name: cell.value for name, cell in self.systems.items() if cell.value is not None}
        if self.kind == "strength":
            reasons = {name: cell.reason or "" for name, cell in self.systems.items()}
            found |= {name: _UNBOUNDED[why] for name, why in reasons.items() if why in _UNBOUNDED}
            if len(found) < sum(why != AWAITED for why in reasons.values()):
                return {}
        return dict(sorted(found.items(), key=lambda each: each[1], reverse=not self.lowest_first))


def cells_by_column(table: Table, row: Row) -> dict[str, Cell]:
    pairs = zip(table.columns, row.cells, strict=True)
    return {column.label: cell for column, cell in pairs if cell}


def _first_column(table: Table) -> dict[str, Cell]:
    return {row.labels[0]: row.cells[0] or Cell(None, reason="no answers") for row in table.rows}


def _contrasts(table: Table | None, column: str, even: float, sign: int) -> Iterator[Contrast]:
    """System A leads where its figure in `column` is beyond `even`, on the side of `sign`."""
    if table is None:
        return
    for row in table.rows:
        cells = cells_by_column(table, row)
        lead, holm = (cells[name].value if name in cells else None for name in (column, "Holm's p"))
        if lead is not None and holm is not None:
            one, other = row.labels if sign * (lead - even) >= 0 else reversed(row.labels)
            yield Contrast(one, other, holm, cells[column].clusters or 0)


def _alpha(tables: Mapping[str, Table], question: Question) -> Cell | None:
    criterion = question.criterion
    column, distance = _ALPHAS.get(criterion.kind, ("Alpha", "nominal"))
    wanted = {"criterion": criterion.name}
    if criterion.kind == "multiple":
        wanted["option"] = question.outcome or ""
    pooled = tables.get("agreement")
    for row in pooled.rows if pooled else ():
        if pooled and row.items == wanted and (cell := cells_by_column(pooled, row).get(column)):
            return replace(cell, note=f"{distance} alpha")
    return None


def _mean(coded: Coded, question: Question, system: str) -> Cell:
    """An added system's is corrected for drift as its tests are, so that their orders agree."""
    scores = corrected_scores(coded, question, system)
    cell = mean_cell(scores, coded.scenario_cluster, coded.study.seed).resampling(coded.resampled)
    is_added = any(wave.system == system for wave in coded.layout.added.values())
    return replace(cell, note=CORRECTED) if is_added and cell.value is not None else cell


def _of_question(coded: Coded, question: Question, tables: Mapping[str, Table]) -> Outcome:
    name = question.criterion.name
    is_ranking = question.criterion.kind == "ranking"
    kind: Kind = "share" if question.outcome else "rank" if is_ranking else "rating"
    # A mean rank among some of the systems depends on which they were.
    is_partial = coded.layout.is_partial or coded.study.design.shown == 2
    if is_partial and (strengths := tables.get(f"strengths-{name}")):
        kind = "strength"
        measure = "Bradley–Terry strength"
        systems = _first_column(strengths)
        keys = [strengths.key, f"preferences-{name}"]
        contrasts = _contrasts(tables.get(keys[1]), "Win rate", 50, 1)
    else:
        measure = question.outcome_name
        systems = {system: _mean(coded, question, system) for system in coded.systems}
        keys = [f"majority-{name}" if question.outcome else f"mean-{name}", f"differences-{name}"]
        contrasts = _contrasts(tables.get(keys[1]), "Difference", 0, -1 if is_ranking else 1)
    label = question.criterion.label
    alpha = _alpha(tables, question)
    return Outcome(name, label, kind, measure, systems, list(contrasts), alpha, keys)


def _of_spans(criterion: Criterion, tables: Mapping[str, Table]) -> Outcome:
    name = criterion.name
    keys = [f"spans-{name}", f"differences-{name}", f"span-agreement-{name}"]
    contrasts = list(_contrasts(tables.get(keys[1]), "Difference", 0, -1))
    agreement = None
    if (table := tables.get(keys[2])) and (cell := table.rows[0].cells[0]):
        agreement = replace(cell, note=f"F1 over {table.columns[0].label.lower()}")
    systems = _first_column(tables[keys[0]])
    return Outcome(name, criterion.label, "marked", "% marked", systems, contrasts, agreement, keys)


def outcomes(coded: Coded, tables: Sequence[Table]) -> list[Outcome]:
    """In the rubric's order."""
    keyed = {table.key: table for table in tables}
    questions = {question.criterion.name: question for question in coded.questions}
    found = []
    for criterion in coded.study.design.rubric.criteria:
        if question := questions.get(criterion.name):
            found.append(_of_question(coded, question, keyed))
        elif f"spans-{criterion.name}" in keyed:
            found.append(_of_spans(criterion, keyed))
    return found
