"""Clearing what nobody needs any more. Each worker does it when it starts, and then every hour."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

from django.core.management import call_command
from django.db import connection

from annotator.site.leftovers import clear_home

logger = logging.getLogger(__name__)

Chore = Callable[[], object]

_SECONDS = 3600
_OFTEN_SECONDS = 30
VIGILS: list[Chore] = []
_frequent: list[Chore] = []
_chores: list[Chore] = [clear_home, partial(call_command, "clearsessions")]


def chore(function: Chore, *, often: bool = False) -> Chore:
    """Register it in an app's `tasks` module. Several workers may run it at once.

    With `often` it runs twice a minute, so it must not write unless there is something to do.
    """
    _chores.append(function)
    if often:
        _frequent.append(function)
    return function


def vigil(function: Chore) -> None:
    """Register one that cannot wait for its turn. Each worker gives it a thread for good."""
    VIGILS.append(function)


def do_chores(chores: Sequence[Chore] = _chores) -> None:
    for each in chores:
        try:
            each()
        except Exception as error:  # the others must still run, and so must this one next time
            logger.warning("Something could not be cleared: %s: %s", type(error).__name__, error)


def keep_doing_chores() -> None:
    for turn in count():
        do_chores(_frequent if turn % (_SECONDS // _OFTEN_SECONDS) else _chores)
        connection.close()
        time.sleep(_OFTEN_SECONDS)
