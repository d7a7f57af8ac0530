from pathlib import Path
from typing import Any

from annotator.sdrt.graph import Graph
from annotator.sdrt.segmentation import game_from_units, with_builder
from annotator.world.game import BUILDER
from parser_worker.management.dialogue_files import RewritingCommand, read_weights
from parser_worker.registry import load_segmenter


class Command(RewritingCommand):
    help = (
        "Read dialogue JSON with one unit a message, with or without moves, "
        "and write it split into discourse units."
    )

    def handle(
        self, *, source: Path, output: Path, weights: Path | None, strict: bool, **_: Any
    ) -> None:
        segmenter = load_segmenter(read_weights(weights))

        def segment(graph: Graph) -> Graph:
            builder = next((unit.speaker for unit in graph.units if unit.is_action), BUILDER)
            return Graph(with_builder(segmenter.segment(game_from_units(graph)[0]), builder))

        self.rewrite(source, output, segment, "Segmenting", strict=strict)
