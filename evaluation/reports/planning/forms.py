from django import forms
from django.db.models import Exists, OuterRef, QuerySet
from django.http import QueryDict

from annotator.site.forms import cleaned, offer
from evaluation.reports.planning.plans import Wish
from evaluation.stats.planning import plannable
from evaluation.studies.models import Judgment, Study


class WishForm(forms.Form):
    criterion = forms.ChoiceField(required=False)
    pilot = forms.TypedChoiceField(
        coerce=int,
        empty_value=None,
        required=False,
        help_text="An earlier study that asked the same, or this one.",
    )
    difference = forms.FloatField(label="Difference to find", min_value=0.001, required=False)
    rate = forms.FloatField(
        label="Pay for an hour",
        min_value=0,
        max_value=10**7,
        required=False,
        help_text="In any currency.",
    )
    fee = forms.FloatField(
        label="Fee on top (%)",
        min_value=0,
        max_value=1000,
        required=False,
        help_text="What the crowd's site and taxes add.",
    )

    def __init__(self, study: Study, query: QueryDict) -> None:
        super().__init__(query)
        offer(self, "criterion", [(each.name, each.label) for each in plannable(study.design)])
        pilots = [(str(pk), name) for pk, name in _pilots(study).values_list("pk", "name")]
        offer(self, "pilot", [("", "none: assume the variation"), *pilots])

    def wish(self) -> Wish:
        data = cleaned(self)
        fee = data.pop("fee") or 0
        return Wish(**data, fee=fee)


def _pilots(study: Study) -> QuerySet[Study]:
    """The demo's judgments are simulated, so they say nothing of a real study."""
    judged = Exists(Judgment.objects.filter(sheet__participant__study=OuterRef("pk")))
    others = Study.objects.filter(judged, project=study.project_id, demo=study.demo_id)
    return others.order_by("-pk")
