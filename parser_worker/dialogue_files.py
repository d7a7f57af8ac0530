"""Running a model over a file of dialogue JSON."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from annotator.errors import InputError
from annotator.formats.decoding import decode_json
from annotator.formats.dialogue_json import read_dialogues, write_dialogues
from annotator.progress import Progress
from annotator.sdrt.graph import Dialogue, Graph


def read_weights(path: Path | None) -> bytes | None:
    """Of any size, unlike other input: BERTLine's take hundreds of megabytes."""
    try:
        return path.read_bytes() if path else None
    except OSError as error:
        raise InputError(str(path), f"it cannot be read ({error.strerror}).") from None


def rewrite_dialogues(
    data: bytes, file: str, predict: Callable[[Graph], Graph], stage: str, progress: Progress
) -> bytes:
    """The file's links are ignored, and its moves keep their spelling."""
    dialogues = read_dialogues(data, file, with_links=False)
    actions = [
        edu["text"]
        for dialogue, entry in zip(dialogues, decode_json(data, file, list[dict[str, Any]]), strict=True)
        for unit, edu in zip(dialogue.graph.units, entry["edus"], strict=True)
        if unit.is_action
    ]
    results = []
    for done, dialogue in enumerate(dialogues, 1):
        results.append(Dialogue(dialogue.id, predict(dialogue.graph)))
        progress(stage, done, len(dialogues))
    return write_dialogues(results, codes=all(text.strip()[0].isdigit() for text in actions))
