"""Recognising corpus files, and gathering what they hold before anything is stored."""

import re
from collections.abc import Callable, Iterable, MutableMapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import TypeVar

from annotator.errors import InputError
from annotator.formats.decoding import decode_text
from annotator.formats.dialogue_json import distinct_ids, read_dialogues, refuse_cycles
from annotator.formats.files import File
from annotator.formats.game_names import LOG_NAME
from annotator.formats.glozz.reading import read_relation_types
from annotator.formats.keywords import read_keywords, read_synonyms
from annotator.formats.mdc_log import read_log
from annotator.formats.pairs import Pairs
from annotator.formats.splits import read_splits
from annotator.formats.spool import SpooledDict, SpooledList
from annotator.formats.target import read_target
from annotator.formats.transcript import read_transcripts
from annotator.sdrt.graph import Dialogue
from annotator.world.blocks import World
from annotator.world.game import Event

T = TypeVar("T")
Filed = tuple[str, Dialogue]  # a dialogue with its file's name

_KEYWORD_LISTS = {"colors.txt": "colours", "spatial-relations.txt": "spatial", "dialogue.txt": "dialogue"}
EXPECTED = "a game log, a transcript, a target, splits.json, a keyword list, dialogue JSON, GLOZZ or DISRPT"


@dataclass
class Material:
    logs: MutableMapping[str, list[Event]] = field(default_factory=dict)
    transcripts: MutableMapping[str, list[Event]] = field(default_factory=dict)  # of games with no log here
    targets: MutableMapping[str, World] = field(default_factory=dict)
    splits: dict[str, str] = field(default_factory=dict)
    lexicons: dict[str, list[str] | dict[str, list[str]]] = field(default_factory=dict)
    dialogues: list[Filed] | SpooledList[Filed] = field(default_factory=list)
    relation_types: list[str] = field(default_factory=list)  # declared by a GLOZZ model
    left_out: list[str] = field(default_factory=list)  # what files hold and a graph cannot
    skipped: int = 0
    pairs: Pairs = field(default_factory=Pairs, compare=False, repr=False)
    rivals: dict[str, str] = field(default_factory=dict)  # games that two transcripts disagree about, with a file

    @classmethod
    def on_disk(cls) -> "Material":
        """Empty, and keeping all that grows with a corpus in temporary files."""
        games = list[Event]
        return cls(SpooledDict(games), SpooledDict(games), SpooledDict(World), dialogues=SpooledList(Filed))

    @property
    def is_empty(self) -> bool:
        games = (self.logs, self.transcripts, self.dialogues)
        return not any((*games, self.targets, self.splits, self.lexicons, self.relation_types, self.left_out))


def _put(found: MutableMapping[str, T], key: str, value: T, file: File) -> None:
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
    usual = LOG_NAME.search(name)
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


def _add_transcripts(material: Material, file: File, data: bytes) -> None:
    folder = LOG_NAME.search(file.path.parent.name)
    for name, events in read_transcripts(data, str(file.path), folder[0] if folder else file.path.stem[:180]):
        if material.transcripts.setdefault(name, events) != events:
            material.rivals[name] = str(file.path)


def _add_graphs(material: Material, path: PurePosixPath, dialogues: list[Dialogue]) -> None:
    refuse_cycles(dialogues, str(path))
    for dialogue in dialogues:
        material.dialogues.append((path.name, dialogue))


def _add_dialogues(material: Material, file: File, data: bytes) -> None:
    _add_graphs(material, file.path, distinct_ids(read_dialogues(data, str(file.path))))


def _add_half(material: Material, file: File, data: bytes) -> None:
    material.pairs.add(file, data)


def _add_model(material: Material, file: File, data: bytes) -> None:
    material.relation_types += read_relation_types(data, str(file.path))


@dataclass(frozen=True)
class Format:
    """A file has this format if `names` matches its name, and its text holds `mark` and not `unless`."""

    names: str
    add: Callable[[Material, File, bytes], None]
    mark: str = ""
    unless: str = ""
    only_chosen: bool = False  # too loose to apply to all that a folder or an archive holds

    def fits(self, text: str) -> bool:
        return bool(re.search(self.mark, text)) and not (self.unless and re.search(self.unless, text))


_OTHER_JSON = r"(?!(raw|aligned)-observations).*\.json"

# The first match wins. A known name needs no mark, so that a damaged file is reported, not skipped.
FORMATS = (
    Format(r"postprocessed-observations\.json", _add_log),
    Format(r"splits\.json", _add_splits),
    Format(r"synonym_substitutions\.json", _add_synonyms),
    Format(r"colors\.txt|spatial-relations\.txt", _add_keywords),
    Format(r"dialogue\.txt", _add_keywords, mark=r"\S", unless="<Builder>|<Architect>"),  # or a day's chat
    Format(r".*dialogue-with-actions.*\.txt", _add_transcripts),
    Format(r".*\.txt", _add_transcripts, mark=r"(?m)^\s*<[^<>\n]+> ", only_chosen=True),
    Format(r"c\d+\.xml", _add_target),
    Format(r".*\.xml", _add_target, mark="<DrawBlock[^>]*cwc_", unless=r"<Mission|<Draw(?!Block|ing)"),
    Format(_OTHER_JSON, _add_log, mark=r'"WorldStates"\s*:\s*\['),
    Format(_OTHER_JSON, _add_dialogues, mark=r'(?s)\A\s*\[\s*\{.*"edus"'),
    Format(_OTHER_JSON, _add_dialogues, only_chosen=True),  # whose reader says what is wrong with it
    Format(r"(?!configure\.ac).*\.(aa|ac|rels)", _add_half),
    Format(r".*\.tok", _add_half, mark=r"(?m)^\s*#\s*newdoc"),  # also the usual ending of any tokenised text
    Format(r".*\.tok", _add_half, only_chosen=True),
    Format(r".*\.aam", _add_model),
)


def _add(material: Material, file: File) -> bool:
    name = file.path.name.lower()
    formats = [each for each in FORMATS if re.fullmatch(each.names, name) and (file.chosen or not each.only_chosen)]
    if not formats:
        return False
    data, text = file.read(), ""
    if formats[0].mark or formats[0].unless:
        try:
            text = decode_text(data, str(file.path))
        except InputError:
            # The marks are ASCII, so a damaged file of ours is still recognised, and reported by its reader.
            text = data.decode("latin-1")
    found = next((each for each in formats if each.fits(text)), None)
    if found:
        found.add(material, file, data)
    return found is not None


def gather(
    files: Iterable[File], progress: Callable[[int], None] = lambda _count: None, *, on_disk: bool = False
) -> Material:
    """Read every file of a known format. Others are skipped, unless the user chose them one by one."""
    material = Material.on_disk() if on_disk else Material()
    for count, file in enumerate(files, 1):
        if not _add(material, file):
            if file.chosen:
                raise InputError(str(file.path), f"this is not {EXPECTED}.")
            material.skipped += 1
        progress(count)
    for path, dialogues, left_out in material.pairs.resolve():
        _add_graphs(material, path, dialogues)
        material.left_out += [f"{path.name}: {what} ({count:,})" for what, count in left_out.items() if count]
    material.pairs = Pairs()
    for name in material.transcripts.keys() & material.logs.keys():
        del material.transcripts[name]
    for name in material.rivals.keys() & material.transcripts.keys():
        raise InputError(material.rivals[name], f"it disagrees about {name} with another transcript of this import.")
    return material
