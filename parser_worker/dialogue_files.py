"""Running a model over a file of dialogue JSON."""

from collections.abc import Callable
from pathlib import Path

from annotator.errors import InputError
from annotator.formats.dialogue_json import has_coded_moves, read_dialogues, write_dialogues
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
    results = []
    for done, dialogue in enumerate(dialogues, 1):
        results.append(Dialogue(dialogue.id, predict(dialogue.graph)))
        progress(stage, done, len(dialogues))
    return write_dialogues(results, codes=has_coded_moves(data, file))
