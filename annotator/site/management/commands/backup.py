from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from annotator.errors import UserError
from annotator.site import commands
from annotator.site.backups import applied_migrations, write_backup
from annotator.site.database import schema_lock


class Command(commands.Command):
    help = "Save everything, from every project, to one file. People can go on working meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *, file: Path, **_: Any) -> None:
        with schema_lock():  # it does not migrate, so that a backup can be taken before an upgrade
            if not applied_migrations():
                places = f"in {settings.HOME}, or at DATABASE_URL"
                raise UserError(f"There is no installation to back up {places}.")
        self.say(f"Saved {write_backup(file, self.progress):,} rows to {file}.")
