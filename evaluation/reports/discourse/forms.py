"""The choices that pages and API routes read from a query string."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, QuerySet

from annotator.accounts.models import Membership, User
from annotator.discourse.corpus_forms import CorpusFilter
from annotator.discourse.exports.choices import GraphChoice
from annotator.discourse.exports.forms import SPLIT_CHOICES
from annotator.discourse.models import Campaign, StoredGraph
from annotator.discourse.permissions import visible_graphs
from annotator.discourse.standing import standing
from annotator.sdrt.layout import KINDS
from annotator.site.forms import cleaned, offer
from evaluation.reports.discourse.labels import Labels
from evaluation.reports.discourse.links import LinkQuery, is_held
from evaluation.stats.campaign_record import STARTS, Scope, training_words

_ANY = ("", "Any")
_SOURCES = {
    "import": "Imported",
    "model": "Parsed",
    "person": "By annotators",
    "review": "By reviewers",
}
_GRAPHS = [("", "Imported, or a campaign’s result"), *_SOURCES.items()]
_ENDS = [("", "either end"), ("source", "the source"), ("target", "the target")]
_KINDS = [_ANY, *((kind, kind.replace("-", " → ")) for kind in KINDS)]
_DIRECTIONS = [_ANY, ("forward", "forwards"), ("backward", "backwards")]


def _training(model: str) -> list[tuple[str, str]]:
    return [_ANY, *((str(key).lower(), label) for key, label in training_words(model).items())]


class ScopeForm(forms.Form):
    start = forms.ChoiceField(required=False, choices=[_ANY, *STARTS.items()])
    trained_on = forms.NullBooleanField(
        label="Dialogues", widget=forms.Select(choices=_training("the parser"))
    )

    def name_model(self, model: str) -> None:
        self.fields["trained_on"].widget.choices = _training(model)

    def scope(self) -> Scope:
        chosen = cleaned(self)
        return Scope(chosen["start"], chosen["trained_on"])


class CasesForm(ScopeForm):
    pair = forms.CharField(required=False)
    first = forms.CharField(required=False, strip=False)
    second = forms.CharField(required=False, strip=False)

    def cell(self) -> dict[str, str]:
        chosen = cleaned(self)
        return {name: chosen[name] for name in ("pair", "first", "second")}


class GraphSetForm(CorpusFilter):
    """No choice means the imported graphs, and a campaign alone means its finished graphs."""

    source = forms.ChoiceField(label="Graphs", required=False, choices=_GRAPHS)
    campaign = forms.ModelChoiceField(
        Campaign.objects.none(), required=False, empty_label="None", to_field_name="id"
    )
    owner = forms.ChoiceField(label="Person", required=False)
    split = forms.MultipleChoiceField(
        label="Splits",
        required=False,
        choices=SPLIT_CHOICES,
        widget=forms.CheckboxSelectMultiple,
    )
    label = forms.MultipleChoiceField(
        label="Files and models", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, member: Membership, data: Any) -> None:
        super().__init__(member.project, data)
        self.member = member
        self.visible = standing(visible_graphs(member), by_file=True)
        named = self.visible.exclude(label="").order_by("label")
        labels = named.values_list("label", flat=True).distinct()
        # Someone whose every graph was set aside can still be asked for, and has none.
        owned = visible_graphs(member).filter(owner=OuterRef("pk"))
        owners = User.objects.filter(Exists(owned)).values_list("username", flat=True)
        offer(self, "label", [(label, label.rsplit("/", 1)[-1]) for label in labels])
        offer(self, "owner", [("", "Anyone"), *((name, name) for name in sorted(owners))])
        campaigns = self.fields["campaign"]
        assert isinstance(campaigns, forms.ModelChoiceField)
        campaigns.queryset = Campaign.objects.filter(project=member.project).order_by("-pk")

    def clean_split(self) -> list[str]:
        splits: list[str] = self.cleaned_data["split"]
        if "demo" in splits and len(set(splits)) > 1:
            raise forms.ValidationError("The demo is never counted together with real games.")
        return splits

    def choice(self) -> GraphChoice:
        chosen = cleaned(self)
        narrowed = chosen["campaign"] or chosen["owner"] or chosen["label"]
        return GraphChoice.by(
            self.member,
            chosen["campaign"],
            chosen["corpus"],
            source=chosen["source"] or ("" if narrowed else "import"),
            splits=tuple(chosen["split"]),
            labels=tuple(chosen["label"]),
            owner=chosen["owner"],
        )

    def graphs(self) -> QuerySet[StoredGraph]:
        return self.choice().graphs(self.member.project)


class LinkForm(GraphSetForm):
    text = forms.CharField(
        required=False, max_length=200, widget=forms.SearchInput({"placeholder": "Words or moves"})
    )
    end = forms.ChoiceField(label="in", required=False, choices=_ENDS)
    type = forms.ChoiceField(required=False)
    kinds = forms.ChoiceField(required=False, choices=_KINDS)
    nearest = forms.IntegerField(label="Distance, from", required=False, min_value=0)
    furthest = forms.IntegerField(label="to", required=False, min_value=0)
    direction = forms.ChoiceField(required=False, choices=_DIRECTIONS)

    def __init__(self, member: Membership, data: Any) -> None:
        super().__init__(member, data)
        self.labels = Labels(member.project)
        asked = data.get("type", "")
        is_former = asked and asked not in self.labels and is_held(asked, self.visible)
        self._former = {asked} if is_former else set()
        self.offer_types(())

    def offer_types(self, held: Iterable[str]) -> None:
        """A link keeps its type when the project renames or removes that."""
        former = sorted({*held, *self._former} - self.labels.keys())
        outside = [(name, f"{name} (not in the set)") for name in former]
        offer(self, "type", [_ANY, *self.labels.items(), *outside])

    def query(self) -> LinkQuery:
        chosen = cleaned(self)
        return LinkQuery(**{name: chosen[name] for name in LinkQuery.__struct_fields__})
