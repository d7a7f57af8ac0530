"""Making a game of each row of the table, once all the files have come."""

import re
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from annotator.errors import InputError
from annotator.formats.corpora import GameEntry, Profile
from annotator.formats.decoding import check_name
from annotator.formats.files import File
from annotator.formats.iglu.moves import moves_between
from annotator.formats.iglu.worlds import ARENA, key_of, read_state
from annotator.formats.material import Material
from annotator.formats.splits import SPLITS
from annotator.formats.tables import read_table
from annotator.formats.tables.rows import Row
from annotator.limits import MAX_LABEL
from annotator.notes import note
from annotator.spelling import fold
from annotator.wording import counted
from annotator.world.blocks import to_blocks
from annotator.world.game import ARCHITECT, BUILDER, Event, Message

IGLU = Profile(
    "iglu",
    "IGLU",
    ARENA,
    language="en",
    credit=(
        "IGLU's single-turn set, from IDAT (Mohanty et al. 2024). "
        "Copyright Microsoft Corporation, under the MIT licence."
    ),
)
TABLE = re.compile(r".*clarifying_questions.*\.(csv|tsv|xlsx)", re.IGNORECASE)

_REQUIRED = (
    "GameId",
    "InputInstruction",
    "InitializedWorldPath",
    "IsInstructionClear",
    "ClarifyingQuestion",
)
_COLUMNS = dict.fromkeys((*_REQUIRED, "Partition"), ())
_CLARITY = {"yes": "clear", "no": "unclear"}
_WHOLE = "Give the whole folder singleturn, or an archive of it."

Worlds = Mapping[str, File]  # by `key_of`


def _in_order(files: Iterable[File]) -> list[File]:
    """So that the order in an archive decides nothing."""
    return sorted(files, key=lambda file: str(file.path))


def _worlds(material: Material) -> Worlds:
    worlds: dict[str, File] = {}
    for file in _in_order(material.halves.all("")):
        if key := key_of(str(file.path)):
            first = worlds.setdefault(key, file)
            if first is not file and first.read() != file.read():
                note(f"{file.path} was passed over for {first.path}, of the same game.", "worlds")
    return worlds


def _first_rows(tables: Iterable[File]) -> dict[str, tuple[File, Row]]:
    first: dict[str, tuple[File, Row]] = {}
    repeats = []
    for table in tables:
        for row in read_table(table.read(), str(table.path), _COLUMNS, _REQUIRED):
            if row.short_by:
                raise row.error(f"it lacks {row.short_by} of the header's columns.")
            if not (name := row.cells["GameId"].strip()):
                raise row.error("it has no GameId.")
            _, kept = first.setdefault(name, (table, row))
            if kept is not row:
                repeats.append((name, kept.cells != row.cells))
    if repeats:
        rows = counted(len(repeats), "repeated row")
        said = f"IGLU: passed over {rows}, such as that of {repeats[0][0]}."
        if differing := [name for name, differs in repeats if differs]:
            games = f"{counted(len(set(differing)), 'game')}, such as {differing[0]}"
            said += f" The rows differ for {games}, and there the first counts."
        note(said, "repeats")
    return first


def _authors_key(name: str) -> str:
    return f"actionhit/{name.lower().removeprefix('cq-')}"


def _entry(name: str, row: Row, worlds: Worlds) -> GameEntry:
    cells = {column: cell.strip() for column, cell in row.cells.items()}
    check_name(name, MAX_LABEL, row.file)
    if not (clarity := _CLARITY.get(fold(written := cells["IsInstructionClear"]))):
        raise row.error(f"IsInstructionClear must be Yes or No, not {written[:40]!r}.")
    if (split := fold(cells.get("Partition", ""))) not in ("", *SPLITS):
        raise row.error(f"unknown Partition {split[:40]!r}. The splits are {', '.join(SPLITS)}.")
    if not cells["InputInstruction"]:
        raise row.error("it has no InputInstruction.")
    if not (first := worlds.get(key_of(path := cells["InitializedWorldPath"]))):
        raise row.error(f"its starting world, {path[:200]!r}, is missing. {_WHOLE}")
    start = read_state(first)
    events: list[Event] = [Message(ARCHITECT, cells["InputInstruction"], pose=start.pose)]
    if built := worlds.get(name.lower()):
        end = read_state(built)
        if moves := moves_between(start.world, end.world):
            events += [*moves[:-1], replace(moves[-1], pose=end.pose)]
    if question := cells["ClarifyingQuestion"]:
        events.append(Message(BUILDER, question))
    labels = {"instruction": clarity}
    entry = GameEntry(IGLU.key, name, events, split, to_blocks(start.world), labels=labels)
    if target := worlds.get(_authors_key(name)):
        return replace(entry, target=name, blocks=to_blocks(read_state(target).world))
    return entry


def _note_missing(unaimed: list[str], unbuilt: list[str]) -> None:
    lacks = (
        (unaimed, "have no target, since the author's world is missing"),
        (unbuilt, "were called clear but have no moves, since the second world is missing"),
    )
    parts = [
        f"Games that {what}: {len(names):,}, such as {names[0]}." for names, what in lacks if names
    ]
    if parts:
        note(f"IGLU lacks some worlds. {' '.join(parts)}", "missing worlds")


def read_games(material: Material) -> None:
    held = (file for ending in (".csv", ".tsv", ".xlsx") for file in material.halves.all(ending))
    tables = _in_order(file for file in held if TABLE.fullmatch(file.path.name))
    worlds = _worlds(material)
    if worlds and not tables:
        cause = f"it is one of IGLU's worlds, which need clarifying_questions_train.csv. {_WHOLE}"
        raise InputError(str(next(iter(worlds.values())).path), cause)
    for table in tables:
        material.add_corpus(table, IGLU)
    unaimed = []
    unbuilt = []
    for name, (table, row) in _first_rows(tables).items():
        with material.document(table, "game", name[:MAX_LABEL]):
            entry = _entry(name, row, worlds)
            material.add_game(table, entry)
            if entry.blocks is None:
                unaimed.append(name)
            if entry.labels["instruction"] == "clear" and name.lower() not in worlds:
                unbuilt.append(name)
    _note_missing(unaimed, unbuilt)
