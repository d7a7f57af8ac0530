"""What annotators are given: the links and the labels that their campaign starts from."""

from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from annotator.corpus.models import Game
from annotator.discourse.history import graph_at
from annotator.discourse.models import Campaign, Entry, Handover, StoredGraph
from annotator.discourse.parsing import Units
from annotator.discourse.standing import imported_in_order
from annotator.discourse.tagging import Tagging
from annotator.errors import UserError
from annotator.rubrics.label_faults import fitting_labels
from annotator.rubrics.scheme import Scheme
from annotator.sdrt.graph import Graph, Label
from annotator.sdrt.label_placing import moved_labels
from annotator.sdrt.matching import same_content


def takes_imported_labels(scheme: Scheme, start: str, tagger: str) -> bool:
    if not scheme.criteria or tagger:
        return False
    said = scheme.imported_labels
    return start == Campaign.Start.IMPORT if said is None else said


def without_sides(graph: Graph) -> Graph:
    """A settled dispute still names who drew what, which the next annotators must not learn."""
    return replace(
        graph,
        links=tuple(replace(link, drawn_by=(), unreviewed=False) for link in graph.links),
        groups=tuple(replace(group, drawn_by=()) for group in graph.groups),
        labels=tuple(replace(label, drawn_by=(), unreviewed=False) for label in graph.labels),
    )


class Starts:
    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._scheme = campaign.scheme
        self._units = Units(campaign.project)

    def _approved(self, game: Game) -> tuple[Graph, int]:
        """As it was approved, even if it has been returned since the campaign was asked for."""
        earlier = self._campaign.follows
        handovers = Handover.objects.filter(item__pool=earlier, item__game=game)
        if earlier and earlier.rounds:
            last_round = {"graph__review__round": earlier.rounds}
            handovers = handovers.filter(kind=Handover.Kind.APPROVED, **last_round)
        else:
            handovers = handovers.filter(kind=Handover.Kind.SUBMITTED)
        handover = handovers.select_related("graph").defer("data").order_by("pk").last()
        if handover is None:
            raise UserError(f"{game} has no approved graph to start from.")
        return without_sides(graph_at(handover.graph, handover.revision)), handover.graph_id

    @cached_property
    def _tagging(self) -> Tagging:
        return Tagging(self._campaign.project, self._campaign.tagger)

    def _labels_source(self, game: Game, graph: Graph) -> StoredGraph | None:
        campaign = self._campaign
        if campaign.tagger:
            return self._tagging.graph(game, graph.units)
        if takes_imported_labels(self._scheme, campaign.start, campaign.tagger):
            return imported_in_order(game.graphs.all()).first()
        return None

    def _filled(self, game: Game, graph: Graph, source: Graph) -> Graph:
        """With the source's answers to the questions that the graph has none for."""
        if not same_content(graph, source):
            return graph
        answered = {label.criterion for label in graph.labels}

        def new(labels: Iterable[Label]) -> tuple[Label, ...]:
            return tuple(label for label in labels if label.criterion not in answered)

        offered = new(placed.shown for placed in moved_labels(source, graph.units))
        both = replace(graph, labels=graph.labels + offered)
        fitting = fitting_labels(self._scheme, both, game.version.events)
        return replace(graph, labels=graph.labels + new(fitting))

    def of(self, entry: Entry, full: Graph, start: int | None) -> tuple[Graph, int | None]:
        """What is given to those who do not start blank, and the graph that it is based on.

        `full` is the graph `start`, or else any that has the dialogue's units.
        """
        game = entry.game
        if self._campaign.start == Campaign.Start.CAMPAIGN:
            graph, start = self._approved(game)
        elif start and self._scheme.links:
            graph = replace(full, labels=())
        elif self._scheme.links and full.labels and not full.links:
            graph = Graph(self._units.of(game))  # a graph of labels alone has a unit a message
        else:
            graph, start = Graph(full.units), None
        if source := self._labels_source(game, graph):
            graph = self._filled(game, graph, source.graph)
            start = start or (source.pk if graph.labels else None)
        if source or self._campaign.start == Campaign.Start.CAMPAIGN:
            Entry.objects.filter(pk=entry.pk).update(start_graph=start, label_graph=source)
        return graph, start

    def blank(self, full: Graph) -> Graph:
        """With nothing that is asked for. What a focus locks stays, or the result would lack it."""
        if not (focus := self._scheme.focus):
            return Graph(full.units)
        links = tuple(link for link in full.links if link.type not in focus.types)
        labels = tuple(label for label in full.labels if label.criterion not in focus.criteria)
        return replace(full, links=links, labels=labels)
