"""The dialogue acts of the MDC's Builder messages: `{game: [[line, label], …]}`."""

import re
from collections.abc import Iterator

from msgspec import Struct

from annotator.errors import InputError
from annotator.formats.files import File
from annotator.formats.format import Format, Reader
from annotator.formats.game_names import OTHER_JSON, usual_name
from annotator.formats.loose_json import read_json
from annotator.formats.material import Material, put
from annotator.limits import MAX_NAME
from annotator.spelling import spelt_as
from annotator.wording import listed

CRITERION = "builder_act"
CREDIT = "Builder dialogue acts: Shi, Feng and Lipani 2022."
LABELS = (
    "Display Understanding",
    "Verification Questions",
    "Instruction-level Questions",
    "Greeting",
    "Others",
    "Task-level Questions",
    "Status Update",
    "Suggestions",
)
_SPEAKER = re.compile(r"\s*<builder>\s*", re.IGNORECASE)


class Act(Struct, frozen=True, array_like=True):
    text: str  # of a message, without its speaker. The published ones are in lower case.
    label: str


def _acts(pairs: list[tuple[str, str]], file: str, key: str) -> Iterator[Act]:
    for number, (line, written) in enumerate(pairs, 1):
        place = f"game {key[:60]}, message {number}"
        if not (speaker := _SPEAKER.match(line)):
            raise InputError(file, "the line does not start with <builder>.", place)
        if (label := spelt_as(written, LABELS)) not in LABELS:
            raise InputError(file, f"“{written[:60]}” is none of {listed(LABELS)}.", place)
        yield Act(line[speaker.end() :].strip(), label)


def read_acts(data: bytes, file: str) -> dict[str, list[Act]]:
    """By key, in the order in which they were said.

    A key is a game's name, except that the published file has a line of chat in place of one.
    """
    games = read_json(data, file, dict[str, list[tuple[str, str]]])
    return {usual_name(key): list(_acts(pairs, file, key)) for key, pairs in games.items()}


def _add(material: Material, file: File, data: bytes) -> None:
    for key, acts in read_acts(data, str(file.path)).items():
        name = " ".join(key.split())[:MAX_NAME] or "?"
        put(material.acts, name, [(act.text, act.label) for act in acts], file)
    material.acts_file = file.path.name


FORMAT = Format(
    "a file of Builder dialogue acts",
    "builder_utterance_labels.json, by Shi, Feng and Lipani",
    readers=(
        Reader(r"builder_utterance_labels\.json", _add),
        Reader(OTHER_JSON, _add, mark=r'\A\s*\{\s*"[^"]*"\s*:\s*\[\s*\[\s*"\s*<builder>'),
    ),
)
