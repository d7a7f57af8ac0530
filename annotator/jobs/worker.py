"""The Celery worker process."""

import logging
import os
import socket
import threading
import time
from typing import Any, NoReturn
from uuid import uuid4

from celery import signals
from django.db import Error, close_old_connections

from annotator.jobs import running
from annotator.jobs.chores import VIGILS, keep_doing_chores
from annotator.jobs.models import Job, Queue, Worker
from annotator.jobs.pulse import Pulse
from annotator.jobs.queueing import WAKE_TASK
from annotator.site.celery import app
from annotator.site.presence import HEARTBEAT_SECONDS, Presence

logger = logging.getLogger(__name__)


class JobWorker:
    """Runs one job at a time from each queue, in threads, which work on every platform."""

    def __init__(self) -> None:
        self._presence = Presence("worker")
        name = f"{socket.gethostname()}:{os.getpid()}:{uuid4().hex[:6]}"
        self.row = Worker.objects.create(name=name)
        self._busy = {queue: threading.Lock() for queue in Queue.values}

    def drain(self, queue: str) -> None:
        # A wake-up for a busy queue is soon dropped, so it cannot hold the other queue's thread.
        if not self._busy[queue].acquire(timeout=0.5):
            return
        try:
            close_old_connections()
            while job := running.claim_next(self.row, queue):
                running.run(job)
        except Error as error:
            logger.warning("A job lost the database, and will be run again: %s", error)
        finally:
            self._busy[queue].release()

    def _let_go(self) -> None:
        """Disown jobs whose end could not be recorded, so they are requeued as a dead worker's."""
        for queue in Queue.values:
            held = self.row.jobs.filter(queue=queue, state=Job.State.RUNNING)
            if self._busy[queue].acquire(blocking=False):
                try:
                    if held.exists():
                        held.update(worker=None)
                finally:
                    self._busy[queue].release()

    def _beat(self) -> None:
        pulse = Pulse(self.row)
        while True:
            try:
                close_old_connections()
                pulse.beat()
                self._let_go()
                running.recover(orphans_too=pulse.is_steady)
            except Error as error:
                logger.warning("The heartbeat did not reach the database: %s", error)
            time.sleep(HEARTBEAT_SECONDS)

    def leave(self, **_: Any) -> NoReturn:
        """Stop at once. Tasks are safe to run twice, so they are handed back and not waited for."""
        try:
            running.release(self.row)
            self._presence.leave()
        finally:
            os._exit(0)

    def serve(self) -> None:
        def wake(queue: str) -> None:
            self.drain(queue)

        def begin_leaving(**_: Any) -> None:
            threading.Thread(target=self.leave).start()

        app.task(name=WAKE_TASK)(wake)
        signals.setup_logging.connect(lambda **_: None, weak=False)  # keep Django's logging
        signals.worker_shutting_down.connect(begin_leaving, weak=False)
        for endless in (self._beat, keep_doing_chores, *VIGILS):
            threading.Thread(target=endless, daemon=True).start()
        app.Worker(
            queues=Queue.values,
            pool_cls="threads",
            concurrency=len(Queue) + 1,
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        ).start()
        self.leave()
