"""Editing a project's relation types. Links keep their type when it leaves the set."""

import hashlib
from collections.abc import Sequence
from typing import Any, get_args

import msgspec
from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Project, Role
from annotator.accounts.projects import lock_project
from annotator.discourse.models import RelationSet
from annotator.errors import ConflictError, UserError
from annotator.sdrt.relations import Kinds, Relation, default_relations

_SPARE_ROWS = 2


def fingerprint(relations: Sequence[Relation]) -> str:
    return hashlib.sha256(msgspec.json.encode(relations)).hexdigest()


@transaction.atomic
def set_relations(*, project: Project, relations: Sequence[Relation], base: str) -> None:
    """`base` is the fingerprint of the set that the change builds on."""
    if not relations:
        raise UserError("A project needs at least one relation type.")
    for field in ("name", "label", "key"):
        values = [getattr(relation, field).casefold() for relation in relations]
        if twice := [value for value in values if values.count(value) > 1]:
            raise UserError(f"Two types have the {field} “{twice[0]}”.")
    lock_project(project)
    if fingerprint(RelationSet.of(project)) not in (base, fingerprint(relations)):
        raise ConflictError("Someone has changed the types meanwhile. Save again to replace their changes with yours.")
    RelationSet.objects.update_or_create(project=project, defaults={"data": msgspec.to_builtins(relations)})


class RelationForm(forms.Form):
    name = forms.CharField(max_length=60, label="Name in files")
    label = forms.CharField(max_length=24, label="Label")
    key = forms.RegexField(r"^[A-Za-z]\Z", max_length=1, error_messages={"invalid": "Use a letter from A to Z."})
    colour = forms.RegexField(r"^#[0-9a-fA-F]{6}\Z", initial="#6e6e78", widget=forms.ColorInput)
    guidance = forms.CharField(max_length=1000, required=False, widget=forms.Textarea({"rows": 2}))
    source = forms.CharField(max_length=200, required=False, label="Example: source")
    target = forms.CharField(max_length=200, required=False, label="Example: target")
    kinds = forms.MultipleChoiceField(
        choices=[(kinds, kinds.replace("-", " → ")) for kinds in get_args(Kinds)],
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
    RelationForm, extra=_SPARE_ROWS, can_delete=True, can_delete_extra=False, max_num=26, validate_max=True
)


@page(Role.MANAGER, "GET", "POST")
def relations_page(request: HttpRequest, member: Membership) -> HttpResponse:
    project, problem, status = member.project, "", 200
    current = RelationSet.of(project)
    rows = _RelationForms(initial=[RelationForm.fields_of(relation) for relation in current])
    if request.method == "POST":
        rows, status = _RelationForms(request.POST), 400
        if "reset" in request.POST or rows.is_valid():
            kept = (row.relation() for row in rows if row.cleaned_data and not row.cleaned_data.get("DELETE"))
            relations = default_relations() if "reset" in request.POST else tuple(kept)
            try:
                set_relations(project=project, relations=relations, base=request.POST.get("base", ""))
            except UserError as error:
                problem, status = str(error), error.status
            else:
                messages.success(request, "The relation types are saved. Open editors get them when they reload.")
                return redirect(url("relations", project))
    context = {"rows": rows, "problem": problem, "base": fingerprint(current)}
    return render(request, "discourse/relations.html", context, status=status)
