"""Running a model over a file of dialogue JSON."""

from collections.abc import Callable
from typing import Any

from annotator.formats.decoding import decode_json
from annotator.formats.dialogue_json import read_dialogues, write_dialogues
from annotator.progress import Progress
from annotator.sdrt.graph import Dialogue, Graph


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
