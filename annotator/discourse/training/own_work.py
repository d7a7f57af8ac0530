"""An annotator's own dialogues in a campaign. Checks are among them, and look like any other."""

from django.db.models import Exists, OuterRef, Q
from msgspec import Struct

from annotator.accounts.models import User
from annotator.discourse.campaigns.progress import WorkState, work_state
from annotator.discourse.models import Campaign, Entry, Handover, StoredGraph
from annotator.discourse.standing import held
from annotator.discourse.training.blinding import shown_to


class OwnWork(Struct):
    dialogue: str
    graph: int
    state: WorkState
    revision: int
    training: bool
    differences: bool  # whether those from the gold or approved graph can be seen

    @property
    def is_open(self) -> bool:
        return self.state != "submitted"


def own_work(campaign: Campaign, user: User) -> list[OwnWork]:
    """In the order in which they were dealt."""
    graphs = held(StoredGraph.objects.filter(assignment__item__pool=campaign, owner=user))
    marked = graphs.annotate(
        handed_over=Exists(Handover.objects.filter(graph=OuterRef("pk"))),
        training=Q(assignment__item__entry__purpose=Entry.Purpose.TRAINING),
    )
    columns = ("game__dialogue_id", "pk", "assignment__state", "revision", "handed_over")
    rows = marked.order_by("assignment__item__position").values_list(*columns, "training")
    shown = set(shown_to(campaign, user.pk).values_list("pk", flat=True))
    return [
        OwnWork(name, pk, work_state(ended, revision, handed), revision, training, pk in shown)
        for name, pk, ended, revision, handed, training in rows
    ]
