"""Which keys hold a dialogue's id and its links. Each is chosen once for a whole file."""

import re
from collections.abc import Sequence
from typing import Any

from annotator.errors import InputError
from annotator.formats.dialogue_json.notations import LINKS, are_links, has_calls
from annotator.formats.material import Wanted
from annotator.notes import note
from annotator.spelling import fold
from annotator.wording import counted, listed

Entries = Sequence[dict[str, Any]]

_IDS = ("id", "dialogueid", "dialogid", "gameid", "conversationid", "docid", "game", "name")
_PREDICTED = "pred(?:s|icted|ictions?)?"
_GUESS = (
    f"{_PREDICTED}|hyp(?:othesis)?|sys(?:tem)?|model|parse[dr]|auto|output|guess"
    "|generated|inferred|decoded|estimated|bert|llam|gpt"
)
_OF_LINKS = "relations?|rels?|links?|edges?|arcs?"
# Such a key is taken even if it holds no links that can be read, which is then an error.
_PREDICTIONS = re.compile(f"(?:{_GUESS})(?:{_OF_LINKS})|(?:{_OF_LINKS})(?:{_GUESS})")
_GOLD = re.compile("gold|true|ref")


def _keys(entries: Entries) -> dict[str, str]:
    """Each folded key, as it is first written."""
    keys: dict[str, str] = {}
    for key in dict.fromkeys(key for entry in entries for key in entry):
        keys.setdefault(fold(key), key)
    return keys


def keys_like(entry: dict[str, Any], key: str) -> list[str]:
    """A key that is spelt just so wins over those that are spelt alike."""
    return [key] if key in entry else [name for name in entry if fold(name) == fold(key)]


def value_of(entry: dict[str, Any], key: str) -> Any:
    return next((entry[name] for name in keys_like(entry, key)), None)


def id_key(entries: Entries, file: str) -> str:
    keys = _keys(entries)
    name = next((name for name in _IDS if name in keys), "id")
    if name == "id":
        return name
    note(f"{file}: the dialogues’ ids were read from “{keys[name]}”.", "ids")
    return keys[name]


def _holds_links(key: str, value: object) -> bool:
    if _PREDICTIONS.fullmatch(key) or (isinstance(value, list) and re.fullmatch(_PREDICTED, key)):
        return True
    if re.fullmatch(_GUESS, key) and has_calls(value):
        return True
    return key != "edus" and are_links(value)


def _with_links(entries: Entries) -> list[str]:
    """The folded keys, other than `relations`, that hold links."""
    fields = ((fold(key), value) for entry in entries for key, value in entry.items())
    keys = (key for key, value in fields if key != LINKS and _holds_links(key, value))
    return list(dict.fromkeys(keys))


def _likeliest(others: list[str], wanted: Wanted, usual: list[Any]) -> list[str]:
    """`usual` is what the dialogues that have `relations` hold there."""
    guessed = [key for key in others if re.search(_GUESS, key)]
    gold = [key for key in others if _GOLD.search(key) and key not in guessed]
    neither = [key for key in others if key not in guessed + gold]
    if wanted == "predictions" and guessed:
        return guessed
    if any(usual) or (usual and not neither) or not others:
        return [LINKS]
    return (neither or gold) if wanted == "predictions" else (gold or neither or guessed)


def _note_unread(keys: dict[str, str], readable: list[str], file: str) -> None:
    """Predictions that cannot be read would otherwise just score 0, or 1 beside the gold."""
    if keys and not any(key in keys for key in readable):
        note(f"{file} has no “{LINKS}”, and no links under {listed(keys.values())}.", "links")
    elif unread := [keys[key] for key in keys if "pred" in key and key not in readable]:
        note(f"{file}: no links could be read from {listed(unread)}, so that is unused.", "links")


def links_key(entries: Entries, file: str, wanted: Wanted) -> str:
    """Scripts put their predictions beside the gold links, which would score a perfect 1."""
    keys = _keys(entries)
    others = _with_links(entries)
    if wanted == "predictions":
        _note_unread(keys, [LINKS, *others], file)
    usual = [entry[key] for entry in entries for key in keys_like(entry, LINKS)]
    chosen, *rivals = _likeliest(others, wanted, usual)
    if rivals:
        both = listed(keys[key] for key in (chosen, *rivals))
        raise InputError(file, f"it has links under {both}. Keep only the one that you mean.")
    if others:
        passed = [keys[key] for key in (LINKS, *others) if key in keys and key != chosen]
        said = f"{file}: the links were read from “{keys[chosen]}”"
        said += f", and not from {listed(passed)}." if passed else "."
        if lacking := sum(value_of(entry, keys[chosen]) is None for entry in entries):
            said += f" It is missing in {counted(lacking, 'dialogue')}, read as having no links."
        note(said, "links")
    return LINKS if chosen == LINKS else keys[chosen]
