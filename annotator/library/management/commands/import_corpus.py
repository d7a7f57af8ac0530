from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.accounts.commands import ProjectCommand
from annotator.formats.corpora import Casting
from annotator.library.importing import import_files


class Command(ProjectCommand):
    help = (
        "Import files, folders or archives, detecting the format. Importing twice changes nothing."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument(
            "--strict", action="store_true", help="import nothing if any document has a fault"
        )
        parser.add_argument(
            "--corpus",
            default="",
            metavar="NAME",
            help="the corpus to make or to add to (default: named after its file)",
        )
        for role, who in (("architect", "instructs or assists"), ("builder", "is their partner")):
            parser.add_argument(
                f"--{role}",
                action="append",
                metavar="NAME",
                help=f"the speaker who {who}; repeat it for several",
            )

    def handle(
        self,
        *,
        paths: list[Path],
        strict: bool,
        corpus: str,
        architect: list[str] | None,
        builder: list[str] | None,
        **_: Any,
    ) -> None:
        files = [(path, path.absolute().as_posix()) for path in paths]
        casting = Casting.of(corpus, architect or (), builder or ())
        report = import_files(
            project=self.project,
            files=files,
            strict=strict,
            casting=casting,
            progress=self.progress,
        )
        self.say(str(report))
