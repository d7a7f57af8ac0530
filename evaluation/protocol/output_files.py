"""The columns of a table of outputs, and which role's outputs it holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from annotator.errors import InputError
from annotator.formats.tables import Row, read_table
from annotator.world.turns import Player
from evaluation.protocol.act_texts import listed_moves, spells_moves

_COLUMNS = {
    "game": ("game id", "game name", "dialogue", "dialogue id"),
    "utterance": ("utterance index", "utterance number", "turn"),
    "system": ("model", "system name"),
    "text": (
        "output",
        "prediction",
        "candidate",
        "generated",
        "generated text",
        "generation",
        "hypothesis",
        "response",
        "completion",
        "outputs",
        "predictions",
        "generations",
        "hypotheses",
        "beams",
        "choices",
    ),
}
_BUILDER_COLUMNS = _COLUMNS | {
    "run": ("run index", "run number"),
    "message": ("message index", "message number"),
    "moves": ("actions", "predicted moves", "predicted actions"),
    "text": (*_COLUMNS["text"], "question"),
}
_OFTEN_EMPTY = ("run", "message", "moves", "text")
_MISSING = ("NA", "NaN", "nan", "<NA>")  # as R and pandas write an empty cell
_NUMBERING = "Each row needs `run` or `message`, counting the game's from 0."
_ADVICE: dict[Player, str] = {
    "builder": (
        "it holds a Builder's turns, and an Architect's utterances are wanted here. "
        "Give it to a study of the Builder's turns, or score it with score_actions. "
        f"{_NUMBERING}"
    ),
    "architect": (
        "it holds an Architect's utterances, and a Builder's turns are wanted here. "
        "Give it to a study of the Architect's messages, or score it with score_utterances. "
        "A Builder's file has `run` or `message` in the place of `utterance`."
    ),
}


class OtherRoleError(InputError):
    """A file that is for `role`, where the other role's is wanted."""

    def __init__(self, file: str, role: Player) -> None:
        super().__init__(file, _ADVICE[role])
        self.role = role


def _columns(rows: Sequence[Row]) -> set[str]:
    return {column for row in rows for column in row.cells}


def are_moves(texts: Iterable[str]) -> bool:
    """Most of them, since an Architect may spell out a move now and then."""
    some = list(islice(filter(str.strip, texts), 1000))
    return 2 * sum(spells_moves(listed_moves(text)) for text in some) > len(some)


def _are_moves(rows: Sequence[Row]) -> bool:
    """Of any one system."""
    texts = defaultdict(list)
    for row in rows:
        texts[row.cells.get("system")].append(row.cells.get("text", ""))
    return any(map(are_moves, texts.values()))


def _role_of(rows: Sequence[Row]) -> Player | None:
    columns = _columns(rows)
    is_numbered = bool(columns & {"run", "message"})
    if "utterance" not in columns:
        return "builder" if is_numbered or "moves" in columns or _are_moves(rows) else None
    # Beside utterances, `run` may number an experiment's runs.
    has_moves = "moves" in columns and (is_numbered or "text" not in columns)
    return "builder" if has_moves or _are_moves(rows) else "architect"


def _any_rows(data: bytes, file: str) -> list[Row]:
    return read_table(data, file, _BUILDER_COLUMNS, ["game"], nested=["text", "moves"])


def role_of_file(data: bytes, file: str) -> Player | None:
    """None if it is neither's, or cannot be read."""
    try:
        return _role_of(_any_rows(data, file))
    except InputError:
        return None


def _utterance_rows(data: bytes, file: str) -> list[Row]:
    try:
        rows = read_table(data, file, _COLUMNS, ["game", "utterance"], nested=["text"])
    except InputError:
        if role_of_file(data, file) == "builder":
            raise OtherRoleError(file, "builder") from None
        raise
    if _are_moves(rows) if "text" in _columns(rows) else role_of_file(data, file) == "builder":
        raise OtherRoleError(file, "builder")
    return rows


def _tidied(row: Row) -> Row:
    """A list of moves under `text` becomes lines, so that it is not taken for beams."""
    cells = {
        column: "" if column in _OFTEN_EMPTY and cell.strip() in _MISSING else cell
        for column, cell in row.cells.items()
    }
    if (text := listed_moves(cells.get("text", ""))) != cells.get("text", ""):
        return replace(row, cells=cells | {"text": text}, nested=())
    return replace(row, cells=cells)


def _builder_rows(data: bytes, file: str) -> list[Row]:
    rows = _any_rows(data, file)
    if _role_of(rows) == "architect":
        raise OtherRoleError(file, "architect")
    if not _columns(rows) & {"run", "message"}:
        raise InputError(
            file, f"it does not say which of the Builder's turns a row is. {_NUMBERING}"
        )
    return list(map(_tidied, rows))


def output_rows(data: bytes, file: str, role: Player) -> list[Row]:
    """Raises OtherRoleError for the other role's file."""
    return _builder_rows(data, file) if role == "builder" else _utterance_rows(data, file)
