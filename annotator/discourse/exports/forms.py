from typing import Any

from django import forms
from django.http import QueryDict

from annotator.accounts.models import Membership
from annotator.discourse.corpus_forms import CorpusFilter
from annotator.discourse.exports.choices import GraphChoice
from annotator.discourse.models import Campaign
from annotator.discourse.permissions import visible_graphs
from annotator.formats.registry import WRITERS
from annotator.formats.splits import SPLITS
from annotator.site.forms import cleaned, offer

SOURCES = {"import": "imports", "model": "parsers", "person": "annotators", "review": "reviewers"}
SPLIT_CHOICES = {split: split for split in SPLITS} | {"none": "no split", "demo": "demo"}


class FormatForm(forms.Form):
    to = forms.ChoiceField(required=False, choices=[(name, name) for name in WRITERS])


class ExcerptForm(FormatForm):
    first = forms.IntegerField(label="From unit", required=False, min_value=0)
    last = forms.IntegerField(label="to unit", required=False, min_value=0)


class SetForm(CorpusFilter, FormatForm):
    source = forms.ChoiceField(label="Made by", required=False, choices={"": "Anyone"} | SOURCES)
    label = forms.ChoiceField(label="File or parser", required=False)
    split = forms.ChoiceField(required=False, choices={"": "Any"} | SPLIT_CHOICES)
    campaign = forms.ModelChoiceField(
        Campaign.objects.none(), required=False, empty_label="Any, or none", to_field_name="id"
    )

    def __init__(self, data: QueryDict, member: Membership, **kwargs: Any) -> None:
        super().__init__(member.project, data, **kwargs)
        self.member = member
        graphs = visible_graphs(member)
        campaigns = Campaign.objects.filter(project=member.project).order_by("pk")
        if not member.reviews:
            campaigns = campaigns.filter(pk__in=graphs.values("assignment__item__pool"))
        campaign = self.fields["campaign"]
        assert isinstance(campaign, forms.ModelChoiceField)
        campaign.queryset = campaigns
        labels = graphs.filter(owner=None).order_by("label").values_list("label", flat=True)
        offer(self, "label", [("", "Any"), *((name, name) for name in labels.distinct())])

    def filters(self) -> dict[str, Any]:
        names = ("corpus", "source", "label", "split", "campaign")
        return {name: self.cleaned_data[name] for name in names}

    def choice(self) -> GraphChoice:
        chosen = cleaned(self)
        return GraphChoice.by(
            self.member,
            chosen["campaign"],
            chosen["corpus"],
            source=chosen["source"],
            splits=(chosen["split"],),
            labels=(chosen["label"],) if chosen["label"] else (),
        )
