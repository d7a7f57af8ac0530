"""Finding a campaign, and who could work in one."""

from collections.abc import Collection

from django.shortcuts import get_object_or_404

from annotator.accounts.models import Membership, Project, User
from annotator.discourse.models import Campaign
from annotator.errors import UserError


def find_campaign(member: Membership, pk: int) -> Campaign:
    return get_object_or_404(Campaign, project=member.project, pk=pk)


def annotating_members(project: Project) -> dict[str, User]:
    members = project.members.select_related("user").order_by("user__username")
    return {member.user.username: member.user for member in members if member.annotates}


def find_annotators(project: Project, names: Collection[str]) -> list[User]:
    people = annotating_members(project)
    if unknown := [name for name in names if name not in people]:
        raise UserError(f"{unknown[0]} is not an annotator, reviewer or manager of this project.")
    return [user for name, user in people.items() if name in names]
