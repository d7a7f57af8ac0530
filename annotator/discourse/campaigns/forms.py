from collections.abc import Sequence
from secrets import token_hex
from typing import Any

import msgspec
from django import forms
from django.db.models import Count

from annotator.accounts.models import Project
from annotator.corpus.fitting import Fit
from annotator.discourse.campaigns.cautions import segmenter_cautions
from annotator.discourse.campaigns.plans import (
    LARGEST_SEED,
    MOST_OVERLAP,
    MOST_ROUNDS,
    CampaignPlan,
)
from annotator.discourse.campaigns.scheme_form import SchemeForm
from annotator.discourse.campaigns.selectors import annotating_members
from annotator.discourse.corpus_forms import CorpusForm
from annotator.discourse.familiarity import parser_cautions
from annotator.discourse.models import Campaign
from annotator.discourse.parser_choices import parser_choices
from annotator.discourse.training.forms import TrainingForm
from annotator.errors import UserError
from annotator.formats.splits import SPLITS
from annotator.refusals import refusal
from annotator.searching import HOW_TO_SEARCH
from annotator.site.forms import offer

_SPLITS = {
    "all": "All imported games",
    **{split: split for split in SPLITS},
    "none": "no split",
    "demo": "demo",
}


def _count(label: str, placeholder: str) -> forms.IntegerField:
    widget = forms.NumberInput({"placeholder": placeholder})
    return forms.IntegerField(
        label=label, required=False, min_value=1, max_value=10**6, widget=widget
    )


class CampaignForm(CorpusForm):
    key = forms.CharField(max_length=64, widget=forms.HiddenInput, initial=lambda: token_hex(16))
    name = forms.CharField(max_length=200)
    split = forms.ChoiceField()
    search = forms.CharField(
        label="Name or chat contains",
        required=False,
        max_length=200,
        widget=forms.TextInput({"title": HOW_TO_SEARCH}),
    )
    shortest = _count("Messages, from", "any")
    longest = _count("to", "any")
    number = _count("How many", "all")
    seed = forms.IntegerField(min_value=0, max_value=LARGEST_SEED, initial=1)
    dialogues = forms.CharField(
        label="Or name the dialogues",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Game names or dialogue ids, one a line. "
        "They take the place of the split and the filters.",
    )
    annotators = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one annotator."},
    )
    overlap = forms.IntegerField(
        label="Annotators a dialogue",
        min_value=1,
        max_value=MOST_OVERLAP,
        help_text="Agreement needs two or more.",
    )
    rounds = forms.IntegerField(
        label="Review rounds",
        min_value=0,
        max_value=MOST_ROUNDS,
        initial=1,
        help_text="The first merges the annotators' graphs. "
        "Each later one checks the round before.",
    )
    start = forms.ChoiceField(
        label="Starting point",
        choices=[each for each in Campaign.Start.choices if each[0] != Campaign.Start.CAMPAIGN],
        initial=Campaign.Start.PARSER,
        widget=forms.RadioSelect,
    )
    parser = forms.ChoiceField(required=False)
    blank_percent = forms.FloatField(
        label="Start blank all the same (%)",
        min_value=0,
        max_value=100,
        initial=0,
        required=False,  # it is hidden when everyone starts blank
        help_text="People who start from the same links or labels agree more. "
        "A seeded share of blank starts shows by how much.",
    )

    def __init__(
        self,
        project: Project,
        data: Any = None,
        to_correct: Sequence[str] = (),
        corpus: str = "",
        follows: str = "",
    ) -> None:
        """The form proposes to start from the imported graphs of the dialogues `to_correct`."""
        people = annotating_members(project)
        initial: dict[str, Any] = {"overlap": min(2, max(1, len(people) - 1))}
        if to_correct:
            initial |= {"dialogues": "\n".join(to_correct), "start": Campaign.Start.IMPORT}
        super().__init__(project, data, corpus, initial=initial)
        self.asking = SchemeForm(project, data, self.chosen, follows)
        self.training = TrainingForm(data)
        games = project.games.of_corpus(self.chosen)
        sizes = {split: games.of_split(split).count() for split in _SPLITS}
        splits = [(split, f"{_SPLITS[split]} ({size:,})") for split, size in sizes.items() if size]
        offer(self, "split", splits)
        offer(self, "annotators", [(name, name) for name in people])
        offer(self, "parser", [(choice.name, str(choice)) for choice in parser_choices(project)])
        counts = dict(project.games.real().values_list("corpus__name").annotate(Count("pk")))
        counts[""] = sum(counts.values())
        self.corpora = [
            (name, f"{label} ({counts.get(name, 0):,})") for name, label in self.corpora
        ]
        self.parser_cautions = parser_cautions(project.pk, Fit(games).corpora)
        self.segmenter_cautions = segmenter_cautions(project.pk, games)

    def is_valid(self) -> bool:
        return all([super().is_valid(), self.asking.is_valid(), self.training.is_valid()])

    def is_narrowed(self) -> bool:
        """Whether the folded choices of dialogues hold anything that must be seen."""
        filters = ("search", "shortest", "longest", "dialogues")
        return any(self[name].value() for name in filters) or bool(self["seed"].errors)

    def problems(self) -> str:
        """All that is wrong, for a page that is not drawn again."""
        fields = [*self, *self.asking, *self.training]
        said = [f"{field.label}: {error}" for field in fields for error in field.errors]
        return " ".join(said)

    def plan(self) -> CampaignPlan:
        values = self.cleaned_data | msgspec.to_builtins(self.asking.choices())
        values |= self.training.plan_fields()
        values["blank_share"] = (values.pop("blank_percent") or 0) / 100
        lines = values["dialogues"].splitlines()
        values["dialogues"] = [line.strip() for line in lines if line.strip()]
        try:
            return msgspec.convert(values, CampaignPlan)
        except msgspec.ValidationError as error:
            raise UserError(f"The campaign cannot be made. {refusal(error, values)}") from None
