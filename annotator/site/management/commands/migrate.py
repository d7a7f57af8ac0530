from typing import Any

from django.core.management import CommandError

from annotator.errors import UserError
from annotator.site.database import is_behind, prepare_upgrade, schema_lock
from annotator.site.migrating import Migrate, all_or_nothing


class Command(Migrate):
    help = "Bring the database up to date, all or nothing. Other commands do this by themselves."

    def handle(self, *args: Any, **options: Any) -> None:
        only_looks = options["plan"] or options["check_unapplied"]
        try:
            with schema_lock(), all_or_nothing():
                if is_behind() and not only_looks:
                    prepare_upgrade()
                super().handle(*args, **options)
        except UserError as error:
            raise CommandError(str(error)) from error
