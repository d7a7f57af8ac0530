"""Holding people's edits, and what they hand in, to their graph's scheme."""

from collections.abc import Hashable

from annotator.discourse.history import past_graphs
from annotator.discourse.models import StoredGraph
from annotator.discourse.schemes import campaign_of, scheme_of
from annotator.errors import UserError
from annotator.rubrics.asking import unanswered
from annotator.rubrics.label_faults import label_faults, unit_name
from annotator.rubrics.scheme import Scheme
from annotator.sdrt.graph import Graph
from annotator.sdrt.patches import Patch, diff
from annotator.wording import listed, series


def _check_locks(scheme: Scheme, change: Patch) -> None:
    if not scheme.links and (change.add.links or change.add.groups):
        raise UserError("This campaign asks for labels alone, so it takes no links or groups.")
    if not (focus := scheme.focus):
        return
    open_ones = listed([*focus.types, *(criterion.label for criterion in scheme.asked)])
    limit = f"This campaign is limited to {open_ones}"
    for part in (change.remove, change.add):
        if part.units or part.groups:
            raise UserError(f"{limit}, so its units and groups are locked.")
        if locked := {link.type for link in part.links} - set(focus.types):
            raise UserError(f"{limit}, so links of the type “{min(locked)}” are locked.")
        if locked := {label.criterion for label in part.labels} - set(focus.criteria):
            criterion = scheme.by_name.get(min(locked))
            name = criterion.label if criterion else min(locked)[:60]
            raise UserError(f"{limit}, so the labels of “{name}” are locked.")


def _check_labels(stored: StoredGraph, graph: Graph, change: Patch) -> None:
    """A fault that the graph has ever had stays allowed, or undoing could be refused."""
    units = {label.unit for label in change.add.labels + change.remove.labels}
    units |= {unit.id for unit in change.add.units}
    if not any(label.unit in units for label in graph.labels):
        return
    scheme = scheme_of(stored)
    events = stored.game.version.events
    start = stored.game.backdrop.start
    # Splitting or merging moves a span to another unit, whose moment may be another.
    moved = change.remove.labels if change.remove.units else ()
    excused = {cell for label in moved for cell in label.blocks}

    def faults(of: Graph) -> dict[Hashable, str]:
        return label_faults(scheme, of, units, events, start, excused)

    new = faults(graph)
    past = past_graphs(stored)
    while new and (earlier := next(past, None)):
        known = faults(earlier)
        new = {key: fault for key, fault in new.items() if key not in known}
    if new:
        raise UserError(next(iter(new.values())))


def check_edit(stored: StoredGraph, graph: Graph) -> None:
    """Whether the stored graph may become this one, which `check_graph` has accepted."""
    campaign = campaign_of(stored)
    if not graph.labels and not (campaign and campaign.scheme_data):
        return
    change = diff(stored.graph, graph)
    if campaign:
        _check_locks(campaign.scheme, change)
    _check_labels(stored, graph, change)


def require_answers(stored: StoredGraph) -> None:
    """Before a campaign's graph is submitted or approved."""
    scheme = scheme_of(stored)
    if not scheme.asked:
        return
    graph = stored.graph
    missing = unanswered(scheme, graph, stored.game.version.events)
    sentences = []
    for criterion in scheme.asked:
        names = [unit_name(graph, unit) for unit, asked in missing if asked == criterion]
        if names:
            units = f"unit{'s' * (len(names) > 1)} {series(names, 5)}"
            sentences.append(f"“{criterion.label}” still needs an answer for {units}.")
    if sentences:
        raise UserError(" ".join(sentences), units=list(dict.fromkeys(u.id for u, _ in missing)))
