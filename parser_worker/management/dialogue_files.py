"""The commands that run a model over a file of dialogue JSON."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.errors import InputError, UserError
from annotator.formats.dialogue_json import has_coded_moves, read_into, write_dialogues
from annotator.formats.files import is_archive, read_file
from annotator.formats.material import Material, Wanted
from annotator.formats.packing import Export
from annotator.formats.spool import SpooledFiles
from annotator.notes import note
from annotator.predictors import SHIPPED
from annotator.sdrt.casting import Cast
from annotator.sdrt.graph import Dialogue, Graph
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER
from annotator.site import commands
from annotator.spelling import caseless
from annotator.wording import counted, listed
from annotator.world.game import ARCHITECT, BUILDER
from annotator.world.roles import Role

_ROLES: tuple[Role, ...] = ("architect", "builder")


def read_weights(path: Path | None) -> bytes | None:
    """Of any size, unlike other input: BERTLine's take hundreds of megabytes."""
    try:
        return path.read_bytes() if path else None
    except OSError as error:
        raise InputError(str(path), f"it cannot be read ({error.strerror}).") from None


def read_dialogue_file(path: Path, material: Material) -> tuple[list[Dialogue], bytes]:
    """With its bytes, since a pipe can be read only once."""
    try:
        data = read_file(path)
        return read_into(material, data, str(path)), data
    except InputError as error:
        if path.suffix.lower() == ".json" or not path.exists():
            raise
        hint = "This reads one file of dialogue JSON, which `convert` makes from others."
        raise UserError(f"{error} {hint}") from None


def _speakers(dialogue: Dialogue) -> set[str]:
    return {caseless(unit.speaker) for unit in dialogue.graph.units}


def _roles(dialogues: list[Dialogue], options: Mapping[str, Any]) -> dict[str, Role]:
    given = [(name, role) for role in _ROLES for name in options[role] or ()]
    speakers = {speaker for each in dialogues for speaker in _speakers(each)}
    roles: dict[str, Role] = {}
    for name, role in given:
        if caseless(name) not in speakers:
            raise UserError(f"No speaker is called “{name}”. There are {listed(sorted(speakers))}.")
        if roles.setdefault(caseless(name), role) != role:
            raise UserError(f"“{name}” cannot have both roles.")
    return roles


def _note_other_speakers(dialogues: list[Dialogue], model: str) -> None:
    usual = set(map(caseless, (ARCHITECT, BUILDER, UNKNOWN_SPEAKER)))
    if others := sum(not _speakers(each) <= usual for each in dialogues):
        note(f"The shipped {model} {SHIPPED} Others speak in {counted(others, 'dialogue')} here.")


class RewritingCommand(commands.Command):
    wanted: Wanted = "units"  # the file's links are ignored

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", type=Path, metavar="IN")
        parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT")
        about = "a file from `train`, in place of the shipped weights"
        parser.add_argument("--weights", type=Path, help=about)
        about = "write nothing if any dialogue has a fault"
        parser.add_argument("--strict", action="store_true", help=about)
        for role in _ROLES:
            about = f"a speaker in the {role.title()}'s role; give it again to add another"
            parser.add_argument(f"--{role}", action="append", metavar="NAME", help=about)

    def rewrite(
        self,
        source: Path,
        output: Path,
        predict: Callable[[Graph, Cast], Graph],
        stage: str,
        model: str,
        options: Mapping[str, Any],
    ) -> None:
        """The file's moves keep their spelling."""
        material = Material(strict=options["strict"], wanted=self.wanted)
        dialogues, given = read_dialogue_file(source, material)
        roles = _roles(dialogues, options)
        if not options["weights"]:
            _note_other_speakers(dialogues, model)
        results = []
        name = "dialogues.json" if is_archive(source.name) else source.name
        written = output / name if output.is_dir() else output
        if written.exists() and written.samefile(source):
            cause = "this is the input, whose own links would be lost. Name another file."
            raise InputError(str(written), cause)
        for done, dialogue in enumerate(dialogues, 1):
            speakers = (unit.speaker for unit in dialogue.graph.units if roles)
            cast = {speaker: roles.get(caseless(speaker), "other") for speaker in speakers}
            results.append(Dialogue(dialogue.id, predict(dialogue.graph, cast)))
            self.progress(stage, done, len(dialogues))
        data = write_dialogues(results, codes=has_coded_moves(given, str(source)))
        export = Export(SpooledFiles([(name, data)]), material.left_out, material.refused)
        [(path, pieces)] = export.layout(output).items()
        self.write_file(path, pieces)
        self._end_stage()
        said = f"Wrote {counted(len(results), 'dialogue')} to {path}.\n{export.summary}"
        self.stderr.write(said.strip(), style_func=str)
