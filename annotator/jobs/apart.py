"""Calling a function in a child process, so that heavy work slows nobody's saves.

The child has an interpreter of its own and a low priority, and its memory goes when it does.
Calls and answers pass as pickles, over pipes that only the two processes hold.
"""

import gc
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import django
from django.conf import settings
from django.db import connection

from annotator.errors import UserError
from annotator.notes import note, taking_notes
from annotator.progress import Progress, silent
from annotator.site.guards import DATABASE_FAULTS
from annotator.site.lanes import standing_aside

T = TypeVar("T")

places = threading.Semaphore(2)  # for requests' children, which bounds their memory

_ONE_CORE = {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
_REPORT_SECONDS = 0.5
_KILLED = "The process that computed this was stopped. The machine may have run out of memory."


class CutOffError(UserError):
    status = 503
    code = "unavailable"


def apart(work: Callable[[Progress], T], progress: Progress = silent) -> T:
    """Return `work(progress)`. `work` must pickle, as a `partial` of a module's function does."""
    if connection.in_atomic_block:  # another process would not see this transaction's rows
        return work(progress)
    call = pickle.dumps((connection.settings_dict["NAME"], pickle.dumps(work)))
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | _ONE_CORE | {"PYTHONPATH": os.pathsep.join(sys.path)},  # our own code
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),  # Windows has no nice
    ) as child:
        try:
            answer: T = _converse(child, call, progress)
        finally:
            child.kill()
    return answer


def wait_apart(work: Callable[[Progress], T]) -> T:
    """The same, for a request, which waits for one of the `places`."""
    with standing_aside(), places:
        return apart(work)


def _converse(child: "subprocess.Popen[bytes]", call: bytes, progress: Progress) -> Any:
    assert child.stdin
    assert child.stdout
    with suppress(OSError):  # it has died, as the first read shows
        child.stdin.write(call)
        child.stdin.flush()
    while True:
        try:
            word, said = pickle.load(child.stdout)
        except (EOFError, pickle.UnpicklingError):
            raise CutOffError(_KILLED) from None
        if word == "progress":
            progress(*said)
        elif word == "note":
            note(said)
        elif word == "returned":
            return said
        else:
            raise _rebuilt(*said)


def _rebuilt(kind: type[Exception], arguments: tuple[Any, ...], state: dict[str, Any]) -> Exception:
    """Pickle would call its constructor, whose parameters may differ from its `args`."""
    error = kind.__new__(kind, *arguments)
    vars(error).update(state)
    return error


class _Parent:
    """The child's end of the conversation."""

    def __init__(self) -> None:
        # The pipes are taken off the standard streams, which libraries may use.
        self._ear = os.fdopen(os.dup(0), "rb")
        self._pipe = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._telling = threading.Lock()
        self._latest: tuple[str, int, int | None] = ("", 0, None)

    def hear(self) -> Any:
        return pickle.load(self._ear)

    def follow(self) -> None:
        """End this process when the parent has ended, however it did."""
        os.read(self._ear.fileno(), 1)
        os._exit(1)

    def tell(self, word: str, said: object) -> None:
        with self._telling:
            self._pipe.write(pickle.dumps((word, said)))
            self._pipe.flush()

    def progress(self, stage: str, done: int = 0, total: int | None = None) -> None:
        is_new = stage != self._latest[0]
        self._latest = (stage, done, total)
        if is_new:
            self.tell("progress", self._latest)

    def keep_reporting(self) -> None:
        """Also through a long step, since the parent learns at each report whether to stop."""
        with suppress(OSError):  # the parent has gone
            while True:
                time.sleep(_REPORT_SECONDS)
                self.tell("progress", self._latest)


def _serve() -> None:
    if sys.platform != "win32":
        os.nice(10)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    gc.disable()  # what is imported stays to the end, so the collector need never go through it
    parent = _Parent()
    database, work = parent.hear()
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.site.settings"
    settings.DATABASES["default"]["NAME"] = database
    django.setup()
    gc.freeze()
    gc.set_threshold(100_000)  # the work builds many objects, and few cycles
    gc.enable()
    for duty in (parent.follow, parent.keep_reporting):
        threading.Thread(target=duty, daemon=True).start()
    try:
        with taking_notes(lambda text: parent.tell("note", text)):
            parent.tell("returned", pickle.loads(work)(parent.progress))
    except (UserError, *DATABASE_FAULTS) as error:
        parent.tell("raised", (type(error), error.args, vars(error)))
    except Exception as error:
        logging.getLogger(__spec__.name).exception("Computing a result failed.")
        parent.tell("raised", (RuntimeError, (f"{type(error).__name__}: {error}",), {}))
    os._exit(0)  # or its threads would hold the pipes while Python tidies up


if __name__ == "__main__":
    _serve()
