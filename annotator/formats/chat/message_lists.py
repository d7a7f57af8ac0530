"""JSON Lines of `messages` with `role` and `content`, as chat models' tools write them."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from annotator.errors import InputError
from annotator.formats.chat.lines import add_chat
from annotator.formats.decoding import decode_text
from annotator.formats.files import File
from annotator.formats.material import Material
from annotator.formats.split_names import read_split
from annotator.formats.tables.json_rows import json_objects
from annotator.formats.tables.rows import Wanted, cell_text
from annotator.limits import MAX_LABEL, MAX_NAME
from annotator.notes import note
from annotator.spelling import composed, fold
from annotator.wording import counted
from annotator.world.game import Message

_LISTS = ("messages", "conversations", "conversation")
_SPEAKERS = ("role", "from", "speaker")
_TEXTS = ("content", "value", "text")
_IDS = ("id", "dialogueid", "dialogid", "conversationid", "chatid", "sessionid", "dialogue")

_LIST_START = rf'"({"|".join(_LISTS)})"\s*:\s*\[\s*\{{'
MARK = rf'{_LIST_START}[^{{}}]{{0,2000}}?"({"|".join(_SPEAKERS + _TEXTS)})"\s*:'


def _under(entry: dict[str, Any], keys: Iterable[str]) -> Any:
    """The value of the first of these keys that has one."""
    values = {fold(key): value for key, value in entry.items()}
    return next((values[key] for key in keys if values.get(key) is not None), None)


def _scalar(value: object) -> str:
    return "" if isinstance(value, dict | list) else composed(cell_text(value).strip())


class _Dialogues(Wanted):
    """Only an object that has no messages itself can be wrapped around the dialogues."""

    def missing(self, header: Iterable[str]) -> list[str]:
        return [] if set(map(fold, header)) & set(_LISTS) else ["messages"]

    def is_row(self, entry: dict[str, Any]) -> bool:
        return not self.missing(entry)


def _text(content: object, left_out: Counter[str]) -> str:
    """Content is text, or a list of parts, of which some may be pictures or calls of tools."""
    texts = []
    for part in content if isinstance(content, list) else [content]:
        text = _under(part, ["text"]) if isinstance(part, dict) else part
        if part is not None and (text is None or isinstance(text, dict | list)):
            left_out["parts of messages that are not text"] += 1
        else:
            texts.append(cell_text(text).strip())
    return "\n".join(filter(None, texts))


def _messages(entry: dict[str, Any], file: str, left_out: Counter[str]) -> list[Message]:
    if not isinstance(listed := _under(entry, _LISTS), list):
        raise InputError(file, "it has no list of “messages”.")
    messages = []
    for number, each in enumerate(listed):
        if not isinstance(each, dict) or not (speaker := _scalar(_under(each, _SPEAKERS))):
            cause = "a message must be an object with a “role” and a “content”."
            raise InputError(file, cause, f"message {number}")
        if text := _text(_under(each, _TEXTS), left_out):
            messages.append(Message(speaker, text))
        else:
            left_out["messages with no text"] += 1
    return messages


def add_message_lists(material: Material, file: File, data: bytes) -> None:
    path = str(file.path)
    left_out: Counter[str] = Counter()
    unnamed = []
    entries = json_objects(decode_text(data, path), _Dialogues(path, {}, ["messages"]))
    for number, (_, entry) in enumerate(entries, 1):
        if not (name := _scalar(_under(entry, _IDS))):
            name = f"{file.path.stem[:MAX_LABEL]}-{number}"
            unnamed.append(name)
        with material.document(file, "dialogue", name[:MAX_NAME]):
            split = read_split([_scalar(_under(entry, ["split"]))], path)
            add_chat(material, file, name, _messages(entry, path, left_out), split)
    if unnamed:
        how = f"named by position, as in {unnamed[0]}"
        note(f"{path}: {counted(len(unnamed), 'dialogue')} with no id, {how}.", "ids")
    material.leave_out(file, left_out)
