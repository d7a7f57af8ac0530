"""What test_apart.py has a child process do."""

import os
import time

from annotator.accounts.models import Project
from annotator.errors import InputError
from annotator.notes import note


def look_around(progress):
    print("This must not get into the answer.", flush=True)
    progress("Looking", 1, 2)
    note("Nothing to see.")
    return os.getpid(), list(Project.objects.values_list("slug", flat=True))


def refuse(progress):
    raise InputError("a.csv", "it is empty.", "row 2")


def die(progress):
    os._exit(9)


def linger(progress):
    progress("Lingering", os.getpid())
    time.sleep(600)
