from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.formats.files import read_file
from annotator.sdrt.graph import Graph
from annotator.sdrt.segmentation import game_from_units
from annotator.site import commands
from parser_worker.dialogue_files import read_weights, rewrite_dialogues
from parser_worker.registry import load_segmenter


class Command(commands.Command):
    help = "Read dialogue JSON with one unit a message, with or without moves, and write it split into discourse units."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", type=Path, metavar="IN")
        parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT")
        parser.add_argument("--weights", type=Path, help="a file from `train`, in place of the shipped weights")

    def handle(self, *, source: Path, output: Path, weights: Path | None, **_: Any) -> None:
        data, segmenter = read_file(source), load_segmenter(read_weights(weights))

        def segment(graph: Graph) -> Graph:
            return Graph(segmenter.segment(game_from_units(graph)[0]))

        self.write_file(output, rewrite_dialogues(data, str(source), segment, "Segmenting", self.progress))
