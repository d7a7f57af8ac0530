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

    def handle(self, *, paths: list[Path], **_: Any) -> None:
        files = [(path, path.absolute().as_posix()) for path in paths]
        self.say(str(import_files(project=self.project, files=files, progress=self.progress)))
