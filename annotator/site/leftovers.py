"""Files that a killed process leaves behind, and clearing them."""

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.files import locks

_PARTIAL_BACKUP = re.compile(r"\..+\.\d+\.partial")
_MINUTE = 60
_DAY = 24 * 3600


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


def _is_abandoned_backup(path: Path) -> bool:
    """Its writer holds a lock on it, from just after making it."""
    with path.open("r+b") as file:
        if not locks.lock(file, locks.LOCK_EX | locks.LOCK_NB):
            return False
        start = file.read(2)
    return start == b"PK" or (not start and _age(path) > _MINUTE)


def clear_partial_backups(folder: Path) -> None:
    for path in folder.glob(".*.partial"):
        with suppress(OSError):  # it is another user's, or has just been finished
            if _PARTIAL_BACKUP.fullmatch(path.name) and _is_abandoned_backup(path):
                path.unlink()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder for large files. It is in the home, where it can be found after a kill."""
    (parent := settings.HOME / "scratch").mkdir(exist_ok=True)
    with TemporaryDirectory(dir=parent) as folder:
        yield Path(folder)


def clear_home() -> None:
    clear_partial_backups(settings.HOME / "backups")
    for folder in (settings.HOME / "scratch").glob("*"):
        with suppress(OSError):  # its user has just removed it
            if _age(folder) > _DAY:
                shutil.rmtree(folder)
