"""Runs a Blocktalk command, and prints its seconds without Python's start, and the process's peak megabytes."""

import io
import json
import os
import time

from django.core.management import call_command

from benchmarks.speed.processes import peak_megabytes


def report(*arguments: str) -> None:
    began = time.perf_counter()
    call_command(*arguments, stdout=io.StringIO())
    print(json.dumps([time.perf_counter() - began, peak_megabytes(os.getpid())]))
