"""Generators that other packages bring, through the entry point group `blocktalk.generators`."""

import logging
from collections.abc import Collection
from importlib.metadata import EntryPoint, entry_points

from annotator.errors import UserError
from annotator.limits import MAX_OUTPUT
from annotator.text import output_fault
from annotator.world.game import Moment

logger = logging.getLogger(__name__)

GROUP = "blocktalk.generators"


def find_plugins(taken: Collection[str]) -> dict[str, EntryPoint]:
    """Nothing is imported here, so a broken package cannot stop the site."""
    found = {point.name: point for point in entry_points(group=GROUP)}
    for name in found.keys() & set(taken):
        logger.warning("The generator %s of %s is left out, because that name is taken.", name, package_of(found[name]))
    return {name: point for name, point in found.items() if name not in taken}


def package_of(point: EntryPoint) -> str:
    return f"{point.dist.name} {point.dist.version}" if point.dist else point.module


class Plugin:
    """Whatever goes wrong in another package's code is reported under that package's name."""

    def __init__(self, point: EntryPoint) -> None:
        self._name = f"The generator {point.name} of {package_of(point)}"
        try:
            self._generator = point.load()()
        except Exception as error:
            raise self._failure("could not be loaded", error) from error

    def _failure(self, what: str, error: Exception) -> UserError:
        logger.error("%s %s.", self._name, what, exc_info=error)
        return UserError(f"{self._name} {what} ({type(error).__name__}: {error}).")

    def generate(self, moment: Moment) -> str:
        try:
            text = self._generator.generate(moment)
        except Exception as error:
            raise self._failure("failed", error) from error
        if not isinstance(text, str) or not text.strip():
            raise UserError(f"{self._name} must return 1 to {MAX_OUTPUT:,} characters of text, not {text!r:.80}.")
        if fault := output_fault(text):
            raise UserError(f"{self._name} failed: its output {fault}.")
        return text
