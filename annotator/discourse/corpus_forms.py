"""Narrowing a form to one corpus."""

from typing import Any

from django import forms

from annotator.accounts.models import Project
from annotator.corpus.choices import corpus_choices, find_corpus
from annotator.corpus.models import Corpus
from annotator.errors import UserError


def corpus_or_all(project: Project, name: str) -> Corpus | None:
    return find_corpus(project, name) if name else None


class CorpusFilter(forms.Form):
    """For a form that only narrows what a page shows. Its `corpus` is cleaned to a row."""

    corpus = forms.CharField(required=False, widget=forms.Select)

    def __init__(self, project: Project, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._project = project
        self.corpora = self.fields["corpus"].widget.choices = corpus_choices(project)

    def clean_corpus(self) -> Corpus | None:
        try:
            return corpus_or_all(self._project, self.cleaned_data["corpus"])
        except UserError as error:
            raise forms.ValidationError(str(error)) from None


class CorpusForm(forms.Form):
    """For a form whose choices and counts depend on the corpus, which links above it choose."""

    corpus = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, project: Project, data: Any, corpus: str, **options: Any) -> None:
        super().__init__(data, **options)
        self.chosen = corpus_or_all(project, corpus if data is None else data.get("corpus", ""))
        self.initial["corpus"] = self.chosen.name if self.chosen else ""
        self.corpora = corpus_choices(project)
        self.has_choice = len(self.corpora) > 2
