"""Small annotated dialogues for the tests of retraining, uploads and comparisons."""

from itertools import pairwise

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.formats.dialogue_json import write_dialogues
from annotator.formats.material import Material
from annotator.library.importing import store_material
from annotator.sdrt.graph import Dialogue, Graph, Link, Unit
from annotator.sdrt.segmentation import units_from_events
from parser_worker.ml.training.extra import TO_TRAIN, lacking

needs_training = pytest.mark.skipif(bool(lacking(TO_TRAIN)), reason="Training needs the `train` extra.")
TURNS = ("is the {} printer on ?", "yes it is", "thanks", "which tray for job {} ?", "the lower one")
LINKS = ((0, 1, "Question-answer_pair"), (1, 2, "Thanks"), (0, 3, "Continuation"), (3, 4, "Question-answer_pair"))


def chat(number, links=LINKS):
    """A help desk's dialogue, with speakers and a relation type that the MSDC lacks. A link may end in a confidence."""
    units = (Unit(f"u{n}", n, ("maya", "omar", "maya", "li", "omar")[n], t.format(number)) for n, t in enumerate(TURNS))
    drawn = (Link(f"u{source}", f"u{target}", name, "imported", None, *more) for source, target, name, *more in links)
    return Dialogue(f"chat{number}", Graph(tuple(units), tuple(drawn)))


def chain_graph(game):
    units = units_from_events(game.version.events)
    links = (Link(first.id, second.id, "Result", "imported") for first, second in pairwise(units))
    return Dialogue(game.dialogue_id, Graph(units, tuple(links)))


def import_dialogues(project, file, dialogues):
    store_material(project=project, material=Material(dialogues=[(file, dialogue) for dialogue in dialogues]))


def as_upload(dialogues, name="predicted.json"):
    return SimpleUploadedFile(name, write_dialogues(dialogues))
