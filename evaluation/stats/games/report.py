"""A room's whole report, from its record alone."""

from collections.abc import Callable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from annotator.progress import Progress, silent
from evaluation.stats.games.answers import answer_tables
from evaluation.stats.games.differences import difference_tables
from evaluation.stats.games.distance import distance_tables
from evaluation.stats.games.facts import RoomFacts, facts_of, notes_on
from evaluation.stats.games.record import RoomRecord
from evaluation.stats.games.results import overview, result_tables
from evaluation.stats.games.selection import VARIANTS, Games, Players
from evaluation.stats.games.words import sentences
from evaluation.stats.tables import Table

# Each makes some of the report's tables. The page, the API and every export follow.
STATISTICS: dict[str, Callable[[Games], Iterable[Table]]] = {
    "Summary": overview,
    "Results": result_tables,
    "Distance left": distance_tables,
    "Questionnaire": answer_tables,
    "Tests": difference_tables,
}


class RoomReport(Struct, frozen=True):
    room: str
    demo: bool
    facts: RoomFacts
    sentences: list[str]
    notes: list[str]  # what a reader must know before quoting a figure
    # If there are excluded or unblinded players, each table comes again with or without them. Its
    # key then ends in `-with-excluded` or `-without-unblinded`.
    tables: list[Table]


def _tables(games: Games, progress: Progress) -> list[Table]:
    tables = []
    for stage, make in STATISTICS.items():
        progress(stage)
        tables += [table.without_empty_columns() for table in make(games)]
    return tables


def _variant(table: Table, players: Players) -> Table:
    if not players:
        return table
    title = f"{table.title} ({VARIANTS[players]})"
    items = table.items | {"players": players}
    section = "results" if table.section == "summary" else table.section
    return replace(table, key=f"{table.key}-{players}", section=section, title=title, items=items)


def build_room_report(record: RoomRecord, progress: Progress = silent) -> RoomReport:
    games = Games(record)
    facts = facts_of(games)
    tables: dict[Players, list[Table]] = {"": _tables(games, progress)}
    if facts.set_aside:
        tables["with-excluded"] = _tables(Games(record, "with-excluded"), progress)
    if 0 < facts.unblinded < facts.games:
        tables["without-unblinded"] = _tables(Games(record, "without-unblinded"), progress)
    return RoomReport(
        room=record.name,
        demo=record.demo,
        facts=facts,
        sentences=sentences(record.design, tables),
        notes=list(notes_on(games, facts)),
        tables=[_variant(table, players) for players, own in tables.items() for table in own],
    )
