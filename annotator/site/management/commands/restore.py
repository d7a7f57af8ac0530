from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.site import commands
from annotator.site.database import schema_lock
from annotator.site.restoring import restore_backup


class Command(commands.Command):
    help = (
        "Put a backup in place of this installation's data, "
        "once its servers and workers have stopped."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--replace", action="store_true", help="even if there is data; it is backed up first"
        )

    def handle(self, *, file: Path, replace: bool, **_: Any) -> None:
        with schema_lock():
            made, kept = restore_backup(file, replace=replace, progress=self.progress)
        self.say(f"Restored the backup of {made:%Y-%m-%d %H:%M} UTC.")
        if kept:
            self.say(f"What it replaced is in {kept}.")
