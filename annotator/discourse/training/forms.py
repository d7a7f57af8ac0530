from typing import Any

from django import forms

from annotator.discourse.guidelines.versions import LONGEST
from annotator.discourse.training.plans import LONGEST_ROUND, MOST_MIXED_IN


def _number(label: str, least: int, most: int, hint: str) -> forms.IntegerField:
    widget = forms.NumberInput({"placeholder": "none"})
    return forms.IntegerField(
        label=label, required=False, min_value=least, max_value=most, widget=widget, help_text=hint
    )


def guidelines_field(hint: str, rows: int) -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "dir": "auto"})
    return forms.CharField(
        label="Guidelines", required=False, max_length=LONGEST, widget=widget, help_text=hint
    )


class TrainingForm(forms.Form):
    """The folded part of New campaign. With none of its fields, it gives the defaults."""

    guidelines = guidelines_field(
        "Annotators have them at hand in the editor, and you can change them later. "
        "Left empty, a second pass takes its predecessor’s.",
        rows=6,
    )
    training_round = _number(
        "Training dialogues", 0, LONGEST_ROUND, "Done first, and corrected at once."
    )
    pass_mark = _number("Pass mark (F1, %)", 1, 100, "Below it, the real work stays shut.")
    mixed_in = _number("Unmarked checks", 0, MOST_MIXED_IN, "Mixed into each annotator’s list.")
    gold_dialogues = forms.CharField(
        label="Name the gold dialogues, if you like",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="One a line, with those for training first. Otherwise they are drawn by the "
        "seed from dialogues with an imported or approved graph. They stay out of the results.",
    )
    no_feedback = forms.BooleanField(
        label="Do not show annotators the approved graphs of their dialogues", required=False
    )

    @property
    def is_used(self) -> bool:
        return self.is_bound and self.has_changed()

    def plan_fields(self) -> dict[str, Any]:
        values = self.cleaned_data
        names = (line.strip() for line in values["gold_dialogues"].splitlines())
        training = {
            "round": values["training_round"] or 0,
            "pass_mark": values["pass_mark"],
            "mixed_in": values["mixed_in"] or 0,
            "dialogues": list(filter(None, names)),
        }
        shown = not values["no_feedback"]
        return {"training": training, "guidelines": values["guidelines"], "feedback": shown}
