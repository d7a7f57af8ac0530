from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.accounts.commands import ProjectCommand
from annotator.corpus.choices import corpora_of, find_corpus
from annotator.corpus.models import Corpus
from annotator.errors import InputError, UserError
from annotator.formats.decoding import count_values
from annotator.formats.spool import SpooledFiles
from annotator.library.exporting import corpus_file
from annotator.limits import MAX_FILE_BYTES, MAX_VALUES
from annotator.wording import counted, listed


class Command(ProjectCommand):
    help = "Write a corpus in Blocktalk's own game format, which import_corpus reads."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--corpus", metavar="NAME", help="needed only when the project has several"
        )
        parser.add_argument(
            "-o",
            "--output",
            type=Path,
            required=True,
            metavar="OUT",
            help="a .jsonl file, or a .zip, which holds a corpus of any size",
        )

    def _only_corpus(self) -> Corpus:
        corpora = [each for each in corpora_of(self.project) if not each.demo_id]
        if not corpora:
            raise UserError("This project has no corpus to export. Import one first.")
        if len(corpora) > 1:
            names = listed(each.name for each in corpora)
            raise UserError(f"This project has {names}. Name one with --corpus.")
        return corpora[0]

    def handle(self, *, corpus: str | None, output: Path, **_: Any) -> None:
        if (ending := output.suffix.lower()) not in (".jsonl", ".zip"):
            raise InputError(str(output), "its name must end in .jsonl or .zip.")
        found = find_corpus(self.project, corpus) if corpus else self._only_corpus()
        zipped = ending == ".zip"
        pieces = corpus_file(self.project, found, zipped=zipped, progress=self.progress)
        made = SpooledFiles(("", piece) for piece in pieces)  # so that a failure writes nothing
        if not zipped and (
            made.size("") > MAX_FILE_BYTES or sum(map(count_values, made.pieces(""))) > MAX_VALUES
        ):
            cause = "this corpus is too large to be imported from one file. Name a .zip file."
            raise InputError(str(output), cause)
        self.write_file(output, made.pieces(""))
        games = self.project.games.of_corpus(found).count()
        self.say(f"Wrote {counted(games, 'game')} of {found} to {output}.")
