"""Small model-written files: of the kinds that a study takes and, in `inputs`, of graphs."""

import io
from pathlib import Path

from django.core.management import call_command

from tests.corpus_files import GAME

INPUTS = Path(__file__).parent / "inputs"


def convert(*arguments):
    """All that the command says."""
    said = io.StringIO()
    call_command("convert", *map(str, arguments), stdout=said, stderr=said)
    return said.getvalue()


OUTPUTS = [
    ["game", "utterance", "system", "text"],
    [GAME, 0, "Zoë 2", 'a "red" one, café; there'],
    [GAME, 3, "Zoë 2", "None"],
]
RATINGS = [
    ["item", "rater", "criterion", "value"],
    *([item, rater, "correctness", value] for item, value in ((1, "None"), (2, "N/A")) for rater in ("zoë", "bob")),
    *([item, rater, "natural", item + 2] for item in (1, 2) for rater in ("zoë", "bob")),
]
_CORRECTNESS = {
    "name": "correctness",
    "label": "Correctness",
    "kind": "single",
    "options": [{"label": "Fully right"}, {"label": "None"}, {"label": "N/A", "outside_order": True}],
    "control": ["None"],
}
_NATURAL = {
    "name": "how_natural",
    "label": "Naturalness",
    "kind": "scale",
    "options": [{"label": "2"}, {"label": "3"}],
    "when": {"criterion": "correctness", "option": "Fully right"},
}
_PRACTICE = {"text": "café", "answers": {"correctness": "Fully right", "how_natural": 3}}
STUDY = {
    "format": "blocktalk-study",
    "version": 1,
    "name": "Pilot café",
    "seed": 7,
    "design": {
        "sampling": {"split": "val", "count": 3},
        "systems": [
            {"name": "human", "source": "corpus"},
            {"name": "planner", "source": "generator"},
            {"name": "Our model", "source": "upload"},
        ],
        "rubric": {"criteria": [_CORRECTNESS, _NATURAL]},
        "practice": [{"game": "demo", "utterance": 1, "candidates": [_PRACTICE]}],
        "claim_minutes": 30,
    },
    "scenarios": [{"game": GAME, "utterance": 3, "outputs": {"Our model": "=go left"}}],
}
