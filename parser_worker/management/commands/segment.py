from pathlib import Path
from typing import Any

from annotator.sdrt.casting import Cast, with_roles
from annotator.sdrt.graph import Graph
from annotator.sdrt.segmentation import game_from_units, with_builder
from parser_worker.management.dialogue_files import RewritingCommand, read_weights
from parser_worker.registry import SEGMENTER, load_segmenter


class Command(RewritingCommand):
    help = (
        "Read dialogue JSON with one unit a message, with or without moves, "
        "and write it split into discourse units."
    )

    def handle(self, *, source: Path, output: Path, **options: Any) -> None:
        segmenter = load_segmenter(read_weights(options["weights"]))

        def segment(graph: Graph, cast: Cast) -> Graph:
            units = segmenter.segment(with_roles(game_from_units(graph)[0], cast))
            builder = next((unit.speaker for unit in graph.units if unit.is_action), "")
            return Graph(with_builder(units, builder))

        self.rewrite(source, output, segment, "Segmenting", SEGMENTER, options)
