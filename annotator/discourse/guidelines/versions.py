"""Writing a campaign's guidelines. Every change is a new version."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
from django.db import transaction
from django.db.models import Max
from msgspec import Meta, Struct

from annotator.accounts.models import Membership
from annotator.assignments.slots import lock_pool
from annotator.discourse.guidelines.pictures import picture_fault
from annotator.discourse.models import Campaign, Guidelines, Reading
from annotator.discourse.models.guidelines import Example
from annotator.errors import ConflictError, UserError

LONGEST = 100_000


class Rewrite(Struct, frozen=True, forbid_unknown_fields=True):
    """`base` is the version that was edited, or 0 if there was none. `change` tells annotators
    what is new. `drop` has the keys of examples to take out."""

    base: Annotated[int, Meta(ge=0, lt=2**31)]
    text: Annotated[str, Meta(max_length=LONGEST)]
    change: Annotated[str, Meta(max_length=300)] = ""
    drop: tuple[str, ...] = ()


def latest(campaign: int) -> Guidelines | None:
    return Guidelines.objects.filter(campaign=campaign).order_by("version").last()


def version_in_force(campaign: int) -> int | None:
    found = Guidelines.objects.filter(campaign=campaign).aggregate(last=Max("version"))
    return found["last"] and int(found["last"])


def _tidy(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def check_text(member: Membership, text: str) -> None:
    if fault := picture_fault(member.project, text):
        raise UserError(f"A picture in the guidelines cannot be shown. {fault}")


def mark_read(member: Membership, guidelines: Guidelines) -> None:
    whose = {"campaign_id": guidelines.campaign_id, "user": member.user}
    reading, _ = Reading.objects.get_or_create(**whose, defaults={"version": guidelines.version})
    if reading.version < guidelines.version:
        Reading.objects.filter(pk=reading.pk).update(version=guidelines.version)


def add_version(
    member: Membership, campaign: int, text: str, examples: Sequence[Example], change: str
) -> Guidelines:
    """The caller has locked the campaign."""
    added = Guidelines.objects.create(
        campaign_id=campaign,
        version=(version_in_force(campaign) or 0) + 1,
        text=text,
        example_data=msgspec.to_builtins(examples),
        change=change.strip(),
        author=member.user,
    )
    mark_read(member, added)
    return added


def first_version(member: Membership, campaign: Campaign, text: str) -> None:
    """A second pass takes its predecessor's examples, and its text unless it is given another."""
    earlier = latest(campaign.follows_id) if campaign.follows_id else None
    text = _tidy(text) or (earlier.text if earlier else "")
    examples = earlier.examples if earlier else []
    if text or examples:
        add_version(member, campaign.pk, text, examples, "")


@transaction.atomic
def rewrite(*, member: Membership, campaign: Campaign, edit: Rewrite) -> Guidelines:
    """Examples that were added meanwhile are kept. An edit that changes nothing adds no version."""
    text = _tidy(edit.text)
    check_text(member, text)
    lock_pool(campaign)
    now = latest(campaign.pk)
    if now is None and not text:
        raise UserError("Write the guidelines first.")
    examples = [each for each in now.examples if each.key not in edit.drop] if now else []
    if now and (now.text, now.examples) == (text, examples):
        return now
    base = campaign.guidelines.filter(version=edit.base).first()
    if now and now.text != (base.text if base else ""):
        message = f"{now.author} has changed the guidelines since you opened them."
        raise ConflictError(message, version=now.version)
    return add_version(member, campaign.pk, text, examples, edit.change)
