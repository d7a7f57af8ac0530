"""The MDC's `splits.json`, which assigns targets, not games, to splits."""

from annotator.errors import InputError
from annotator.formats.decoding import check_name
from annotator.formats.files import File
from annotator.formats.format import Format, Reader
from annotator.formats.game_names import usual_name
from annotator.formats.loose_json import read_json
from annotator.formats.material import Material, put
from annotator.limits import MAX_LABEL

SPLITS = ("train", "val", "test")


def read_splits(data: bytes, file: str) -> dict[str, str]:
    """Each target's split."""
    splits: dict[str, str] = {}
    for name, targets in read_json(data, file, dict[str, list[str]]).items():
        split = name.strip().lower()
        if split not in SPLITS:
            raise InputError(file, f"unknown split {name!r}. The splits are {', '.join(SPLITS)}.")
        for target in map(usual_name, targets):
            check_name(target, MAX_LABEL, file)
            if splits.setdefault(target, split) != split:
                raise InputError(file, f"target {target} is in both {splits[target]} and {split}.")
    return splits


def _add(material: Material, file: File, data: bytes) -> None:
    for target, split in read_splits(data, str(file.path)).items():
        put(material.splits, target, split, file)


FORMAT = Format("a list of splits", "splits.json", readers=[Reader(r"splits\.json", _add)])
