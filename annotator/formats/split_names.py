"""What other people's files call the three splits."""

from collections.abc import Iterable

from annotator.errors import InputError
from annotator.notes import note
from annotator.spelling import fold
from annotator.wording import listed

_SPELLINGS = {
    "train": ("training", "trn"),
    "val": ("dev", "devel", "development", "valid", "validation"),
    "test": ("testing", "tst"),
}
SPLIT_NAMES = {name: split for split, others in _SPELLINGS.items() for name in (split, *others)}


def read_split(written: Iterable[str], file: str, place: str = "") -> str:
    """The one split that a dialogue's rows name. Blank ones have no say."""
    found = set()
    for name in dict.fromkeys(filter(None, map(str.strip, written))):
        if not (split := SPLIT_NAMES.get(fold(name))):
            cause = f"its split is {listed([name])}, and the splits are train, val and test."
            raise InputError(file, cause, place)
        if split != fold(name):
            note(f"{file}: the split “{name}” was read as {split}.", "splits")
        found.add(split)
    if len(found) > 1:
        cause = f"its rows are in the splits {listed(sorted(found))}."
        raise InputError(file, f"{cause} If they are different dialogues, give each its own id.")
    return found.pop() if found else ""
