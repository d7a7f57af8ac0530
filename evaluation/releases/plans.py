"""What a manager asks to have released, and why that may be refused."""

from itertools import combinations
from typing import Annotated

from msgspec import Meta, Struct

from annotator.accounts.models import Project
from annotator.discourse.campaigns.passes import has_one_result
from annotator.discourse.models import Campaign
from annotator.discourse.standing import final_graphs
from annotator.errors import ConflictError, UserError
from annotator.text import text_fault
from annotator.wording import counted
from evaluation.releases.models import stem_of

LONGEST_NAME = 60
WORDS = ("about", "annotators", "licence")
LONGEST_WORDS = 20_000
_LONGEST_STEM = 150  # bytes, which leaves room for the rest of a file's name
_Id = Annotated[int, Meta(ge=1, le=2**63 - 1)]
_Words = Annotated[str, Meta(max_length=LONGEST_WORDS)]


class ReleasePlan(Struct, forbid_unknown_fields=True):
    """`about`, `annotators` and `licence` go into the datasheet, as Markdown."""

    name: Annotated[str, Meta(max_length=LONGEST_NAME)]
    campaigns: Annotated[list[_Id], Meta(max_length=100)]
    about: _Words = ""
    annotators: _Words = ""
    licence: _Words = ""


def refuse_name(project: Project, name: str) -> None:
    if fault := text_fault(name, longest=LONGEST_NAME, printable=True):
        raise UserError(f"A release’s name {fault}.")
    if not (stem := stem_of(name)):
        raise UserError("A release needs a name with a letter or a digit, such as 1.0.")
    if len(stem.encode()) > _LONGEST_STEM:
        raise UserError("This name is too long for a file. Choose a shorter one.")
    if taken := project.releases.filter(stem=stem).first():
        cause = f"There is a release called “{taken}”, and a release never changes."
        raise ConflictError(f"{cause} Choose another name.")


def obstacle(campaign: Campaign) -> str:
    """Why it cannot be released, in words that follow its name."""
    if not has_one_result(campaign):
        return "has no review, so nothing says which of a dialogue’s graphs is right"
    return "" if final_graphs(campaign).exists() else "has no approved graph yet"


def _redoes(later: Campaign, earlier: Campaign) -> bool:
    """Whether its graph can stand for the earlier one's, and lose nothing that was asked there."""
    if earlier in with_earlier_passes([later]):
        return True
    old, new = earlier.scheme, later.scheme
    has_links = not old.asks_links or (new.links and new.focus is None)
    has_labels = {each.name for each in old.asked} <= {each.name for each in new.asked}
    return has_links and has_labels and bool(later.rounds or not earlier.rounds)


def _refuse_loss(earlier: Campaign, later: Campaign) -> None:
    if _redoes(later, earlier):
        return
    if shared := final_graphs(earlier).filter(game__in=final_graphs(later).values("game")).count():
        raise UserError(
            f"“{earlier}” and “{later}” share {counted(shared, 'dialogue')}, and a release has one "
            "graph of each. The later campaign’s would lose work that the earlier one approved. "
            "Release them separately, or run the later one as a second pass of the earlier."
        )


def campaigns_of(project: Project, plan: ReleasePlan) -> list[Campaign]:
    """Oldest first, so a second pass comes after its first."""
    found = list(Campaign.objects.filter(project=project, pk__in=plan.campaigns).order_by("pk"))
    if unknown := set(plan.campaigns) - {campaign.pk for campaign in found}:
        raise UserError(f"This project has no campaign {min(unknown)}.")
    if not found:
        raise UserError("Choose at least one campaign.")
    for campaign in found:
        if cause := obstacle(campaign):
            raise UserError(f"The campaign “{campaign}” {cause}.")
    if len({campaign.demo_id for campaign in found}) > 1:
        raise UserError("The demo is never released together with real work.")
    for earlier, later in combinations(found, 2):
        _refuse_loss(earlier, later)
    return found


def with_earlier_passes(campaigns: list[Campaign]) -> list[Campaign]:
    """A second pass's graphs hold the work of those before it, chosen or not."""
    found = {}
    for campaign in campaigns:
        each: Campaign | None = campaign
        while each and each.pk not in found:
            found[each.pk] = each
            each = each.follows
    return [found[pk] for pk in sorted(found)]
