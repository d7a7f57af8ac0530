"""Labels as a table, with a row for each label or span."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from annotator.formats.format import Format
from annotator.formats.packing import add_entry
from annotator.formats.tables import write_csv, write_workbook
from annotator.formats.writing import Authored, Files, Losses, Options, Writer, own_confidence
from annotator.sdrt.graph import Dialogue, Graph

COLUMNS = (
    "dialogue",
    "unit",
    "speaker",
    "text",
    "criterion",
    "label",
    "start",
    "end",
    "words",
    "blocks",
    "origin",
    "model",
    "confidence",
    "annotator",
)
_DATES = re.compile(rb"<dcterms:(created|modified)\b.*?</dcterms:\1>")


def _rows(dialogue: Dialogue, first_unit: int) -> Iterator[tuple[object, ...]]:
    graph = dialogue.graph
    author = dialogue.author if isinstance(dialogue, Authored) else ""
    index = {unit.id: place for place, unit in enumerate(graph.units)}
    in_order = sorted(
        graph.labels, key=lambda each: (index[each.unit], each.words or (), *each.key[1:3])
    )
    for label in in_order:
        unit = graph.units[index[label.unit]]
        start, end = label.words or (None, None)
        yield (
            dialogue.id,
            first_unit + index[label.unit],
            unit.speaker,
            unit.text,
            label.criterion,
            label.value,
            start,
            end,
            unit.text[start:end] if label.words else "",
            # In brackets, or a spreadsheet would take a leading minus for a formula.
            " ".join(f"({x},{y},{z})" for x, y, z in label.blocks),
            label.origin,
            label.model or "",
            own_confidence(label),
            author,
        )


def _all_rows(dialogues: Iterable[Dialogue], options: Options) -> Iterator[tuple[object, ...]]:
    return (row for dialogue in dialogues for row in _rows(dialogue, options.first_unit))


def _undated(workbook: bytes) -> bytes:
    """So that equal exports are equal files, as in the other formats."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as dated, zipfile.ZipFile(out, "w") as archive:
        for name in dated.namelist():
            data = dated.read(name)
            add_entry(archive, name, [_DATES.sub(b"", data) if "docProps" in name else data])
    return out.getvalue()


def _write_csv(dialogues: Sequence[Dialogue], options: Options) -> Files:
    yield f"{options.name}.csv", write_csv(COLUMNS, _all_rows(dialogues, options))


def _write_workbook(dialogues: Sequence[Dialogue], options: Options) -> Files:
    workbook = write_workbook({"Labels": [COLUMNS, *_all_rows(dialogues, options)]})
    yield f"{options.name}.xlsx", _undated(workbook)


def _losses(graph: Graph) -> Losses:
    unlabelled = len(graph.units) - len({label.unit for label in graph.labels})
    sizes = {"links": len(graph.links), "complex units": len(graph.groups)}
    return Counter({**sizes, "units that have no label": unlabelled})


_ABOUT = "One table, with a row for each label or span and who gave it."
FORMAT = Format(
    "a table of labels",
    "",
    writers={
        "labels-csv": Writer("Labels, CSV", _ABOUT, _write_csv, _losses, is_table=True),
        "labels-xlsx": Writer(
            "Labels, XLSX", "The same, for Excel.", _write_workbook, _losses, is_table=True
        ),
    },
)
