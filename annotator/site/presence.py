"""Whether a server or a worker is using the database, so that nothing is restored under it.

SQLite's users share a machine, and each holds a lock on a file, which ends with the process.
PostgreSQL's keep a heartbeat in a table, since no lock of theirs would last through a pooler.
"""

import logging
import os
import socket
import threading
import time
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from django.conf import settings
from django.core.files import locks
from django.db import Error, close_old_connections, connection
from django.utils import timezone

from annotator.errors import UserError
from annotator.progress import Progress
from annotator.site.database import schema_lock
from annotator.site.models import Process

logger = logging.getLogger(__name__)

SILENT_BEATS = 7.5  # so several in a row may be missed
HEARTBEAT_SECONDS = settings.SILENCE.seconds / SILENT_BEATS

_ADVICE = "Stop every server and worker, then restore. Nothing was changed."


def _lock_file() -> BinaryIO:
    return Path(f"{connection.settings_dict['NAME']}.in-use").open("a+b")


class Presence:
    """Marks this process as a user of the database, until it leaves or dies."""

    def __init__(self, kind: str) -> None:
        self._name = f"a {kind} on {socket.gethostname()} (process {os.getpid()})"
        self._leaving = threading.Event()
        self._heart = threading.Thread(target=self._keep_beating, daemon=True)
        with schema_lock():  # a restore that is under way ends first
            if connection.vendor == "sqlite":
                self._lock = _lock_file()
                locks.lock(self._lock, locks.LOCK_SH)
                return
            Process.objects.filter(heartbeat__lt=timezone.now() - settings.SILENCE).delete()
            self._beat()
        self._heart.start()

    def _beat(self) -> None:
        Process(self._name, timezone.now()).save()

    def _keep_beating(self) -> None:
        leaving = False
        while not leaving:
            leaving = self._leaving.wait(HEARTBEAT_SECONDS)
            try:
                close_old_connections()
                if leaving:
                    Process.objects.filter(name=self._name).delete()
                else:
                    self._beat()
            except Error as error:
                logger.warning("The heartbeat did not reach the database: %s", error)

    def leave(self) -> None:
        self._leaving.set()
        if self._heart.is_alive():
            self._heart.join(HEARTBEAT_SECONDS)


def _recent_beats() -> dict[str, datetime]:
    recent = Process.objects.filter(heartbeat__gt=timezone.now() - settings.SILENCE)
    return dict(recent.values_list("name", "heartbeat"))


def _require_silence(progress: Progress) -> None:
    """A process that was killed leaves a recent beat too, so only its next shows that it runs."""
    if Process._meta.db_table not in connection.introspection.table_names():
        return
    first = _recent_beats()
    began = time.monotonic()
    while beats := _recent_beats():
        waited = time.monotonic() - began
        if not beats.items() <= first.items():
            raise UserError(f"This database is in use by {', '.join(sorted(beats))}. {_ADVICE}")
        if waited > settings.SILENCE.seconds:  # they came from a host whose clock was ahead
            return
        if waited > 3 * HEARTBEAT_SECONDS:  # until then, a refusal is the likely end
            progress("Making sure that all have stopped", int(waited), settings.SILENCE.seconds)
        time.sleep(0.5)


def require_nobody(progress: Progress) -> None:
    """Call it under the schema lock, which keeps anyone from starting afterwards."""
    if connection.vendor != "sqlite":
        _require_silence(progress)
        return
    with _lock_file() as file:
        if not locks.lock(file, locks.LOCK_EX | locks.LOCK_NB):
            users = "a server or a worker on this machine"
            raise UserError(f"This database is in use by {users}. {_ADVICE}")
