"""The base of every Blocktalk command."""

import errno
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from annotator.errors import InputError, UserError
from annotator.notes import taking_notes
from annotator.site.guards import DATABASE_FAULTS
from annotator.site.text_checks import check_arguments

_CANNOT_WRITE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC)


class Command(BaseCommand):
    """Shows progress on standard error. A `UserError`, or a fault of the disk or the database,
    becomes one message and a non-zero exit."""

    requires_system_checks = ()
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--no-color",
        "--force-color",
    }
    _bar: "tqdm[Any] | None" = None
    _stage = ""

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            check_arguments(options)
            self.prepare(options)
            with taking_notes(self._show_note):
                return super().execute(*args, **options)
        except UserError as error:
            raise CommandError(str(error)) from error
        except DATABASE_FAULTS as error:
            cause = str(error).strip().splitlines()[0]
            raise CommandError(f"The database failed: {cause}") from error
        except OSError as error:
            if error.errno not in _CANNOT_WRITE:
                raise
            place = error.filename or "the disk"
            raise CommandError(f"Cannot use {place} ({error.strerror}).") from error
        finally:
            self._end_stage()

    def prepare(self, options: dict[str, Any]) -> None:
        """Runs before `handle`."""

    def progress(self, stage: str, done: int = 0, total: int | None = None) -> None:
        if self._bar is None or stage != self._stage:
            self._end_stage()
            self._stage = stage
            self._bar = tqdm(desc=stage, total=total, unit="", delay=1, mininterval=0.5)
        self._bar.update(done - self._bar.n)

    def _end_stage(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def _show_note(self, text: str) -> None:
        self._end_stage()
        self.stderr.write(text, self.style.WARNING)

    def say(self, text: str) -> None:
        self._end_stage()
        self.stdout.write(text)
        self.stdout.flush()

    def say_json(self, value: object) -> None:
        # Escaped to ASCII, which standard output can write under any locale.
        self.say(json.dumps(msgspec.to_builtins(value), indent=2))

    def write_file(self, path: Path, content: bytes | Iterable[bytes]) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
        except OSError as error:
            raise InputError(str(path), f"it cannot be written ({error.strerror}).") from None
