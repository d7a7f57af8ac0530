"""The page on which a manager edits the project's relation types."""

from collections.abc import Iterable
from typing import Any

import msgspec
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.discourse.models import RelationSet
from annotator.discourse.relation_sets import fingerprint, set_relations
from annotator.errors import UserError
from annotator.sdrt.layout import KINDS
from annotator.sdrt.relations import Relation, default_relations

_SPARE_ROWS = 2


class RelationForm(forms.Form):
    name = forms.CharField(max_length=60, label="Name in files")
    label = forms.CharField(max_length=24, label="Label")
    key = forms.RegexField(
        r"^[A-Za-z]\Z", max_length=1, error_messages={"invalid": "Use a letter from A to Z."}
    )
    colour = forms.RegexField(r"^#[0-9a-fA-F]{6}\Z", initial="#6e6e78", widget=forms.ColorInput)
    guidance = forms.CharField(max_length=1000, required=False, widget=forms.Textarea({"rows": 2}))
    source = forms.CharField(max_length=200, required=False, label="Example: source")
    target = forms.CharField(max_length=200, required=False, label="Example: target")
    kinds = forms.MultipleChoiceField(
        choices=[(kinds, kinds.replace("-", " → ")) for kinds in KINDS],
        required=False,
        label="Expected between",
        widget=forms.CheckboxSelectMultiple,
    )

    @staticmethod
    def fields_of(relation: Relation) -> dict[str, Any]:
        source, target = relation.example or ("", "")
        return {**msgspec.structs.asdict(relation), "source": source, "target": target}

    def relation(self) -> Relation:
        data = self.cleaned_data
        example = (data["source"], data["target"]) if data["source"] or data["target"] else None
        return msgspec.convert({**data, "key": data["key"].lower(), "example": example}, Relation)


_RelationForms = forms.formset_factory(
    RelationForm,
    extra=_SPARE_ROWS,
    can_delete=True,
    can_delete_extra=False,
    max_num=26,
    validate_max=True,
)


def _kept(rows: Iterable[RelationForm]) -> tuple[Relation, ...]:
    filled = (row for row in rows if row.cleaned_data)
    return tuple(row.relation() for row in filled if not row.cleaned_data.get("DELETE"))


@page(Role.MANAGER, "GET", "POST")
def relations_page(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    problem = ""
    status = 200
    current = RelationSet.of(project)
    rows = _RelationForms(initial=[RelationForm.fields_of(relation) for relation in current])
    if request.method == "POST":
        rows = _RelationForms(request.POST)
        status = 400
        if "reset" in request.POST or rows.is_valid():
            relations = default_relations() if "reset" in request.POST else _kept(rows)
            base = request.POST.get("base", "")
            try:
                set_relations(project=project, relations=relations, base=base)
            except UserError as error:
                problem = str(error)
                status = error.status
            else:
                messages.success(
                    request, "The relation types are saved. Open editors get them when they reload."
                )
                return redirect(url("relations", project))
    # Only someone who has been told of another's changes may replace them.
    base = request.POST.get("base", "") if status == 400 else fingerprint(current)
    context = {"rows": rows, "problem": problem, "base": base}
    return render(request, "discourse/relations.html", context, status=status)
