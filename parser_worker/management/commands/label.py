from pathlib import Path
from typing import Any

from msgspec.structs import replace

from annotator.predictors import Tagger
from annotator.sdrt.casting import Cast, in_roles
from annotator.sdrt.graph import Graph
from parser_worker.management.dialogue_files import RewritingCommand, read_weights
from parser_worker.registry import REGISTRY, TAGGER


class Command(RewritingCommand):
    help = (
        "Read dialogue JSON, and write it with a dialogue act for each of the Builder's speech "
        "units, or with the labels that other weights give. Its links and other labels are kept."
    )
    wanted = "gold"

    def handle(self, *, source: Path, output: Path, **options: Any) -> None:
        tagger: Tagger = REGISTRY[TAGGER].load(read_weights(options["weights"]))
        answered = {criterion.name for criterion in tagger.criteria}

        def label(graph: Graph, cast: Cast) -> Graph:
            kept = (each for each in graph.labels if each.criterion not in answered)
            return replace(graph, labels=(*kept, *tagger.label(in_roles(graph.units, cast))))

        self.rewrite(source, output, label, "Labelling", TAGGER, options)
