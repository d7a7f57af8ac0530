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


def _training(deed: Deed) -> str:
    admitted = deed.reply.state == "admitted" if deed.by_api else deed.field("decision") == "admit"
    decision = "Let an annotator past" if admitted else "Gave an annotator another try at"
    return f"{decision} the training round of {deed.thing}"


def _feedback(deed: Deed) -> str:
    shown = deed.reply.shown if deed.by_api else deed.pressed("show")
    return (
        f"{'Began' if shown else 'Ceased'} to show annotators the approved graphs of {deed.thing}"
    )


def _picture(deed: Deed) -> str | None:
    """A preview changes nothing."""
    return f"Uploaded the picture {deed.uploads} for guidelines" if deed.request.FILES else None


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
        "decide-training": _training,
        "api-decide-training": _training,
        "campaign-feedback": _feedback,
        "api-campaign-feedback": _feedback,
        "edit-guidelines": "Changed the guidelines of {}",
        "api-guidelines": "Changed the guidelines of {}",
        "add-example": "Added an example from {} to the guidelines",
        "api-examples": "Added an example from {} to the guidelines",
        "guidelines-markdown": _picture,
        "api-guidelines-pictures": _picture,
    }
)
