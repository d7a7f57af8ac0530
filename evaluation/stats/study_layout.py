"""Which systems met in which scenarios, in a study that shows only some at a time or has grown."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from annotator.wording import listed
from evaluation.protocol.record import Record, ScenarioRecord
from evaluation.stats.resampling import Bools

SHORT = -1  # as a scenario's field: a control took the place of one of its systems


@dataclass(frozen=True)
class Field:
    """Scenarios whose ranks are among as many rivals, drawn from the same systems."""

    name: str
    size: int


class Layout:
    """Each array has an entry for each scenario."""

    def __init__(self, record: Record) -> None:
        design = record.study.design
        scenarios = record.scenarios
        self.shown = design.shown
        # The waves that added a system, by their numbers.
        self.added = {number: wave for number, wave in enumerate(design.waves, 1) if wave.system}
        self.served = np.array([each.is_served for each in scenarios], dtype=bool)
        self.tied = np.array([each.tied for each in scenarios], dtype=bool)
        self.wave = np.array([each.wave for each in scenarios], dtype=np.int64)
        self.is_repeat = np.array([each.repeats is not None for each in scenarios], dtype=bool)
        numbers: dict[int | None, int] = {each.id: n for n, each in enumerate(scenarios)}
        origins = [numbers.get(each.repeats, n) for n, each in enumerate(scenarios)]
        self.origin = np.array(origins, dtype=np.int64)  # what it repeats, or else itself
        sizes: Counter[int] = Counter()
        for item in record.items:
            sizes[item.scenario] += len(item.originals)
        self.size = np.array([sizes[each.id] for each in scenarios], dtype=np.int64)  # in systems
        self._opened_with = len(design.systems) - len(self.added)
        self.partly_shown = (design.shown or len(design.systems)) < len(design.systems)
        fields = {self._field_after(0): 0}
        found = [fields.setdefault(self._field_of(each), len(fields)) for each in scenarios]
        self.fields = list(fields)
        self.field = np.array(found, dtype=np.int64)  # 0 for the one that the study opened with
        if design.shown:
            full = np.array([field.size for field in self.fields])
            self.field[self.size < full[self.field]] = SHORT

    def _field_after(self, wave: int) -> Field:
        since = [number for number in self.added if number <= wave]
        name = f"scenarios added after wave {since[-1]}" if since else ""
        return Field(name, self.shown or self._opened_with + len(since))

    def _field_of(self, scenario: ScenarioRecord) -> Field:
        if scenario.repeats is None:
            return self._field_after(scenario.wave)
        return Field(f"wave {scenario.wave}", 2)

    @property
    def is_partial(self) -> bool:
        """Whether some screens lack some systems."""
        return self.partly_shown or bool(self.added)

    def repeating(self, system: str) -> Bools:
        """The scenarios in which it was judged again, beside a new system."""
        waves = [number for number, wave in self.added.items() if wave.beside == system]
        return np.isin(self.wave, waves)

    def _added_in_words(self) -> str:
        return listed(wave.system for wave in self.added.values())

    def scores_in_words(self) -> str:
        """For the end of a table's definition."""
        words = ""
        if self.partly_shown:
            words += " Each system's figure is over the scenarios that it was dealt, at random."
        if self.added:
            words += (
                f" The figures of {self._added_in_words()} come from a later wave, and are not "
                "corrected for drift. An old system's figure leaves out its repeats in such a wave."
            )
        return words

    def ranks_in_words(self, *, ties: bool) -> str:
        words = " So do systems that tie." if ties else ""
        if self.partly_shown:
            words += (
                f" A rank is among the {self.shown} systems on one screen. Those were dealt so "
                "that every system meets every other about equally often."
            )
        if (self.field == SHORT).any():
            words += " Screens on which a control took a system's place are left out."
        if self.added:
            words += (
                " Ranks among different rivals cannot be averaged, so this leaves out every "
                f"screen of the waves since {next(iter(self.added.values())).system} was added."
            )
        return words
