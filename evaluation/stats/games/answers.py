"""The tables of what people answered after their games."""

from collections.abc import Iterator, Sequence

import numpy as np

from annotator.rubrics.rubric import Criterion
from evaluation.stats.games.measures import (
    ANSWERED,
    Measure,
    option_shares,
    rating,
    replied,
    scales,
)
from evaluation.stats.games.record import GameRecord
from evaluation.stats.games.results import EXACT, sizes
from evaluation.stats.games.selection import Games
from evaluation.stats.tables import Column, Filter, Row, Table, size_columns


def _having(games: Games, measure: Measure | None, system: str, role: str) -> list[GameRecord]:
    own = games.of(system)
    if measure is None:
        return own
    return [own[n] for n in np.flatnonzero(~np.isnan(games.values(measure, own, role)))]


def _rows(games: Games, shown: Sequence[Measure], among: Measure | None = None) -> list[Row]:
    """One for each system, or with two people one for each role."""
    rows = []
    for system in games.by_system:
        for role in games.record.people_roles:
            label = role.capitalize() if games.design.cast == "people" else system
            cells = [games.cell(measure, games.of(system), role) for measure in shown]
            items: Filter = {"system": system, "role": role}
            rows.append(Row([label], [*sizes(_having(games, among, system, role)), *cells], items))
    return rows


def _heads(games: Games) -> list[str]:
    return ["Answered as" if games.design.cast == "people" else "System"]


def _question(games: Games, question: Criterion) -> Table:
    shown = option_shares(question)
    among = replied(question)
    columns: list[Column] = size_columns("Answers", {"measure": among.key})
    columns += [each.column(f"{each.label} (%)") for each in shown]
    about = f"The percentage of the answers that chose each option. {EXACT}"
    if question.kind == "text":
        about = "The number of written answers. The list of their games shows them."
    rows = _rows(games, shown, among)
    key = f"question-{question.name}"
    return Table(key, "results", question.label, about, _heads(games), columns, rows)


def answer_tables(games: Games) -> Iterator[Table]:
    design = games.design
    if not design.questions or not games.record.people_roles:
        return
    shown = [ANSWERED, *map(rating, scales(design))]
    columns = [*size_columns("Games"), *(each.column() for each in shown)]
    ranges = {f"{each.labels[0]} to {each.labels[-1]}" for each in scales(design)}
    means = f", and the mean of each scale ({', '.join(sorted(ranges))})" if ranges else ""
    about = (
        f"The share of the games that count after which the person answered{means}. "
        f"A missing answer is left out. People answered knowing how the game had ended. {EXACT}"
    )
    rows = _rows(games, shown)
    yield Table("questionnaire", "results", "Questionnaire", about, _heads(games), columns, rows)
    for question in design.questions:
        yield _question(games, question)
