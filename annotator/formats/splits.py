"""The MDC's `splits.json`, which assigns targets, not games, to splits."""

from annotator.errors import InputError
from annotator.formats.decoding import decode_json

SPLITS = ("train", "val", "test")


def read_splits(data: bytes, file: str) -> dict[str, str]:
    """Each target's split."""
    splits: dict[str, str] = {}
    for name, targets in decode_json(data, file, dict[str, list[str]]).items():
        split = name.strip().lower()
        if split not in SPLITS:
            raise InputError(file, f"unknown split {name!r}. The splits are {', '.join(SPLITS)}.")
        for target in targets:
            if splits.setdefault(target.strip(), split) != split:
                raise InputError(file, f"target {target} is in both {splits[target.strip()]} and {split}.")
    return splits
