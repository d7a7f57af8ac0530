"""People's answers and one model's to the same questions, and how far they agree."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evaluation.stats.resampling import Bools, Floats, Ints


@dataclass(frozen=True)
class Panel:
    """Items, people and labels are numbered from 0. A missing answer of a person has no row."""

    # These have a row for each answer of a person.
    item: Ints
    person: Ints
    label: Ints
    model: Ints  # its label for each item, or -1
    points: Floats | None = None  # if they are numbers, each label's. NaN lies outside the scale.

    def where(self, kept: Bools) -> "Panel":
        return replace(self, item=self.item[kept], person=self.person[kept], label=self.label[kept])

    def with_model(self) -> "Panel":
        return self.where(self.model[self.item] >= 0)

    @cached_property
    def answers(self) -> Ints:
        """How many people answered each item."""
        return np.bincount(self.item, minlength=len(self.model))

    def others_who_gave(self) -> tuple[Ints, Ints]:
        """For each answer, how many other people gave its label, and how many gave the model's."""
        keys = self.item * (self.label.max(initial=0) + 1) + self.label
        _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        as_model = self.label == self.model[self.item]
        of_items = np.bincount(self.item[as_model], minlength=len(self.model))
        return sizes[group] - 1, of_items[self.item] - as_model

    def agreement(self) -> tuple[Floats, Floats]:
        """For each item, the share of people who side with the model, and of pairs who agree.

        Each is NaN if the model gave no answer, or too few people did.
        """
        both = self.with_model()
        count = len(self.model)
        as_model = np.bincount(both.item, both.label == both.model[both.item], count)
        alike = np.bincount(both.item, both.others_who_gave()[0], count)
        with np.errstate(invalid="ignore"):
            return as_model / both.answers, alike / (both.answers * (both.answers - 1))
