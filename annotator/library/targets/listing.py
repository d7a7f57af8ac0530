"""Finding a project's targets."""

from django import forms
from django.db.models import QuerySet

from annotator.accounts.models import Project
from annotator.corpus.choices import corpora_of, find_corpus
from annotator.corpus.models import Target
from annotator.limits import MAX_LABEL


class TargetSearch(forms.Form):
    q = forms.CharField(label="Name", required=False, max_length=MAX_LABEL)
    corpus = forms.CharField(required=False, widget=forms.Select)

    def offer_corpora(self, project: Project) -> None:
        names = [each.name for each in corpora_of(project) if each.arena]
        self.fields["corpus"].widget.choices = [("", "Any"), *((name, name) for name in names)]


def shown_targets(project: Project) -> QuerySet[Target]:
    """Without those of which only the name is known."""
    known = project.targets.filter(blocks__isnull=False, corpus__arena_data__isnull=False)
    return known.select_related("corpus")


def search_targets(project: Project, *, q: str = "", corpus: str = "") -> QuerySet[Target]:
    """Those that were built here come first."""
    targets = shown_targets(project).filter(own_name__icontains=q)
    if corpus:
        targets = targets.filter(corpus=find_corpus(project, corpus))
    return targets.order_by("-built_here", "corpus__name", "own_name", "name")
