"""The tables of how each system's games went."""

import dataclasses
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evaluation.protocol.game_rules import OUTCOMES
from evaluation.protocol.pairing import VOID
from evaluation.protocol.rooms import Cast
from evaluation.stats.games import measures
from evaluation.stats.games.measures import FINISHED, LEFT, Measure, lengths, when_finished
from evaluation.stats.games.record import GameRecord
from evaluation.stats.games.selection import Games
from evaluation.stats.tables import Cell, Cells, Column, Filter, Row, Table, size_columns

HEADS: dict[Cast, str] = {
    "people": "Players",
    "architect": "System",
    "builder": "System",
    "systems": "Pair",
}
_PACED = "Time includes the pause for which the room holds back each of a system's replies."
CLOCKS: dict[Cast, str] = {
    "people": "The clock stands still while nobody is connected.",
    "architect": _PACED,
    "builder": _PACED,
    "systems": "Time is what the two systems took to compute, so it depends on the machine.",
}
DISTANCE = (
    "Distance is the number of blocks to place or remove, where the target fits best, as a "
    "percentage of that number at the start."
)
EXACT = "The interval of 0% or 100% is the exact binomial one, with each target as one trial."
_APART = (
    "A game is counted apart if a person left it, or it was abandoned or stopped. "
    "A system's failure counts as not finished."
)
_TURN = "A turn is all that one player does before the other does something."


def sizes(chosen: list[GameRecord]) -> Cells:
    return [Cell(len(chosen)), Cell(len({game.shape for game in chosen}))]


def by_system(games: Games, key: str, title: str, about: str, shown: Sequence[Measure]) -> Table:
    rows = []
    for system in games.by_system:
        own = games.of(system)
        cells = [*sizes(own), *(games.cell(measure, own) for measure in shown)]
        rows.append(Row([system], cells, {"system": system}))
    columns = [*size_columns("Games"), *(measure.column() for measure in shown)]
    return Table(key, "results", title, about, [HEADS[games.design.cast]], columns, rows)


def _to_finish(label: str) -> str:
    name, bracket, unit = label.partition(" (")
    return f"{name} to finish{bracket}{unit}"


def overview(games: Games) -> Iterator[Table]:
    design = games.design
    shown = [FINISHED, LEFT]
    for each in map(when_finished, lengths(design)[:3]):
        shown.append(dataclasses.replace(each, label=_to_finish(each.label)))
    if len(games.record.people_roles) == 1:
        shown += map(measures.rating, measures.scales(design)[:1])
    about = (
        "Means over the games that count. Time, turns and moves are of the finished ones. "
        f"{DISTANCE} {CLOCKS[design.cast]} {EXACT}"
    )
    yield replace(by_system(games, "overview", "Summary", about, shown), section="summary")


def _outcomes(games: Games) -> Table:
    seen = {game.outcome for game in games.of(outcome="any")}
    endings = [name for name in OUTCOMES if name in seen or name == "finished"]
    endings.sort(key=lambda name: name in VOID)
    columns = [Column("Ended", "count", {"outcome": "any"})]
    for name in endings:
        label = OUTCOMES[name].capitalize() + " (apart)" * (name in VOID)
        columns.append(Column(label, "count", {"outcome": name}))
    of_all = FINISHED.column("Finished (% of all that ended)")
    columns.append(replace(of_all, items=of_all.items | {"outcome": "any"}))
    rows = []
    for system in games.by_system:
        ended = games.of(system, "any")
        counts = (Cell(len(games.of(system, name))) for name in endings)
        cells: Cells = [Cell(len(ended)), *counts, games.cell(FINISHED, ended)]
        rows.append(Row([system], cells, {"system": system}))
    about = (
        f"{_APART} People may leave because a game goes badly, so the last column counts the games "
        f"apart as not finished. {EXACT}"
    )
    heads = [HEADS[games.design.cast]]
    return Table("outcomes", "results", "How the games ended", about, heads, columns, rows)


def _lengths(games: Games) -> Iterator[Table]:
    of_all = lengths(games.design)
    both = f"{_TURN} A move places or picks up one block. {CLOCKS[games.design.cast]}"
    about = f"Means. A system that finishes only the small targets looks quick here. {both}"
    finished = [when_finished(each) for each in of_all]
    yield by_system(games, "lengths", "Length of the finished games", about, finished)
    about = f"Means over the games that count. One that fails early looks quick here. {both}"
    yield by_system(games, "lengths-all", "Length of all games", about, of_all)


def _conduct(games: Games) -> Table:
    design = games.design
    roles = games.record.system_roles
    shown = [measures.FAILED, measures.REPLIES, measures.THINKING]
    shown += [measures.LATE] * (design.cast != "systems")
    shown += [measures.IMPOSSIBLE, *measures.TOKENS]
    rows = []
    for system, names in games.record.line_ups.items():
        own = games.of(system)
        for role, name in zip(roles, names, strict=True):
            lacks = [] if design.entrant(role, name).chat else [*measures.TOKENS]
            lacks += [measures.IMPOSSIBLE] * (role == "architect")
            cells = [None if each in lacks else games.cell(each, own, role) for each in shown]
            labels = [system, role.capitalize()] if len(roles) > 1 else [system]
            items: Filter = {"system": system, "role": role}
            rows.append(Row(labels, [*sizes(own), *cells], items))
    heads = [HEADS[design.cast], "Role"][: len(roles)]
    columns = [*size_columns("Games"), *(each.column() for each in shown)]
    about = (
        "Means for one game. A system fails if it raises an error or gives no usable reply. "
        "Impossible moves are left out of the game. Tokens are as the endpoint counted them."
    )
    if design.cast != "systems":
        about += (
            " A reply is late if it took longer than the room's pace. Replies, time and tokens "
            "include those that were dropped because the person acted first."
        )
    title = "What the systems did and cost"
    return Table("systems", "results", title, f"{about} {EXACT}", heads, columns, rows)


def result_tables(games: Games) -> Iterator[Table]:
    yield _outcomes(games)
    yield from _lengths(games)
    if games.record.system_roles:
        yield _conduct(games)
