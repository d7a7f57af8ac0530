"""A campaign's guidelines as one person may read them."""

from collections import defaultdict
from datetime import datetime
from difflib import SequenceMatcher
from typing import NamedTuple

from django.http import Http404
from msgspec import Struct

from annotator.accounts.models import Membership
from annotator.assignments.models import Assignment
from annotator.discourse.campaigns.selectors import find_campaign
from annotator.discourse.guidelines.pictures import as_html
from annotator.discourse.guidelines.versions import latest, version_in_force
from annotator.discourse.models import Campaign, Guidelines, Reading, Review
from annotator.discourse.models.guidelines import Example
from annotator.discourse.training.blinding import in_hand


class News(NamedTuple):
    version: int
    read: int  # the latest that the person has opened, or 0

    @property
    def is_unread(self) -> bool:
        return self.read < self.version


class ShownExample(Struct):
    key: str
    text: str
    html: str


class Change(Struct):
    version: int
    author: str
    created: datetime
    change: str


class ShownGuidelines(Struct):
    version: int  # 0 if the campaign has none
    read: int  # the latest version that you had opened
    text: str
    html: str
    examples: list[ShownExample]
    held_back: int  # examples from dialogues that you have yet to finish
    versions: list[Change]  # the latest first


def _may_read(member: Membership, campaign: Campaign) -> bool:
    return member.reviews or campaign.annotators.filter(pk=member.user_id).exists()


def find_guided(member: Membership, pk: int) -> Campaign:
    """Examples quote dialogues, so the guidelines are for the campaign's own people."""
    campaign = find_campaign(member, pk)
    if not _may_read(member, campaign):
        raise Http404
    return campaign


def _read(member: Membership, campaign: Campaign) -> int:
    readings = Reading.objects.filter(campaign=campaign, user=member.user)
    return readings.values_list("version", flat=True).first() or 0


def news_for(member: Membership, campaign: Campaign) -> News | None:
    version = version_in_force(campaign.pk)
    if version and _may_read(member, campaign):
        return News(version, _read(member, campaign))
    return None


def _visible(member: Membership, examples: list[Example]) -> list[Example]:
    """An example gives a dialogue's answer away, so its annotators wait until it is approved."""
    if not examples:
        return []
    to_do = defaultdict(set)  # by game: the entries whose approved graphs they start from, or None
    rows = in_hand(member.user_id).values_list("item__game", "graph__based_on__review__item")
    for game, entry in rows.filter(item__game__in={each.game for each in examples}):
        to_do[game].add(entry)
    unapproved = set()
    if not member.reviews:
        entries = [each.entry for each in examples]
        mine = Assignment.objects.filter(user=member.user, item__in=entries).exclude(slot=None)
        unapproved = set(mine.values_list("item", flat=True))
        reviews = Review.objects.filter(item__in=unapproved, state=Review.State.APPROVED)
        rounds = reviews.values_list("item", "round", "item__pool__campaign__rounds")
        unapproved -= {item for item, number, last in rounds if number == last}
    free = (each for each in examples if to_do[each.game] <= {each.entry})
    return [each for each in free if each.entry not in unapproved]


def find_version(campaign: Campaign, version: str | None) -> Guidelines | None:
    """The latest, unless one is named."""
    if not version:
        return latest(campaign.pk)
    is_number = version.isascii() and version.isdigit() and len(version) < 10
    if found := is_number and campaign.guidelines.filter(version=int(version)).first():
        return found
    raise Http404


def shown_to(
    member: Membership, campaign: Campaign, guidelines: Guidelines | None
) -> ShownGuidelines:
    if guidelines is None:
        return ShownGuidelines(0, 0, "", "", [], 0, [])
    project = member.project
    visible = _visible(member, guidelines.examples)
    versions = campaign.guidelines.order_by("-version")
    changes = versions.values_list("version", "author__username", "created", "change")
    return ShownGuidelines(
        version=guidelines.version,
        read=_read(member, campaign),
        text=guidelines.text,
        html=as_html(project, guidelines.text),
        examples=[
            ShownExample(each.key, each.text, as_html(project, each.text)) for each in visible
        ],
        held_back=len(guidelines.examples) - len(visible),
        versions=[Change(*each) for each in changes],
    )


def changed_lines(before: str, after: str) -> list[tuple[bool, str]]:
    """Each with whether it is new, or else gone."""
    old, new = before.splitlines(), after.splitlines()
    lines = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            lines += [(False, line) for line in old[start:end]]
            lines += [(True, line) for line in new[new_start:new_end]]
    return [each for each in lines if each[1].strip()]
