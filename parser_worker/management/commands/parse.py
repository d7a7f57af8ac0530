from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.formats.dialogue_json import read_dialogues, write_dialogues
from annotator.formats.files import read_file
from annotator.sdrt.graph import Dialogue, Graph
from annotator.site import commands
from parser_worker.registry import DEFAULT_PARSER, load_parser


class Command(commands.Command):
    help = "Read dialogue JSON, ignore its links, and write it with predicted links, each with a confidence."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", type=Path, metavar="IN")
        parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT")
        parser.add_argument("--model", default=DEFAULT_PARSER, help="the parser (default: %(default)s)")
        parser.add_argument("--weights", type=Path, help="an ONNX file from `train`, in place of the shipped weights")

    def handle(self, *, source: Path, output: Path, model: str, weights: Path | None, **_: Any) -> None:
        dialogues = read_dialogues(read_file(source), str(source), with_links=False)
        parser = load_parser(model, read_file(weights) if weights else None)
        parsed = []
        for done, dialogue in enumerate(dialogues, 1):
            units = dialogue.graph.units
            parsed.append(Dialogue(dialogue.id, Graph(units, tuple(parser.parse(units)))))
            self.progress("Parsing", done, len(dialogues))
        self.write_file(output, write_dialogues(parsed))
