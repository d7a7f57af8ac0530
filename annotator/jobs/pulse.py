"""A worker's heartbeat, and when the lack of one shows that another worker is dead."""

import time

from django.db import transaction
from django.utils import timezone

from annotator.jobs.models import Worker
from annotator.site.presence import HEARTBEAT_SECONDS, SILENT_BEATS

_LATE = HEARTBEAT_SECONDS * SILENT_BEATS / 2
_CATCHING_UP = 2  # beats, within which every living worker has been heard again


class Pulse:
    """What held up this worker's beats, such as a lock or an outage, held up the others' too."""

    def __init__(self, worker: Worker) -> None:
        self._row = Worker.objects.filter(pk=worker.pk)
        self._last = time.monotonic()
        self._in_time = 0

    def beat(self) -> None:
        with transaction.atomic():  # on SQLite, this reads the clock after the wait for the lock
            self._row.update(heartbeat=timezone.now())
        self._in_time = 0 if self._is_late() else self._in_time + 1
        self._last = time.monotonic()

    def _is_late(self) -> bool:
        return time.monotonic() - self._last > _LATE

    @property
    def is_steady(self) -> bool:
        return self._in_time >= _CATCHING_UP and not self._is_late()
