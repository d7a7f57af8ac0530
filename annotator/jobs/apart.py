"""Calling a function in a child process, so that heavy work slows nobody's saves.

The child has an interpreter of its own and a low priority, and its memory goes when it does.
Calls and answers pass as pickles, over pipes that only the two processes hold.
"""

import gc
import logging
import os
import pickle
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

T = TypeVar("T")

_REPORT_SECONDS = 0.2
_KILLED = "The process that computed this was stopped. The machine may have run out of memory."


class CutOffError(UserError):
    status = 503
    code = "unavailable"


def apart(work: Callable[[Progress], T], progress: Progress = silent) -> T:
    """Return `work(progress)`. `work` must pickle, as a `partial` of a module's function does."""
    if connection.in_atomic_block:  # another process would not see this transaction's rows
        return work(progress)
    call = pickle.dumps((connection.settings_dict["NAME"], pickle.dumps(work)))
    command = [sys.executable, "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        try:
            answer: T = _converse(child, call, progress)
        finally:
            child.kill()
    return answer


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
        self._pipe = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # so that nothing which is printed gets into the pipe
        self._stage = ""
        self._last = 0.0

    def tell(self, word: str, said: object) -> None:
        self._pipe.write(pickle.dumps((word, said)))
        self._pipe.flush()

    def progress(self, stage: str, done: int = 0, total: int | None = None) -> None:
        if stage != self._stage or time.monotonic() - self._last >= _REPORT_SECONDS:
            self.tell("progress", (stage, done, total))
            self._stage = stage
            self._last = time.monotonic()


def _leave_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def _serve() -> None:
    if sys.platform != "win32":
        os.nice(10)
    gc.set_threshold(100_000)  # it builds many objects, and few cycles
    parent = _Parent()
    database, work = pickle.load(sys.stdin.buffer)
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.site.settings"
    settings.DATABASES["default"]["NAME"] = database
    django.setup()
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    try:
        with taking_notes(lambda text: parent.tell("note", text)):
            parent.tell("returned", pickle.loads(work)(parent.progress))
    except (UserError, *DATABASE_FAULTS) as error:
        parent.tell("raised", (type(error), error.args, vars(error)))
    except Exception as error:
        logging.getLogger(__spec__.name).exception("Computing a result failed.")
        parent.tell("raised", (RuntimeError, (f"{type(error).__name__}: {error}",), {}))


if __name__ == "__main__":
    _serve()
