"""Turning a dispute that a review has settled into an example for the guidelines."""

from collections.abc import Iterator
from typing import Annotated

from django.core.exceptions import PermissionDenied
from django.db import transaction
from msgspec import Meta, Struct

from annotator.accounts.models import Membership
from annotator.assignments.slots import lock_pool
from annotator.discourse.campaigns.plans import Key
from annotator.discourse.guidelines.versions import add_version, latest
from annotator.discourse.history import graph_at
from annotator.discourse.models import Campaign, Guidelines, Review, StoredGraph
from annotator.discourse.models.guidelines import Example
from annotator.discourse.schemes import campaign_of
from annotator.discourse.training.wording import Mark, Marker, unit_text
from annotator.errors import ConflictError, UserError
from annotator.sdrt.differences import holders
from annotator.sdrt.graph import Graph
from annotator.site.markdown import image_sources, plain
from annotator.wording import counted

MOST_EXAMPLES = 200


class Settled(Struct):
    """What a review decided about one unit, on which the annotators differed."""

    unit: str
    number: int
    lines: list[tuple[int, str, str]]  # the units that it involves: number, speaker and text
    kept: list[Mark]
    rejected: list[Mark]
    split: str  # what became of a disputed boundary, if there was one


class NewExample(Struct, frozen=True, forbid_unknown_fields=True):
    """`unit` is that of a settled dispute, and `reason` is Markdown."""

    key: Key
    unit: Annotated[str, Meta(max_length=64)]
    reason: Annotated[str, Meta(max_length=5000)] = ""


def _campaign(stored: StoredGraph) -> Campaign:
    campaign = campaign_of(stored)
    if campaign is None or stored.source != StoredGraph.Source.REVIEW:
        raise UserError("Only a review has disputes that can become examples.")
    return campaign


def _merged(stored: StoredGraph) -> Graph:
    """The annotators' graphs as the first round found them."""
    while stored.based_on:
        stored = stored.based_on
    return graph_at(stored, 0)


def _marks(marker: Marker, graph: Graph) -> Iterator[tuple[int, Mark, bool]]:
    """Each with its row, and whether it is in dispute."""
    for link in graph.links:
        yield marker.row(link.target), marker.link(link), link.origin == "disputed"
    for label in graph.labels:
        yield marker.row(label.unit), marker.label(label), label.origin == "disputed"


def _topic(mark: Mark) -> str:
    return mark.name if mark.kind == "label" else ""


def _identity(mark: Mark) -> tuple[object, ...]:
    """A link's source may have been merged since, which changes its quote but not its row."""
    words = mark.quote if mark.kind == "label" else ""
    return mark.name, mark.label, mark.detail, words, mark.blocks


def settled_disputes(member: Membership, stored: StoredGraph) -> list[Settled]:
    scheme = _campaign(stored).scheme
    graph = stored.graph
    merged = _merged(stored)
    numbers = {unit.id: number for number, unit in enumerate(graph.units)}
    earlier = {name: numbers[holder] for name, holder in holders(merged, graph).items()}
    now = list(_marks(Marker(member.project, scheme, graph, numbers), graph))
    then = _marks(Marker(member.project, scheme, merged, earlier), merged)
    disputed = [(row, mark) for row, mark, was_disputed in then if was_disputed]
    cuts = {earlier[unit.id]: unit for unit in merged.units if unit.cut_by}
    unsettled = {row for row, _, is_disputed in now if is_disputed}
    unsettled |= {numbers[unit.id] for unit in graph.units if unit.cut_by}
    found = []
    for number in sorted(({row for row, _ in disputed} | cuts.keys()) - unsettled):
        unit = graph.units[number]
        proposed = [mark for row, mark in disputed if row == number]
        topics = set(map(_topic, proposed))
        kept = [mark for row, mark, _ in now if row == number and _topic(mark) in topics]
        rejected = [each for each in proposed if _identity(each) not in map(_identity, kept)]
        sources = {each.source for each in (*kept, *rejected) if each.source is not None}
        shown = sorted({max(0, number - 1), number, *sources})
        lines = [(at, graph.units[at].speaker, unit_text(graph.units[at])) for at in shown]
        split = ""
        if cut := cuts.get(number):
            split = "It is a unit of its own." if cut.id == unit.id else "It is one unit, not two."
        found.append(Settled(unit.id, number, lines, kept, rejected, split))
    return found


def _in_words(mark: Mark) -> str:
    if mark.kind == "link":
        return plain(f"{mark.label} {mark.detail}")
    words = f" on “{mark.quote}”" if mark.quote else ""
    blocks = f", pointing at {counted(len(mark.blocks), 'block')}" if mark.blocks else ""
    return plain(f"{mark.detail}: {mark.label}{words}{blocks}")


def _markdown(dialogue: str, settled: Settled, reason: str) -> str:
    def line(number: int, speaker: str, text: str) -> str:
        name = f"{number} {plain(speaker)}:"
        return f"> {f'**{name}**' if number == settled.number else name} {plain(text)}"

    decided = [settled.split] if settled.split else []
    if settled.kept or settled.rejected:
        decided.append(f"**Right:** {'; '.join(map(_in_words, settled.kept)) or 'none of these'}")
    if settled.rejected:
        decided.append(f"**Not:** {'; '.join(map(_in_words, settled.rejected))}")
    title = f"## Unit {settled.number} of {plain(dialogue)}"
    quoted = "\n".join(line(*each) for each in settled.lines)
    return "\n\n".join(filter(None, [title, quoted, "\n".join(decided), reason.strip()]))


@transaction.atomic
def add_example(*, member: Membership, stored: StoredGraph, example: NewExample) -> Guidelines:
    """It makes a new version. A repeated key adds nothing."""
    campaign = _campaign(stored)
    if stored.owner_id != member.user_id and not member.manages:
        raise PermissionDenied("Only its reviewer or a manager can add an example from a review.")
    if stored.review.state == Review.State.SUPERSEDED:
        raise ConflictError("This review has been set aside, so its decisions may not stand.")
    if image_sources(example.reason):
        raise UserError("An example has no pictures. A manager can put one in the guidelines.")
    settled = {each.unit: each for each in settled_disputes(member, stored)}
    lock_pool(campaign)
    now = latest(campaign.pk)
    examples = now.examples if now else []
    if now and any(each.key == example.key for each in examples):
        return now
    if example.unit not in settled:
        raise ConflictError("This unit has no settled dispute. Settle all of its disputes first.")
    if len(examples) >= MOST_EXAMPLES:
        raise UserError(f"Guidelines can have {MOST_EXAMPLES} examples. Have some taken out.")
    reason = example.reason.replace("\r\n", "\n")
    text = _markdown(stored.game.dialogue_id, settled[example.unit], reason)
    examples.append(Example(example.key, stored.review.item_id, stored.game_id, text))
    return add_version(member, campaign.pk, now.text if now else "", examples, "Added an example")
