"""What the forms behind the Models page share."""

from collections.abc import Collection, Mapping
from secrets import token_hex
from typing import Any

from django import forms

from annotator.discourse.corpus_forms import CorpusForm
from annotator.discourse.gold import GoldSet


def checkboxes(
    label: str, choices: Mapping[str, str], initial: Collection[str], **more: Any
) -> forms.Field:
    more["error_messages"] = {"required": "Choose at least one."}
    more["widget"] = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(label=label, choices=choices, initial=list(initial), **more)


def set_choices(sets: Mapping[str, GoldSet], without: Collection[int] = ()) -> dict[str, str]:
    sizes = {key: len(each.games.difference(without)) for key, each in sets.items()}
    return {key: f"{sets[key].label} ({size:,})" for key, size in sizes.items() if size}


class JobForm(CorpusForm):
    key = forms.CharField(max_length=64, widget=forms.HiddenInput, initial=lambda: token_hex(16))
