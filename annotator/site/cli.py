"""The `blocktalk` command, which is `python manage.py`."""

import gc
import io
import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    gc.set_threshold(10_000)  # by default, collecting takes a fifth of the start
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.site.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console that lacks a character must not fail the command
    execute_from_command_line(sys.argv)
