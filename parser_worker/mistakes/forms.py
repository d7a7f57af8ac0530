"""The form that starts a search."""

from typing import Any

from django import forms

from annotator.accounts.models import Project
from annotator.discourse.gold import APPROVED, IMPORTED, gold_sets
from parser_worker.collection.forms import JobForm, checkboxes, set_choices
from parser_worker.mistakes.search import SearchPlan
from parser_worker.ml.parsing.disputes import EPOCHS, FOLDS


class MistakesForm(JobForm):
    folds = forms.IntegerField(min_value=2, max_value=10, initial=FOLDS)
    epochs = forms.IntegerField(min_value=1, max_value=100, initial=EPOCHS)

    def __init__(self, project: Project, data: Any = None, corpus: str = "") -> None:
        super().__init__(project, data, corpus)
        choices = set_choices(gold_sets(project, self.chosen))
        self.fields["graphs"] = checkboxes("Graphs to check", choices, [APPROVED, IMPORTED])

    def plan(self) -> SearchPlan:
        return SearchPlan(**self.cleaned_data)
