"""Editing a project's relation types. Links keep their type when it leaves the set."""

import hashlib
from collections.abc import Sequence

import msgspec
from django.db import transaction

from annotator.accounts.models import Project
from annotator.accounts.projects import lock_project
from annotator.discourse.models import RelationSet
from annotator.errors import ConflictError, UserError
from annotator.sdrt.relations import Relation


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
        raise ConflictError(
            "Someone has changed the types meanwhile. "
            "Save again to replace their changes with yours."
        )
    data = msgspec.to_builtins(relations)
    RelationSet.objects.update_or_create(project=project, defaults={"data": data})
