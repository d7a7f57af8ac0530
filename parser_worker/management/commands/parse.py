from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.sdrt.casting import Cast, in_roles
from annotator.sdrt.graph import Graph
from parser_worker.management.dialogue_files import RewritingCommand, read_weights
from parser_worker.registry import DEFAULT_PARSER, load_parser


class Command(RewritingCommand):
    help = (
        "Read dialogue JSON, ignore its links, "
        "and write it with predicted links, each with a confidence."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        about = "the parser (default: %(default)s)"
        parser.add_argument("--model", default=DEFAULT_PARSER, help=about)

    def handle(self, *, source: Path, output: Path, model: str, **options: Any) -> None:
        parser = load_parser(model, read_weights(options["weights"]))

        def parse(graph: Graph, cast: Cast) -> Graph:
            links = tuple(parser.parse(in_roles(graph.units, cast)))
            return Graph(graph.units, links, labels=graph.labels)

        self.rewrite(source, output, parse, "Parsing", model, options)
