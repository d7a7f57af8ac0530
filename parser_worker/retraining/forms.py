"""The form that starts a training."""

import re
from pathlib import Path
from typing import Any

from django import forms

from annotator.accounts.models import Project
from annotator.discourse.campaigns.plans import LARGEST_SEED
from annotator.discourse.gold import APPROVED, IMPORTED, gold_sets, reserved_games
from annotator.errors import UserError
from parser_worker.collection.forms import JobForm, checkboxes, set_choices
from parser_worker.collection.material import part_learned, usual_corpus
from parser_worker.ml.entry import Model
from parser_worker.ml.training.options import list_settings, read_options
from parser_worker.retraining.runs import MOST_HELD_OUT, TrainingPlan, read_settings

_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)  # a word, or a Hugging Face name


class TrainingForm(JobForm):
    hold_out = forms.IntegerField(
        label="Hold out (%)",
        min_value=0,
        max_value=MOST_HELD_OUT,
        initial=20,
        help_text="To score the old and the new weights on. Dialogues that neither saw come first.",
    )
    seed = forms.IntegerField(min_value=0, max_value=LARGEST_SEED, initial=0)
    settings = forms.CharField(
        required=False,
        max_length=200,
        help_text="Optional. KEY=VALUE pairs with spaces between, such as epochs=5.",
    )

    def __init__(self, project: Project, model: Model, data: Any = None, corpus: str = "") -> None:
        usual = usual_corpus(project) if model.plays else None
        super().__init__(project, data, corpus or (usual.name if usual else ""))
        if usual:
            del self.corpora[0]
        self.model = model
        # A manager need not be someone who may read the server's files.
        self.offered = [each for each in list_settings(model.settings) if not each.names_a_file]
        if model.kind != "parser":
            del self.fields["hold_out"]
        if not model.plays:
            sets = gold_sets(project, self.chosen, part_learned(model))
            choices = set_choices(sets, without=reserved_games(project))
            about = (
                "Training starts from nothing, so keep the imported graphs unless yours are many "
                "or differ in kind. The counts leave out the test split."
            )
            chosen = [APPROVED, IMPORTED]
            self.fields["graphs"] = checkboxes("Learn from", choices, chosen, help_text=about)
        self.order_fields(["graphs"])

    def clean_settings(self) -> dict[str, str]:
        try:
            settings = read_settings(self.cleaned_data["settings"].split())
            options = read_options(settings, self.model.settings)
        except UserError as error:
            raise forms.ValidationError(str(error)) from None
        for key, value in settings.items():
            is_text = isinstance(getattr(options, key), str)
            is_path = is_text and (not _NAME.fullmatch(value) or Path(value).exists())
            if is_path or key not in (each.name for each in self.offered):
                message = f"Only the “train” command takes a file or a folder as {key}."
                raise forms.ValidationError(message)
        return settings

    def plan(self) -> TrainingPlan:
        return TrainingPlan(self.model.name, **self.cleaned_data)
