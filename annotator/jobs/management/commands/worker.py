import argparse
import sys
import threading
import warnings
from typing import Any

from celery.exceptions import SecurityWarning
from django.core.management import CommandParser

from annotator.jobs.worker import JobWorker
from annotator.site import commands
from annotator.site.database import prepare_database


class Command(commands.Command):
    help = "Run a Celery worker, which takes jobs from every project."

    def add_arguments(self, parser: CommandParser) -> None:
        # For `serve`.
        parser.add_argument("--until-stdin-closes", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *, until_stdin_closes: bool, **_: Any) -> None:
        prepare_database()
        # Celery's warning about root is about pickled messages, and ours are JSON.
        warnings.simplefilter("ignore", SecurityWarning)
        worker = JobWorker()

        def follow_parent() -> None:
            sys.stdin.buffer.read()
            worker.leave()

        if until_stdin_closes:
            threading.Thread(target=follow_parent, daemon=True).start()
        else:
            self.say("The worker is waiting for jobs. Ctrl-C stops it.")
        worker.serve()
