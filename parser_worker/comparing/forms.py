"""The forms that start a comparison, and upload predictions."""

from collections.abc import Collection
from typing import Any

from django import forms

from annotator.accounts.models import Project
from annotator.corpus.fitting import Fit
from annotator.discourse.familiarity import caution
from annotator.discourse.gold import APPROVED, gold_sets
from annotator.discourse.models import StoredGraph, UploadedParser
from annotator.errors import UserError
from annotator.formats.splits import SPLITS
from evaluation.stats.parser_scores import CUTOFF, CUTOFFS
from parser_worker.collection.forms import JobForm, checkboxes, set_choices
from parser_worker.collection.versions import Version
from parser_worker.comparing.comparisons import (
    MOST_CUTOFF,
    MOST_PARSERS,
    ComparisonPlan,
    comparable_parsers,
)
from parser_worker.comparing.predictions import LONGEST_NAME
from parser_worker.registry import DEFAULT_PARSER


def _problem(parser: Version | UploadedParser) -> str:
    return parser.model.unavailable if isinstance(parser, Version) else ""


class ComparisonForm(JobForm):
    usual_cutoffs = CUTOFFS
    split = forms.ChoiceField(
        choices={"all": "Any", **{split: split for split in SPLITS}, "none": "no split"}
    )
    cutoff = forms.IntegerField(
        label="Llamipa’s cut-off ({} or {})".format(*CUTOFFS),
        min_value=1,
        max_value=MOST_CUTOFF,
        initial=CUTOFF,
        widget=forms.NumberInput({"list": "cutoffs"}),
    )

    def __init__(
        self, project: Project, data: Any = None, chosen: Collection[str] = (), corpus: str = ""
    ) -> None:
        super().__init__(project, data, corpus)
        known = comparable_parsers(project)
        problems = {name: problem for name, each in known.items() if (problem := _problem(each))}
        parsers = {
            name: f"{name} ({each.provenance if isinstance(each, Version) else 'uploaded'})"
            for name, each in known.items()
            if name not in problems
        }
        about = " ".join(f"{name} cannot run here. {problem}" for name, problem in problems.items())
        sets = gold_sets(project, self.chosen)
        first = next((key for key, each in sets.items() if each.named_held_out), APPROVED)
        ticked = [DEFAULT_PARSER, *chosen]
        self.fields["parsers"] = checkboxes("Parsers", parsers, ticked, help_text=about)
        self.fields["graphs"] = checkboxes("Gold graphs", set_choices(sets), [first])
        linked = StoredGraph.objects.filter(link_count__gt=0).exclude(source="model")
        games = project.games.real().of_corpus(self.chosen).filter(pk__in=linked.values("game"))
        corpora = Fit(games).corpora
        own = (known[name] for name in parsers)
        said = (caution(each, corpora) for each in own if isinstance(each, Version))
        self.cautions = list(filter(None, said))

    def plan(self) -> ComparisonPlan:
        if len(self.cleaned_data["parsers"]) > MOST_PARSERS:
            raise UserError(f"Choose at most {MOST_PARSERS} parsers.")
        return ComparisonPlan(**self.cleaned_data)


class PredictionsForm(forms.Form):
    name = forms.CharField(label="The parser’s name", max_length=LONGEST_NAME)

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        about = "Its scores and suggestions on those dialogues are then flagged."
        if choices := set_choices(gold_sets(project)):
            field = checkboxes("It was trained on", choices, [], required=False, help_text=about)
            self.fields["trained_on"] = field
