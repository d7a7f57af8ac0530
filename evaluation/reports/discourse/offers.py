"""The labels that a campaign's dialogues were pre-filled with, read from where they came."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from annotator.corpus.models import GameVersion
from annotator.discourse.reading import chunks
from annotator.rubrics.label_faults import fitting_labels
from annotator.rubrics.scheme import Scheme
from annotator.sdrt.graph import Graph
from annotator.sdrt.label_placing import moved_labels
from annotator.sdrt.matching import same_content
from annotator.world.game import Event
from evaluation.stats.campaign_record import open_part


class LabelSource(Struct, frozen=True):
    """A tagger's graph of a dialogue, or an imported one."""

    graph: int
    trained_on: bool
    version: int  # of the game, which says who has which role


def events_of(versions: Sequence[int]) -> Iterator[list[Event]]:
    for some in chunks(versions):
        found = GameVersion.objects.only("data").in_bulk(some)
        yield from (found[pk].events if pk in found else [] for pk in some)


def offered_labels(
    scheme: Scheme, approved: Graph | None, source: Graph | None, events: Sequence[Event]
) -> Graph:
    """As `Starts` gives them: an earlier campaign's, and the source's for any other question."""
    graph = approved or Graph(source.units if source else ())
    if source and (approved is None or same_content(approved, source)):
        answered = {label.criterion for label in graph.labels}
        moved = (each.shown for each in moved_labels(source, graph.units))
        new = tuple(each for each in moved if each.criterion not in answered)
        fitting = fitting_labels(scheme, replace(graph, labels=graph.labels + new), events)
        new = tuple(each for each in fitting if each.criterion not in answered)
        graph = replace(graph, labels=graph.labels + new)
    return Graph(graph.units, labels=open_part(graph, scheme).labels)
