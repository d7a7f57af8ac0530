"""The forms of the Models page and of the pages behind it."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from secrets import token_hex
from typing import Any

from django import forms

from annotator.accounts.models import Project
from annotator.discourse.campaigns.setup import LARGEST_SEED
from annotator.discourse.gold import APPROVED, IMPORTED, GoldSet, gold_sets, reserved_games
from annotator.errors import UserError
from annotator.formats.splits import SPLITS
from evaluation.stats.parser_scores import CUTOFF
from parser_worker.comparing import MOST_CUTOFF, MOST_PARSERS, ComparisonPlan, comparable_parsers
from parser_worker.mistakes import SearchPlan
from parser_worker.parsers.disputes import EPOCHS, FOLDS
from parser_worker.predictions import LONGEST_NAME
from parser_worker.registry import DEFAULT_PARSER, Model
from parser_worker.retraining import MOST_HELD_OUT, TrainingPlan, read_settings
from parser_worker.versions import Version

_PLAIN_VALUE = re.compile(r"[\w+-][\w.,+-]*(/\w[\w.-]*)?")  # a number, a word, or a Hugging Face name


def _checkboxes(label: str, choices: Mapping[str, str], initial: Collection[str], **more: Any) -> forms.Field:
    errors = {"required": "Choose at least one."}
    widget = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(
        label=label, choices=choices, initial=list(initial), widget=widget, error_messages=errors, **more
    )


def _set_choices(sets: Mapping[str, GoldSet], without: Collection[int] = ()) -> dict[str, str]:
    sizes = {key: len(each.games.difference(without)) for key, each in sets.items()}
    return {key: f"{sets[key].label} ({size:,})" for key, size in sizes.items() if size}


class _JobForm(forms.Form):
    key = forms.CharField(max_length=64, widget=forms.HiddenInput, initial=lambda: token_hex(16))


class TrainingForm(_JobForm):
    hold_out = forms.IntegerField(
        label="Hold out (%)",
        min_value=0,
        max_value=MOST_HELD_OUT,
        initial=20,
        help_text="To score the old and the new weights on. Dialogues that neither saw come first.",
    )
    seed = forms.IntegerField(min_value=0, max_value=LARGEST_SEED, initial=0)
    settings = forms.CharField(
        required=False, max_length=500, help_text="Optional. KEY=VALUE pairs with spaces between, such as epochs=5."
    )

    def __init__(self, project: Project, model: Model, data: Any = None) -> None:
        super().__init__(data)
        self.model = model
        if model.kind != "parser":
            del self.fields["hold_out"]
        if model.kind != "generator":
            choices = _set_choices(gold_sets(project), without=reserved_games(project))
            about = "Training starts from nothing, so keep the imported graphs unless yours are many or differ in kind."
            about += " The counts leave out the test split."
            self.fields["graphs"] = _checkboxes("Learn from", choices, [APPROVED, IMPORTED], help_text=about)
        self.order_fields(["graphs"])

    def plan(self) -> TrainingPlan:
        settings = read_settings(self.cleaned_data["settings"].split())
        for key, value in settings.items():  # a manager need not be someone who may read the server's files
            if key == "vectors" or not _PLAIN_VALUE.fullmatch(value[:200]) or Path(value[:50]).exists():
                raise UserError(f"Give {key} a number or a name. Only the `train` command takes a file or a folder.")
        values: dict[str, Any] = self.cleaned_data | {"settings": settings}
        return TrainingPlan(self.model.name, **values)


class ComparisonForm(_JobForm):
    split = forms.ChoiceField(choices={"all": "Any", **{split: split for split in SPLITS}, "none": "no split"})
    cutoff = forms.IntegerField(label="Llamipa’s distance cut-off", min_value=1, max_value=MOST_CUTOFF, initial=CUTOFF)

    def __init__(self, project: Project, data: Any = None, chosen: Collection[str] = ()) -> None:
        super().__init__(data)
        parsers = {
            name: f"{name} ({each.provenance if isinstance(each, Version) else 'uploaded'})"
            for name, each in comparable_parsers(project).items()
        }
        sets = gold_sets(project)
        first = next((key for key, each in sets.items() if each.named_held_out), APPROVED)
        self.fields["parsers"] = _checkboxes("Parsers", parsers, [DEFAULT_PARSER, *chosen])
        self.fields["graphs"] = _checkboxes("Gold graphs", _set_choices(sets), [first])

    def plan(self) -> ComparisonPlan:
        if len(self.cleaned_data["parsers"]) > MOST_PARSERS:
            raise UserError(f"Choose at most {MOST_PARSERS} parsers.")
        return ComparisonPlan(**self.cleaned_data)


class PredictionsForm(forms.Form):
    name = forms.CharField(label="The parser’s name", max_length=LONGEST_NAME)

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        about = "Its scores and suggestions on those dialogues are then flagged."
        if choices := _set_choices(gold_sets(project)):
            self.fields["trained_on"] = _checkboxes("It was trained on", choices, [], required=False, help_text=about)


class MistakesForm(_JobForm):
    folds = forms.IntegerField(min_value=2, max_value=10, initial=FOLDS)
    epochs = forms.IntegerField(min_value=1, max_value=100, initial=EPOCHS)

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        self.fields["graphs"] = _checkboxes("Graphs to check", _set_choices(gold_sets(project)), [APPROVED, IMPORTED])

    def plan(self) -> SearchPlan:
        return SearchPlan(**self.cleaned_data)
