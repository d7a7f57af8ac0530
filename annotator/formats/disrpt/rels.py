"""Reading a `.rels` file: a table with a relation a line."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotator.formats.decoding import decode_text
from annotator.formats.disrpt.tok import Segments
from annotator.formats.game_names import usual_name
from annotator.formats.tables.rows import Row, Wanted
from annotator.formats.tables.separated import read_separated
from annotator.limits import MAX_LABEL, MAX_NAME
from annotator.notes import note
from annotator.sdrt.relations import canonical_relation
from annotator.spelling import fold, whole
from annotator.wording import counted

_COLUMNS = dict.fromkeys(("doc", "unit1_toks", "unit2_toks", "unit1_txt", "unit2_txt", "dir"), ())
_CONTEXT = dict.fromkeys(("s1_toks", "s2_toks"), ())
_GAP = "<*>"  # between the pieces of a unit that is not continuous


@dataclass(frozen=True)
class Relation:
    place: str
    ends: tuple[Segments, Segments]  # the source first
    type: str
    row: int


def _end(row: Row, side: int) -> Segments:
    ranges = []
    for part in (written := row.cells[f"unit{side}_toks"]).split(","):
        bounds = [whole(bound) or 0 for bound in part.split("-")]
        if len(bounds) > 2 or not 0 < bounds[0] <= bounds[-1]:
            rule = "must be a range of tokens such as 4-9"
            raise row.error(f"unit{side}_toks {rule}, not {written!r}.")
        ranges.append((bounds[0], bounds[-1]))
    texts = row.cells[f"unit{side}_txt"].split(_GAP, len(ranges) - 1) + [""] * len(ranges)
    return {span: text.strip() for span, text in zip(ranges, texts, strict=False)}


def _has_own_label(row: Row) -> bool:
    return row.cells["orig_label"].strip() not in ("", "_")


def read_relation(number: int, row: Row) -> Relation:
    label = row.cells["orig_label"] if _has_own_label(row) else row.cells.get("label", "")
    label = label.strip()
    direction = fold(row.cells["dir"])
    if direction not in ("1>2", "1<2"):
        raise row.error(f"dir must be 1>2 or 1<2, not {row.cells['dir']!r}.")
    if not 0 < len(label) <= MAX_LABEL:
        raise row.error(f"the label needs 1 to {MAX_LABEL} characters.")
    first, second = _end(row, 1), _end(row, 2)
    ends = (first, second) if direction == "1>2" else (second, first)
    return Relation(row.place, ends, label, number)


def read_rels(data: bytes, file: str) -> dict[str, dict[int, Row]]:
    """Each document's rows by number. Columns are found by name, since the editions differ."""
    columns = {**_COLUMNS, "orig_label": ("label",), "label": (), **_CONTEXT}
    wanted = Wanted(file, columns, [*_COLUMNS, "orig_label"])
    if (rows := read_separated(decode_text(data, file), wanted)) is None:
        raise wanted.no_header()
    documents: dict[str, dict[int, Row]] = {}
    for number, row in enumerate(rows):
        name = usual_name(row.cells["doc"])
        if row.short_by:
            raise row.error(f"it lacks {row.short_by} of the header's columns.")
        if not 0 < len(name) <= MAX_NAME:
            raise row.error(f"doc needs 1 to {MAX_NAME} characters.")
        documents.setdefault(name, {})[number] = row
    _note_shared_labels(rows, file)
    return documents


def _note_shared_labels(rows: Sequence[Row], file: str) -> None:
    if blank := sum(not _has_own_label(row) and bool(row.cells.get("label")) for row in rows):
        how = "the type was read from label, since orig_label is blank"
        note(f"{file}: in {counted(blank, 'row')}, {how}.", "labels")
    own = filter(_has_own_label, rows)
    labels = {(row.cells["orig_label"], row.cells.get("label", "")) for row in own}
    if any(b and fold(canonical_relation(a)) != fold(canonical_relation(b)) for a, b in labels):
        cure = "The format DISRPT 2025 writes shared labels again."
        note(f"{file}: types were read from orig_label, and not from label. {cure}", "labels")


def last_token(row: Row) -> int:
    """It is 0 if the row's ranges cannot be read, which `read_relation` then reports."""
    ranges = (row.cells[f"unit{side}_toks"] for side in (1, 2))
    return max(whole(each.rpartition("-")[2]) or 0 for each in ranges)


def has_sentences(row: Row) -> bool:
    """Whether a unit of the row is only a part of its sentence."""
    sides = ((row.cells.get(f"s{n}_toks"), row.cells[f"unit{n}_toks"]) for n in (1, 2))
    return any(sentence not in (None, "", "_", unit) for sentence, unit in sides)
