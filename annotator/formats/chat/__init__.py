"""Chat with no world: a table with a message in each row, or lists of messages in JSON."""

from annotator.formats.chat import message_lists, table
from annotator.formats.chat.corpora import sort_chats
from annotator.formats.format import Format, Reader
from annotator.formats.game_names import OTHER_JSON

_JSON = rf"{OTHER_JSON}|.*\.(jsonl|ndjson)"
_SEPARATED = r".*\.(csv|tsv|tab)"

MESSAGE_LISTS = Format(
    "a list of messages",
    ".jsonl or .json, with “messages” that each have a “role” and a “content”",
    readers=[Reader(_JSON, message_lists.add_message_lists, mark=message_lists.MARK)],
)
TABLE = Format(
    "a chat table",
    ".csv, .tsv or .xlsx, with the columns dialogue, speaker and text, and perhaps time and split",
    readers=(
        Reader(_SEPARATED, table.add_table, mark=table.MARK),
        Reader(_JSON, table.add_table, mark=table.JSON_MARK),
        Reader(r".*\.(txt|md)", table.add_table, mark=table.MARK, loose=True),
        Reader(r".*\.xlsx", table.add_table, mark=r"\S", loose=True),
        # Only to say what is wrong with the file.
        Reader(rf"{_SEPARATED}|.*\.(xlsx?|ods)", table.add_table, loose=True),
    ),
    finish=sort_chats,
)
