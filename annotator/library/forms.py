from typing import Any

from django import forms

from annotator.accounts.models import Project
from annotator.corpus.choices import corpora_of, find_corpus
from annotator.corpus.models import Corpus
from annotator.errors import UserError
from annotator.formats.splits import SPLITS
from annotator.searching import HOW_TO_SEARCH, LONGEST_QUERY

_SPLITS = [("", "Any"), *((name, name) for name in SPLITS), ("none", "no split"), ("demo", "demo")]
_GRAPHS = [("", "Any"), ("true", "has a graph"), ("false", "has none")]
_ORDERS = [("", "by name"), ("longest", "longest first"), ("shortest", "shortest first")]


class PartForm(forms.Form):
    """Some of a project's games. `corpora` are those that the part may hold."""

    corpus = forms.CharField(required=False, widget=forms.Select)
    split = forms.ChoiceField(required=False, choices=_SPLITS)

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self._project = project
        self.corpora = corpora_of(project)
        names = [(each.name, each.name) for each in self.corpora]
        self.fields["corpus"].widget.choices = [("", "Any"), *names]

    def clean_corpus(self) -> Corpus | None:
        if not (name := self.cleaned_data["corpus"]):
            return None
        try:
            self.corpora = [find_corpus(self._project, name)]
        except UserError as error:
            raise forms.ValidationError(str(error)) from None
        return self.corpora[0]


class SearchForm(PartForm):
    field_order = ["q"]

    q = forms.CharField(
        label="Search",
        required=False,
        max_length=LONGEST_QUERY,
        widget=forms.SearchInput(
            {"placeholder": "Words, a “phrase” or a name", "title": HOW_TO_SEARCH}
        ),
    )
    target = forms.CharField(required=False, widget=forms.TextInput({"size": 8, "list": "targets"}))
    shortest = forms.IntegerField(
        label="Messages, from", required=False, min_value=0, max_value=10**6
    )
    longest = forms.IntegerField(label="to", required=False, min_value=0, max_value=10**6)
    graph = forms.NullBooleanField(required=False, widget=forms.Select(choices=_GRAPHS))
    order = forms.ChoiceField(required=False, choices=_ORDERS)
