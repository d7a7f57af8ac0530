"""A second pass: a campaign that starts from another's approved graphs."""

from collections.abc import Sequence

from django.db.models import QuerySet
from msgspec.structs import replace

from annotator.accounts.models import Project
from annotator.discourse.models import Campaign, StoredGraph
from annotator.discourse.standing import final_graphs
from annotator.errors import UserError
from annotator.rubrics.rubric import Criterion
from annotator.rubrics.scheme import Focus, Scheme


def results_of(campaign: Campaign) -> QuerySet[StoredGraph]:
    return final_graphs(campaign).filter(game__in=campaign.entries.values("game"))


def has_one_result(campaign: Campaign) -> bool:
    """For each dialogue, which several annotators and no review do not come to."""
    return bool(campaign.rounds) or campaign.overlap == 1


def find_followed(project: Project, pk: int) -> Campaign:
    found = Campaign.objects.filter(project=project, pk=pk).first() if 0 < pk < 2**31 else None
    if found is None:
        raise UserError(f"This project has no campaign {pk} to start from.")
    if not has_one_result(found):
        raise UserError(
            f"“{found}” has several annotators and no review, so it has no one graph to start from."
        )
    if not results_of(found).exists():
        raise UserError(f"“{found}” has no approved graph yet.")
    return found


def _asked_in(campaign: Campaign, name: str) -> Scheme:
    """The scheme of the latest pass that asked this question, and did not just hold its answers."""
    while campaign.follows and all(each.name != name for each in campaign.scheme.asked):
        campaign = campaign.follows
    return campaign.scheme


def _all_criteria(scheme: Scheme, earlier: Campaign) -> tuple[Criterion, ...]:
    held = earlier.scheme.by_name
    for criterion in scheme.criteria:
        if held.setdefault(criterion.name, criterion) != criterion:
            raise UserError(
                f"“{earlier}” has another question called “{criterion.name}”. Rename the new one."
            )
    return tuple(held.values())


def _with_audience(scheme: Scheme, own: Sequence[Criterion], earlier: Campaign) -> Scheme:
    """A scheme asks all its questions of the same units, so the earlier ones must agree on them."""
    audience = (scheme.speaker, scheme.actions) if own else None
    for criterion in scheme.asked:
        if criterion.name not in earlier.scheme.by_name:
            continue
        first = _asked_in(earlier, criterion.name)
        audience = audience or (first.speaker, first.actions)
        if audience != (first.speaker, first.actions):
            raise UserError(
                f"“{criterion.label}” was asked of other units than this pass asks about. "
                "Limit the pass to questions about the same units."
            )
    speaker, actions = audience or (earlier.scheme.speaker, earlier.scheme.actions)
    return replace(scheme, speaker=speaker, actions=actions)


def with_dependents(scheme: Scheme) -> Scheme:
    """An answer that another depends on could not be changed if that one were locked."""
    if not scheme.focus:
        return scheme
    names = list(dict.fromkeys(scheme.focus.criteria))
    for each in scheme.criteria:
        if each.when and each.when.criterion in names and each.name not in names:
            names.append(each.name)
    return replace(scheme, focus=Focus(tuple(dict.fromkeys(scheme.focus.types)), tuple(names)))


def second_scheme(scheme: Scheme, earlier: Campaign) -> Scheme:
    """It takes in all that the earlier campaign asked, so that its own graphs are whole."""
    criteria = _all_criteria(scheme, earlier)
    focus = scheme.focus
    links = scheme.links and (focus is None or bool(focus.types))
    if earlier.scheme.links and not scheme.links and not focus and criteria:
        focus = Focus(criteria=tuple(each.name for each in scheme.criteria or criteria))
    whole = replace(
        scheme,
        links=links or earlier.scheme.links,
        criteria=criteria,
        pointing=tuple(dict.fromkeys(earlier.scheme.pointing + scheme.pointing)),
        focus=focus,
    )
    return _with_audience(with_dependents(whole), scheme.criteria, earlier)
