"""Which keys hold a dialogue's id and its links. Each is chosen once for a whole file."""

import re
from collections.abc import Sequence
from typing import Any

from annotator.errors import InputError
from annotator.formats.material import Wanted
from annotator.notes import note
from annotator.spelling import fold
from annotator.wording import counted, listed

Entries = Sequence[dict[str, Any]]

LINKS = "relations"
LINK_FIELDS = {"source": "x", "target": "y", "label": "type", "relation": "type", "rel": "type"}
_IDS = ("id", "dialogueid", "dialogid", "gameid", "conversationid", "docid", "game", "name")
_PREDICTED = "pred(?:s|icted|ictions?)?"
_GUESS = f"{_PREDICTED}|hyp(?:othesis)?|sys(?:tem)?|model|parse[dr]|auto|output|guess"
_OF_LINKS = "relations?|rels?|links?|edges?|arcs?"
# Such a key is taken even if it holds no links that can be read, which is then an error.
_PREDICTIONS = re.compile(f"(?:{_GUESS})(?:{_OF_LINKS})|(?:{_OF_LINKS})(?:{_GUESS})")
_GOLD = re.compile("gold|true|ref")


def _keys(entries: Entries) -> dict[str, str]:
    """Each folded key, as it is first written."""
    written = dict.fromkeys(key for entry in entries for key in entry)
    return {fold(key): key for key in reversed(written)}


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


def _is_link(value: object) -> bool:
    names = map(fold, value) if isinstance(value, dict) else ()
    return {"x", "y"} <= {LINK_FIELDS.get(name, name) for name in names}


def _holds_links(key: str, value: object) -> bool:
    if _PREDICTIONS.fullmatch(key):
        return True
    if not isinstance(value, list):
        return False
    return bool(re.fullmatch(_PREDICTED, key) or (value and _is_link(value[0])))


def _with_links(entries: Entries) -> list[str]:
    """The folded keys, other than `relations`, that hold links."""
    fields = ((fold(key), value) for entry in entries for key, value in entry.items())
    keys = (key for key, value in fields if key != LINKS and _holds_links(key, value))
    return list(dict.fromkeys(keys))


def _likeliest(others: list[str], wanted: Wanted, *, has_usual: bool) -> list[str]:
    guessed = [key for key in others if re.search(_GUESS, key)]
    gold = [key for key in others if _GOLD.search(key) and key not in guessed]
    if wanted == "predictions" and guessed:
        return guessed
    if has_usual or not others:
        return [LINKS]
    neither = [key for key in others if key not in guessed + gold]
    return (neither or gold) if wanted == "predictions" else (gold or neither or guessed)


def links_key(entries: Entries, file: str, wanted: Wanted) -> str:
    """Scripts put their predictions beside the gold links, which would score a perfect 1."""
    keys = _keys(entries)
    others = _with_links(entries)
    chosen, *rivals = _likeliest(others, wanted, has_usual=LINKS in keys)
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
