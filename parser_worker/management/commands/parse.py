from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.formats.files import read_file
from annotator.sdrt.graph import Graph
from annotator.site import commands
from parser_worker.dialogue_files import read_weights, rewrite_dialogues
from parser_worker.registry import DEFAULT_PARSER, load_parser


class Command(commands.Command):
    help = "Read dialogue JSON, ignore its links, and write it with predicted links, each with a confidence."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", type=Path, metavar="IN")
        parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT")
        parser.add_argument("--model", default=DEFAULT_PARSER, help="the parser (default: %(default)s)")
        parser.add_argument("--weights", type=Path, help="a file from `train`, in place of the shipped weights")

    def handle(self, *, source: Path, output: Path, model: str, weights: Path | None, **_: Any) -> None:
        data, parser = read_file(source), load_parser(model, read_weights(weights))

        def parse(graph: Graph) -> Graph:
            return Graph(graph.units, tuple(parser.parse(graph.units)))

        self.write_file(output, rewrite_dialogues(data, str(source), parse, "Parsing", self.progress))
