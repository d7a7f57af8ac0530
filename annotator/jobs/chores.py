"""Clearing what nobody needs any more. Each worker does it when it starts, and then every hour."""

import logging
import time
from collections.abc import Callable
from functools import partial

from django.core.management import call_command
from django.db import connection

from annotator.site.leftovers import clear_home

logger = logging.getLogger(__name__)

Chore = Callable[[], object]

_SECONDS = 3600
_chores: list[Chore] = [clear_home, partial(call_command, "clearsessions")]


def chore(function: Chore) -> Chore:
    """Register it in an app's `tasks` module. Several workers may run it at once."""
    _chores.append(function)
    return function


def do_chores() -> None:
    for each in _chores:
        try:
            each()
        except Exception as error:  # the others must still run, and so must this one next time
            logger.warning("Something could not be cleared: %s: %s", type(error).__name__, error)


def keep_doing_chores() -> None:
    while True:
        do_chores()
        connection.close()
        time.sleep(_SECONDS)
