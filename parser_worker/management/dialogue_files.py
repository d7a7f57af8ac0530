"""The commands that run a model over a file of dialogue JSON."""

from collections.abc import Callable
from pathlib import Path

from django.core.management import CommandParser

from annotator.errors import InputError, UserError
from annotator.formats.dialogue_json import has_coded_moves, read_into, write_dialogues
from annotator.formats.files import is_archive, read_file
from annotator.formats.material import Material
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


def read_dialogue_file(path: Path, material: Material) -> list[Dialogue]:
    try:
        return read_into(material, read_file(path), str(path))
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
        about = "write nothing if any dialogue has a fault"
        parser.add_argument("--strict", action="store_true", help=about)

    def rewrite(
        self,
        source: Path,
        output: Path,
        predict: Callable[[Graph], Graph],
        stage: str,
        *,
        strict: bool,
    ) -> None:
        """The file's links are ignored, and its moves keep their spelling."""
        material = Material(strict=strict, wanted="units")
        dialogues = read_dialogue_file(source, material)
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
        export = Export(SpooledFiles([(name, data)]), material.left_out, material.refused)
        [(path, pieces)] = export.layout(output).items()
        self.write_file(path, pieces)
        self._end_stage()
        said = f"Wrote {counted(len(results), 'dialogue')} to {path}.\n{export.summary}"
        self.stderr.write(said.strip(), style_func=str)
