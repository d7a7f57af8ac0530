"""An annotator's way through the training round."""

from secrets import token_hex
from typing import Literal

from django.db import transaction
from django.db.models import QuerySet
from msgspec import Struct

from annotator.accounts.models import Membership, User
from annotator.accounts.projects import lock_project
from annotator.assignments.models import Assignment
from annotator.assignments.pools import require_open
from annotator.assignments.slots import lock_pool
from annotator.discourse.campaigns.gifts import give, make_gift
from annotator.discourse.campaigns.plans import Text
from annotator.discourse.models import Campaign, Entry, Handover, StoredGraph, Trainee
from annotator.discourse.training.marks import percent, score_of
from annotator.errors import ConflictError, UserError
from annotator.sdrt.anchoring import anchor

_AGAIN = "You have another try. Correct this graph, and submit it again."


class Decision(Struct, frozen=True, forbid_unknown_fields=True):
    annotator: Text
    decision: Literal["retry", "admit"]


def _graphs(trainee: Trainee) -> QuerySet[StoredGraph]:
    games = trainee.campaign.golds.filter(round=trainee.round).values("game")
    mine = StoredGraph.objects.filter(assignment__item__pool=trainee.campaign, owner=trainee.user)
    return mine.filter(game__in=games)


def _give_round(trainee: Trainee) -> None:
    """The caller has locked the project, so no import gives a game a new version meanwhile."""
    campaign = trainee.campaign
    golds = {gold.game_id: gold for gold in campaign.golds.filter(round=trainee.round)}
    gifts = []
    for entry in campaign.all_entries.filter(game__in=golds).select_related("game__current"):
        gold = golds[entry.game_id]
        assignment = Assignment(item=entry, user=trainee.user, slot=entry.assignments.count())
        start = anchor(gold.start, entry.game.version.events)
        gifts.append(make_gift(assignment, entry.game, start, gold.start_graph_id))
    give(gifts)


def enrol(campaign: Campaign, user: User) -> None:
    """Someone who is handed work later is trained as the others were."""
    if campaign.training.round:
        trainee, is_new = Trainee.objects.get_or_create(campaign=campaign, user=user)
        if is_new:
            _give_round(trainee)


def after_submission(entry: Entry, user: User) -> None:
    """The last submission of a try ends it. The caller has locked the campaign."""
    trainee = Trainee.objects.get(campaign=entry.pool_id, user=user)
    graphs = _graphs(trainee)
    if graphs.exclude(assignment__state=Assignment.State.DONE).exists():
        return
    golds = {gold.game_id: gold for gold in trainee.campaign.golds.filter(round=trainee.round)}
    score = score_of((golds[each.game_id], each.graph) for each in graphs)
    trainee.scores.append(score)
    if percent(score) >= (trainee.campaign.training.pass_mark or 0):
        trainee.state = Trainee.State.PASSED
    elif trainee.state == Trainee.State.TRAINING:
        trainee.state = Trainee.State.FAILED
    trainee.save()


def _retry(member: Membership, trainee: Trainee) -> None:
    """With dialogues that they have not seen, while there are any. After that, with the same."""
    trainee.state = Trainee.State.TRAINING
    if trainee.campaign.golds.filter(round=trainee.round + 1).exists():
        trainee.round += 1
        _give_round(trainee)
        return
    for stored in _graphs(trainee).select_related("assignment"):
        assert stored.assignment is not None
        Assignment.objects.filter(graph=stored).update(state=Assignment.State.OPEN)
        stored.handovers.create(
            item_id=stored.assignment.item_id,
            kind=Handover.Kind.RETURNED,
            author=member.user,
            revision=stored.revision,
            key=token_hex(16),
            comment=_AGAIN,
            data=stored.data,
        )


@transaction.atomic
def decide(*, member: Membership, campaign: Campaign, decision: Decision) -> Trainee:
    lock_project(member.project)
    lock_pool(campaign)
    require_open(campaign)
    name = decision.annotator
    trainee = campaign.trainees.filter(user__username=name).first()
    if trainee is None:
        raise UserError(f"{name} has no training round in this campaign.")
    if not trainee.is_held_back:
        raise ConflictError(f"The real work is already open to {name}.")
    if decision.decision == "admit":
        trainee.state = Trainee.State.ADMITTED
    elif trainee.state == Trainee.State.FAILED:
        _retry(member, trainee)
    else:
        raise ConflictError(f"{name} has yet to finish this try.")
    trainee.save()
    return trainee
