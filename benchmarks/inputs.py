"""Reading what the benchmarks are given: the corpora, and weights."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from annotator.errors import InputError, UserError
from annotator.formats.dialogue_json import read_dialogues
from annotator.formats.files import read_file, walk
from annotator.formats.gathering import gather
from annotator.formats.material import Material
from annotator.sdrt.graph import Dialogue
from annotator.world.blocks import World
from annotator.world.game import Event
from parser_worker.management.dialogue_files import read_weights
from parser_worker.registry import REGISTRY

ROOT = Path(__file__).resolve().parents[1]
MDC_HELP = "the Minecraft Dialogue Corpus, as a folder or an archive"


class Game(NamedTuple):
    name: str
    events: list[Event]
    target_name: str
    target: World


def run(main: Callable[[], None]) -> None:
    """Bad input ends it with one line."""
    try:
        main()
    except UserError as error:
        sys.exit(str(error))


def read_corpus(*paths: Path) -> Material:
    return gather(file for path in paths for file in walk(path))


def games_of(material: Material, split: str | None = None) -> list[Game]:
    """The logs that have a target, in order of name."""
    games = [
        Game(name, events, target, material.targets[target])
        for name, events in sorted(material.logs.items())
        for target in name.split("-")[2:3]
        if target in material.targets and split in (None, material.splits.get(target))
    ]
    if not games:
        raise UserError(f"The corpus holds no games with a target{f' in the {split} split' if split else ''}.")
    return games


def read_gold(path: Path) -> list[Dialogue]:
    dialogues = read_dialogues(read_file(path), str(path))
    if not any(dialogue.graph.links for dialogue in dialogues):
        raise InputError(str(path), "it has no links to score against.")
    return dialogues


def weights_of(model: str, own: Path | None = None) -> bytes:
    """Those in the file `own`, or else the shipped ones."""
    return read_weights(own or REGISTRY[model].shipped) or b""
