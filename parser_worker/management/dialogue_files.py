"""The commands that run a model over a file of dialogue JSON."""

from collections.abc import Callable
from pathlib import Path

from django.core.management import CommandParser

from annotator.errors import InputError, UserError
from annotator.formats.dialogue_json import has_coded_moves, read_dialogues, write_dialogues
from annotator.formats.files import is_archive, read_file
from annotator.formats.packing import Export
from annotator.formats.spool import SpooledFiles
from annotator.sdrt.graph import Dialogue, Graph
from annotator.site import commands
from annotator.wording import counted


def read_weights(path: Path | None) -> bytes | None:
    """Of any size, unlike other input: BERTLine's take hundreds of megabytes."""
    try:
        return path.read_bytes() if path else None
    except OSError as error:
        raise InputError(str(path), f"it cannot be read ({error.strerror}).") from None


def read_dialogue_file(path: Path, *, with_links: bool = True) -> list[Dialogue]:
    try:
        return read_dialogues(read_file(path), str(path), with_links=with_links)
    except InputError as error:
        if path.suffix.lower() == ".json" or not path.exists():
            raise
        hint = "This reads one file of dialogue JSON, which `convert` makes from others."
        raise UserError(f"{error} {hint}") from None


class RewritingCommand(commands.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", type=Path, metavar="IN")
        parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT")
        about = "a file from `train`, in place of the shipped weights"
        parser.add_argument("--weights", type=Path, help=about)

    def rewrite(
        self, source: Path, output: Path, predict: Callable[[Graph], Graph], stage: str
    ) -> None:
        """The file's links are ignored, and its moves keep their spelling."""
        dialogues = read_dialogue_file(source, with_links=False)
        results = []
        name = "dialogues.json" if is_archive(source.name) else source.name
        written = output / name if output.is_dir() else output
        if written.exists() and written.samefile(source):
            cause = "this is the input, whose own links would be lost. Name another file."
            raise InputError(str(written), cause)
        for done, dialogue in enumerate(dialogues, 1):
            results.append(Dialogue(dialogue.id, predict(dialogue.graph)))
            self.progress(stage, done, len(dialogues))
        data = write_dialogues(results, codes=has_coded_moves(read_file(source), str(source)))
        [(path, pieces)] = Export(SpooledFiles([(name, data)]), []).layout(output).items()
        self.write_file(path, pieces)
        self._end_stage()
        self.stderr.write(f"Wrote {counted(len(results), 'dialogue')} to {path}.", style_func=str)
