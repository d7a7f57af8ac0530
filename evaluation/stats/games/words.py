"""A room's summary in sentences. They claim no difference that Holm's correction has not left."""

from collections.abc import Iterator, Mapping

from annotator.wording import counted, series
from evaluation.protocol.rooms import RoomDesign
from evaluation.stats.games.measures import scales
from evaluation.stats.games.selection import VARIANTS, Players
from evaluation.stats.outcomes import LEVEL
from evaluation.stats.printing import written
from evaluation.stats.tables import Cell, Table

Tables = Mapping[str, Table]  # by key
_MOST_NAMED = 4


def _share(cell: Cell) -> str:
    assert cell.value is not None
    figure = f"{written(cell.value, 'percent')}%"
    if cell.low is not None and cell.high is not None:
        low, high = (written(end, "percent") for end in (cell.low, cell.high))
        figure += f", 95% interval {low} to {high}"
    return f"{cell.count:,} of {counted(cell.n or 0, 'game')} ({figure})"


def _finishing(design: RoomDesign, overview: Table) -> Iterator[str]:
    rows = zip(overview.rows, overview.column("finished"), strict=True)
    shares = [(row.labels[0], cell) for row, cell in rows if cell and cell.value is not None]
    shares.sort(key=lambda each: -(each[1].value or 0))
    if not shares:
        yield "No game counts yet."
    elif design.cast == "people":
        yield f"People finished {_share(shares[0][1])}."
    elif len(shares) <= _MOST_NAMED:
        yield " ".join(f"“{name}” finished {_share(cell)}." for name, cell in shares)
    else:
        best, worst = (f"{_share(cell)} for “{name}”" for name, cell in (shares[0], shares[-1]))
        yield f"The share finished runs from {worst} to {best}."


def _held(table: Table) -> list[tuple[str, str]]:
    """The pairs that differ, each with the system first whose figure is higher."""
    found = []
    for row in table.rows:
        _, _, difference, _, corrected, _ = (cell.value if cell else None for cell in row.cells)
        if difference and corrected is not None and corrected < LEVEL:
            one, other = row.labels
            found.append((one, other) if difference > 0 else (other, one))
    return found


def _is_tested(table: Table) -> bool:
    return any(row.cells[0] and row.cells[0].value is not None for row in table.rows)


def _headlines(design: RoomDesign, tables: Tables) -> Iterator[tuple[Table, str, str]]:
    """The tests that the summary speaks of, with what each is of and what being higher means."""
    said = {
        "finished": ("the share finished", "finished more often than"),
        "turns": ("the turns of finished games", "needed more turns to finish than"),
    }
    for question in scales(design)[:1]:
        asked = f"“{question.label}”"
        said[f"q-{question.name}"] = (asked, f"was rated higher on {asked} than")
    for key, (subject, relation) in said.items():
        if table := tables.get(f"differences-{key}"):
            yield table, subject, relation


def _tests(design: RoomDesign, tables: Tables) -> Iterator[str]:
    headlines = list(_headlines(design, tables))
    if headlines and not _is_tested(headlines[0][0]):
        yield "No two systems have played the same target yet, so none can be compared."
    claims = []
    level = []
    for table, subject, relation in headlines:
        if len(held := _held(table)) > 2:
            claims.append(f"{len(held)} of {len(table.rows)} comparisons differ in {subject}")
        elif held:
            claims += [f"“{one}” {relation} “{other}”" for one, other in held]
        elif _is_tested(table):
            level.append(subject)
    if claims:
        yield f"On the same targets, {'; '.join(claims)} (Holm's p < {LEVEL})."
    if level:
        yield (
            f"The tests cannot tell the systems apart by {series(level)}. "
            "That does not show that they are equal."
        )


def sentences(design: RoomDesign, tables: Mapping[Players, list[Table]]) -> list[str]:
    keyed = {players: {table.key: table for table in own} for players, own in tables.items()}
    said = [*_finishing(design, keyed[""]["overview"]), *_tests(design, keyed[""])]
    findings = {
        players: [set(_held(table)) for table, _, _ in _headlines(design, own)]
        for players, own in keyed.items()
    }
    checks = []
    for players, words in VARIANTS.items():
        if findings.get(players):
            verdict = "the same" if findings[players] == findings[""] else "different"
            checks.append(f"{words.capitalize()}, these tests' findings are {verdict}.")
    return [*said, " ".join(checks)] if checks else said
