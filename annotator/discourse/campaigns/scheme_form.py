"""The part of the New campaign form that says what is asked. Left alone, it asks for links."""

from typing import Any

from django import forms
from django.db.models import Exists, OuterRef

from annotator.accounts.models import Project
from annotator.corpus.models import Corpus
from annotator.discourse.campaigns.asking import role_names
from annotator.discourse.campaigns.passes import has_one_result, results_of
from annotator.discourse.models import Campaign, Handover, RelationSet
from annotator.discourse.tagging import tagger_choices
from annotator.errors import UserError
from annotator.rubrics.rubric import Criterion
from annotator.rubrics.scheme import KINDS, Focus, Scheme, architect_acts, builder_acts
from annotator.site.forms import offer
from annotator.site.rubric_form import RubricForm, editor_data
from annotator.world.roles import MDC_ROLES

_READY_MADE = {"builder": builder_acts(), "architect": architect_acts()}  # by the role they are for
_IMPORTED = "import"
_TAGGER = "tagger "


def _followable(project: Project) -> dict[Campaign, int]:
    """With the number of dialogues that a second pass could take."""
    begun = Exists(Handover.objects.filter(item__pool=OuterRef("pk")))
    campaigns = Campaign.objects.filter(begun, project=project).order_by("-pk")
    counts = {each: results_of(each).count() for each in campaigns if has_one_result(each)}
    return {campaign: count for campaign, count in counts.items() if count}


class SchemeForm(forms.Form):
    asks = forms.ChoiceField(
        label="Annotators make",
        choices={"links": "Links", "labels": "Labels on units and words", "both": "Both"},
        initial="links",
        required=False,
        widget=forms.RadioSelect,
    )
    ready_made = forms.ChoiceField(
        label="Ready-made question",
        choices={
            "builder": "Builder dialogue acts",
            "architect": "The study rubric’s dialogue acts",
            "": "None: only my own",
        },
        initial="builder",
        required=False,
    )
    speaker = forms.ChoiceField(label="Asked of", initial="builder", required=False)
    actions = forms.BooleanField(label="Label units of moves too", required=False)
    pointing = forms.BooleanField(label="Marked words can point at blocks", required=False)
    labels_from = forms.ChoiceField(label="Labels start from", required=False)
    follows = forms.ChoiceField(
        label="Start from the approved graphs of",
        required=False,
        help_text="It takes those that fit the choices above, and keeps that campaign’s questions. "
        "Dialogues that are not approved yet are left out, and do not join later.",
    )
    focus_types = forms.MultipleChoiceField(
        label="Limit it to these relation types",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    focus_criteria = forms.MultipleChoiceField(
        label="Limit it to these of its questions",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, project: Project, data: Any, corpus: Corpus | None, follows: str) -> None:
        super().__init__(data, initial={"follows": follows})
        names = role_names(corpus.roles if corpus else MDC_ROLES)
        speakers = [(role, f"T{name[1:]}") for role, name in names.items() if role != "other"]
        offer(self, "speaker", [("", "All speakers"), *speakers])
        taggers = [
            (_TAGGER + each.name, f"Suggestions by {each}") for each in tagger_choices(project)
        ]
        offer(self, "labels_from", [("", "Nothing"), (_IMPORTED, "The imported labels"), *taggers])
        self.earlier = _followable(project)
        if any(str(each.pk) == follows and not each.scheme.links for each in self.earlier):
            self.initial.update(asks="labels", ready_made="")
        passes = [
            (str(each.pk), f"{each} ({count:,} of {each.entries.count():,} approved)")
            for each, count in self.earlier.items()
        ]
        offer(self, "follows", [("", "No campaign: this is a first pass"), *passes])
        offer(self, "focus_types", [(each.name, each.label) for each in RelationSet.of(project)])
        questions = {c.name: c.label for each in self.earlier for c in each.scheme.criteria}
        offer(self, "focus_criteria", list(questions.items()))
        self.editor = editor_data((), KINDS)
        self.questions = {str(each.pk): list(each.scheme.by_name) for each in self.earlier}

    def _criteria(self) -> tuple[Criterion, ...]:
        ready = _READY_MADE.get(self.cleaned_data["ready_made"])
        own = RubricForm((), KINDS).criteria(self.data.get("rows", "[]"))
        if not (ready or own or self.questions.get(self.cleaned_data["follows"])):
            raise UserError("Choose a ready-made question for the labels, or write your own.")
        return (ready, *own) if ready else own

    def choices(self) -> dict[str, Any]:
        """Fields of a `CampaignPlan`. What the page has hidden counts for nothing."""
        values = self.cleaned_data
        asks = values["asks"] or "links"
        follows = int(values["follows"]) if values["follows"] else None
        criteria = () if asks == "links" else self._criteria()
        types = tuple(values["focus_types"]) if follows and asks != "labels" else ()
        earlier = tuple(values["focus_criteria"]) if follows else ()
        names = earlier + tuple(each.name for each in criteria)
        focus = Focus(types, names) if types or earlier else None
        chosen: dict[str, Any] = {"scheme": Scheme(links=asks != "labels", focus=focus)}
        if follows:
            chosen |= {"start": "campaign", "follows": follows}
        elif asks == "labels":
            chosen["start"] = "blank"
        if not criteria:
            return chosen
        spans = tuple(each.name for each in criteria if each.kind == "spans")
        source = values["labels_from"]
        chosen["tagger"] = source.removeprefix(_TAGGER) if source.startswith(_TAGGER) else ""
        chosen["scheme"] = Scheme(
            links=asks != "labels",
            criteria=criteria,
            speaker=values["speaker"] or None,
            actions=values["actions"],
            pointing=spans if values["pointing"] else (),
            focus=focus,
            imported_labels=source == _IMPORTED,
        )
        return chosen
