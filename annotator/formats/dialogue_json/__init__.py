"""The MSDC's dialogue JSON.

`[{"id", "edus": [{"speaker", "text"}], "relations": [{"x", "y", "type"}]}]`
"""

from annotator.formats.dialogue_json.reading import (
    add_dialogues,
    distinct_ids,
    has_coded_moves,
    read_dialogues,
    read_into,
)
from annotator.formats.dialogue_json.writing import WRITERS, write_dialogues
from annotator.formats.format import Format, Reader
from annotator.formats.game_names import OTHER_JSON

__all__ = ["distinct_ids", "has_coded_moves", "read_dialogues", "read_into", "write_dialogues"]

_NAMES = rf"{OTHER_JSON}|.*\.(jsonl|ndjson)"
_MARK = r'(?s)"\s*edus\s*"\s*:\s*\[\s*\{|\A\s*\[\s*\{.*"\s*edus\s*"'
FORMAT = Format(
    "dialogue JSON",
    ".json or .jsonl, as in the MSDC, STAC and Molweni",
    readers=(
        Reader(_NAMES, add_dialogues, mark=_MARK),
        Reader(_NAMES, add_dialogues, loose=True),  # which then says what is wrong with the file
    ),
    writers=WRITERS,
)
