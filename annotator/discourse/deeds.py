"""What the audit log says about graphs and campaigns."""

from annotator.accounts.deeds import Deed, called, names, words
from annotator.accounts.models import Project
from annotator.assignments.deeds import name_pool
from annotator.discourse.models import StoredGraph


def _name_graph(project: Project, pk: int) -> str | None:
    """By its number, since its title names its owner."""
    graphs = StoredGraph.objects.filter(game__project=project, pk=pk)
    dialogue = called("dialogue", graphs, "game__dialogue_id")
    return dialogue and f"graph {pk} of {dialogue}"


def _relations(deed: Deed) -> str:
    if deed.pressed("reset"):
        return "Reset the relation types to the MSDC’s"
    return "Changed the relation types"


def _review(deed: Deed) -> str:
    games = deed.project.games.filter(items=deed.part("dialogue"))
    verb = "Took over" if deed.pressed("take_over") else "Took up"
    return f"{verb} the review of {called('dialogue', games, 'dialogue_id')} in {deed.thing}"


names("graphs", _name_graph)
names("campaigns", name_pool)
words(
    {
        "copy-graph": "Made a copy of {}",
        "relations": _relations,
        "new-campaign": "Created {}",
        "api-campaigns": "Created {}",
        "discard-campaign": "Deleted the draft of {}",
        "reassign-dialogues": "Handed an annotator’s dialogues to another in {}",
        "start-review": _review,
        "api-start-review": _review,
        "return-graph": "Returned {}",
        "api-return-graph": "Returned {}",
        "approve-graph": "Approved {}",
        "api-approve-graph": "Approved {}",
    }
)
