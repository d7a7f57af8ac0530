from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.accounts.commands import ProjectCommand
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

    def handle(self, *, paths: list[Path], strict: bool, **_: Any) -> None:
        files = [(path, path.absolute().as_posix()) for path in paths]
        report = import_files(
            project=self.project, files=files, strict=strict, progress=self.progress
        )
        self.say(str(report))
