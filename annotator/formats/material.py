"""Recognising corpus files, and gathering what they hold before anything is stored."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from annotator.errors import InputError
from annotator.formats.decoding import decode_text
from annotator.formats.dialogue_json import distinct_ids, read_dialogues, refuse_cycles
from annotator.formats.files import File
from annotator.formats.keywords import read_keywords, read_synonyms
from annotator.formats.mdc_log import read_log
from annotator.formats.splits import read_splits
from annotator.formats.target import read_target
from annotator.sdrt.graph import Dialogue
from annotator.world.blocks import World
from annotator.world.game import Event

T = TypeVar("T")

_LOG_NAME = re.compile(r"B\d+-A\d+-C\d+-\d+")
_KEYWORD_LISTS = {"colors.txt": "colours", "spatial-relations.txt": "spatial", "dialogue.txt": "dialogue"}
EXPECTED = "a game log, a target, splits.json, a keyword list or dialogue JSON"


@dataclass
class Material:
    logs: dict[str, list[Event]] = field(default_factory=dict)
    targets: dict[str, World] = field(default_factory=dict)
    splits: dict[str, str] = field(default_factory=dict)
    lexicons: dict[str, list[str] | dict[str, list[str]]] = field(default_factory=dict)
    dialogues: list[tuple[str, Dialogue]] = field(default_factory=list)  # each with its file's name
    skipped: int = 0


def _put(found: dict[str, T], key: str, value: T, file: File) -> None:
    if found.setdefault(key, value) != value:
        raise InputError(str(file.path), f"it disagrees about {key} with another file of this import.")


def _add_log(material: Material, file: File, data: bytes) -> None:
    """A log is named by its folder, unless the file itself was renamed."""
    path = file.path
    renamed = path.name.lower() != "postprocessed-observations.json"
    name = path.stem if renamed else path.parent.name
    if not name or name.lower().endswith((".zip", ".gz", ".tgz", ".tar")):
        cause = "a log takes its name from its folder. Import the folder, or rename the file to the game's name."
        raise InputError(str(path), cause)
    usual = _LOG_NAME.search(name)
    _put(material.logs, usual[0] if usual else name[:180], read_log(data, str(path)), file)


def _add_target(material: Material, file: File, data: bytes) -> None:
    _put(material.targets, file.path.stem[:100], read_target(data, str(file.path)), file)


def _add_splits(material: Material, file: File, data: bytes) -> None:
    for target, split in read_splits(data, str(file.path)).items():
        _put(material.splits, target, split, file)


def _add_keywords(material: Material, file: File, data: bytes) -> None:
    _put(material.lexicons, _KEYWORD_LISTS[file.path.name.lower()], read_keywords(data, str(file.path)), file)


def _add_synonyms(material: Material, file: File, data: bytes) -> None:
    _put(material.lexicons, "synonyms", read_synonyms(data, str(file.path)), file)


def _add_dialogues(material: Material, file: File, data: bytes) -> None:
    dialogues = distinct_ids(read_dialogues(data, str(file.path)))
    refuse_cycles(dialogues, str(file.path))
    material.dialogues += [(file.path.name, dialogue) for dialogue in dialogues]


@dataclass(frozen=True)
class Format:
    """A file has this format if its name matches `names` and its text holds `mark` and not `unless`."""

    names: str
    add: Callable[[Material, File, bytes], None]
    mark: str = ""
    unless: str | None = None


# The first match wins. A known name needs no mark, so that a damaged file is reported, not skipped.
FORMATS = (
    Format(r"postprocessed-observations\.json", _add_log),
    Format(r"splits\.json", _add_splits),
    Format(r"synonym_substitutions\.json", _add_synonyms),
    Format(r"colors\.txt|spatial-relations\.txt", _add_keywords),
    Format(r"dialogue\.txt", _add_keywords, unless="<Builder>"),  # each day's chat has this name too
    Format(r"c\d+\.xml", _add_target),
    Format(r".*\.xml", _add_target, mark="<DrawBlock", unless="<Mission"),
    Format(r"(?!(raw|aligned)-observations).*\.json", _add_log, mark='"WorldStates"'),
    Format(r"(?!(raw|aligned)-observations).*\.json", _add_dialogues, mark='"edus"'),
)


def _add(material: Material, file: File) -> bool:
    formats = [each for each in FORMATS if re.fullmatch(each.names, file.path.name.lower())]
    data = file.read() if formats else b""
    text = None
    for each in formats:
        if each.mark or each.unless:
            text = decode_text(data, str(file.path)) if text is None else text
            if each.mark not in text or (each.unless and each.unless in text):
                continue
        each.add(material, file, data)
        return True
    return False


def gather(files: Iterable[File], progress: Callable[[int], None] = lambda _count: None) -> Material:
    """Read every file of a known format. Others are skipped, unless the user chose them one by one."""
    material = Material()
    for count, file in enumerate(files, 1):
        if not _add(material, file):
            if file.chosen:
                raise InputError(str(file.path), f"this is not {EXPECTED}.")
            material.skipped += 1
        progress(count)
    return material
