"""The scheme that applies to a stored graph."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from annotator.discourse.models import Campaign, StoredGraph
from annotator.rubrics.asking import speaker_roles
from annotator.rubrics.rubric import Criterion, Kind, Option
from annotator.rubrics.scheme import Scheme, architect_acts, builder_acts
from annotator.sdrt.graph import Graph, Label

# With these selected, `campaign_of` makes no query.
WITH_CAMPAIGN = ("assignment__item__pool__campaign", "review__item__pool__campaign")


def campaign_of(stored: StoredGraph) -> Campaign | None:
    work = stored.assignment or getattr(stored, "review", None)
    return work.item.pool.campaign if work else None


def _known_criteria(stored: StoredGraph) -> Iterator[Criterion]:
    yield builder_acts()
    yield architect_acts()
    campaigns = Campaign.objects.filter(project=stored.game.project_id).order_by("-pk")
    for campaign in campaigns.only("scheme_data"):
        yield from campaign.scheme.criteria


def _fits(criterion: Criterion, labels: Sequence[Label]) -> bool:
    if any((label.words is None) == (criterion.kind == "spans") for label in labels):
        return False
    return criterion.kind == "text" or {label.value for label in labels} <= set(criterion.labels)


def _inferred(name: str, labels: Sequence[Label], *, several: bool) -> Criterion:
    """For labels from a file, which says nothing of the question that they answer."""
    kind: Kind = "multiple" if several else "single"
    if any(label.words for label in labels):
        kind = "spans"
    options = tuple(Option(value) for value in sorted({label.value for label in labels}))
    try:
        return Criterion(name, name, kind, options=options)
    except ValueError:  # too few or too many to choose from
        return Criterion(name, name, "text")


def _described(stored: StoredGraph, graphs: Sequence[Graph]) -> Iterator[Criterion]:
    held = defaultdict(list)
    several = set()
    for graph in graphs:
        answered = set()
        for label in graph.labels:
            held[label.criterion].append(label)
            if (label.unit, label.criterion) in answered:
                several.add(label.criterion)
            answered.add((label.unit, label.criterion))
    for name, labels in held.items():
        known = (each for each in _known_criteria(stored) if each.name == name)
        found = next((each for each in known if _fits(each, labels)), None)
        # The criterion that a condition names may not be among these.
        yield (
            replace(found, when=None) if found else _inferred(name, labels, several=name in several)
        )


def _of_labels(stored: StoredGraph, graphs: Sequence[Graph]) -> Scheme:
    labelled = []
    for graph in graphs:
        ids = {label.unit for label in graph.labels}
        labelled += [unit for unit in graph.units if unit.id in ids]
    if not labelled:
        return Scheme()
    cast = speaker_roles(stored.game.version.events)
    roles = {cast.get(unit.speaker, "other") for unit in labelled if not unit.is_action}
    criteria = tuple(_described(stored, graphs))
    spans = tuple(each.name for each in criteria if each.kind == "spans")
    return Scheme(
        criteria=criteria,
        speaker=roles.pop() if len(roles) == 1 else None,
        actions=any(unit.is_action for unit in labelled),
        pointing=spans if stored.game.corpus.arena else (),
    )


def scheme_of(stored: StoredGraph) -> Scheme:
    """Its campaign's. Outside a campaign nothing is locked, and links can always be drawn.

    A copy keeps the questions of its original, even once it has lost every answer to them.
    """
    if campaign := campaign_of(stored):
        return campaign.scheme
    graphs = [stored.graph]
    origin = stored
    while origin.based_on:
        origin = origin.based_on
        if campaign := campaign_of(origin):
            scheme = campaign.scheme
            if scheme.asked != scheme.criteria:  # the locked ones may be about other units
                scheme = replace(scheme, speaker=None)
            return replace(scheme, links=True, focus=None)
        graphs.append(origin.graph)
    return _of_labels(stored, graphs)
