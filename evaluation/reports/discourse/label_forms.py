"""What the pages and API routes on labels read from a query string."""

from collections.abc import Iterable, Mapping
from typing import Any, get_args

from django import forms

from annotator.accounts.models import Membership
from annotator.sdrt.graph import Origin
from annotator.site.forms import cleaned
from evaluation.reports.discourse.forms import CasesForm, GraphSetForm
from evaluation.reports.discourse.found_labels import LabelQuery
from evaluation.reports.discourse.label_search import MOST_CHOICES, LabelHits

_ANY = ("", "Any")
_ORIGINS = [_ANY, *((each, each) for each in get_args(Origin) if each != "disputed")]
_WITHIN = [("", "the unit"), ("span", "the marked words"), ("label", "the label")]
_KINDS = [
    _ANY,
    ("unit", "units’ labels"),
    ("span", "spans"),
    ("pointing", "spans that point at blocks"),
    ("not-pointing", "spans that do not"),
]
_LONGEST_CHOICE = 100  # an option's label; only free text is longer


class LabelCasesForm(CasesForm):
    criterion = forms.CharField(required=False, strip=False, help_text="By default, the first.")

    def cell(self) -> dict[str, str]:
        return super().cell() | {"criterion": cleaned(self)["criterion"]}


def _menu(label: str) -> forms.CharField:
    """Its choices are known only once the graphs have been searched, so it takes any text."""
    return forms.CharField(label=label, required=False, strip=False, widget=forms.Select)


class LabelForm(GraphSetForm):
    text = forms.CharField(
        required=False, max_length=200, widget=forms.SearchInput({"placeholder": "Words"})
    )
    within = forms.ChoiceField(label="in", required=False, choices=_WITHIN)
    criterion = _menu("Criterion")
    value = _menu("Label")
    kind = forms.ChoiceField(required=False, choices=_KINDS)
    origin = forms.ChoiceField(required=False, choices=_ORIGINS)
    speaker = _menu("Speaker")

    def __init__(self, member: Membership, data: Any) -> None:
        super().__init__(member, data)
        self.offer_found(LabelHits([], 0, {}, set()), {})

    def _offer(self, name: str, choices: list[Any], values: Iterable[str]) -> None:
        asked = self.data.get(name, "")
        missing = [(asked, asked)] if asked and asked not in values else []
        self.fields[name].widget.choices = [_ANY, *choices, *missing]

    def offer_found(self, hits: LabelHits, titles: Mapping[str, str]) -> None:
        criteria = {name: titles.get(name, name) for name in sorted(hits.values)}
        self._offer("criterion", list(criteria.items()), criteria)
        speakers = sorted(hits.speakers)
        self._offer("speaker", [(each, each) for each in speakers], speakers)
        values = {
            name: sorted(held)
            for name, held in sorted(hits.values.items())
            if len(held) <= MOST_CHOICES and max(map(len, held)) <= _LONGEST_CHOICE
        }
        groups = [(criteria[name], [(each, each) for each in own]) for name, own in values.items()]
        self._offer("value", groups, [each for own in values.values() for each in own])

    def query(self) -> LabelQuery:
        chosen = cleaned(self)
        return LabelQuery(**{name: chosen[name] for name in LabelQuery.__struct_fields__})
