"""How a campaign's training stands, for those who lead it and for each annotator."""

from typing import Literal

from msgspec import Struct

from annotator.accounts.models import Membership
from annotator.assignments.models import Assignment, Pool
from annotator.discourse.models import Campaign, StoredGraph, Trainee
from annotator.discourse.standing import held
from annotator.discourse.training.marks import percent, scores_of


class Standing(Struct):
    annotator: str
    state: str  # training, passed, failed or admitted
    scores: list[int]  # F1 in percent, for each finished try
    pass_mark: int | None


class GoldWork(Struct):
    annotator: str
    graph: int
    submitted: bool


class GoldDialogue(Struct):
    dialogue: str
    game: int
    purpose: Literal["training", "check"]
    round: int | None  # of training; later ones are for further tries
    origin: str
    trained_on: bool  # by the model that pre-filled it
    graphs: list[GoldWork]


class TrainingOverview(Struct):
    feedback: bool
    start_score: int | None  # what the first round's starting graphs score, untouched
    untested: list[str]  # links or labels, if those graphs reach the pass mark on them
    annotators: list[Standing]
    dialogues: list[GoldDialogue]


def standing_of(campaign: Campaign, trainee: Trainee) -> Standing:
    scores = list(map(percent, trainee.scores))
    return Standing(str(trainee.user), trainee.state, scores, campaign.training.pass_mark)


def own_standing(campaign: Campaign, member: Membership) -> Standing | None:
    trainee = campaign.trainees.filter(user=member.user).first()
    return standing_of(campaign, trainee) if trainee else None


def trained_on_games(campaign: Campaign) -> set[int]:
    """Those that the campaign's parser or tagger had learned from."""
    entries = campaign.all_entries
    trained = entries.filter(start_graph__trained_on=True)
    trained |= entries.filter(label_graph__trained_on=True)
    return set(trained.values_list("game", flat=True))


def _dialogues(campaign: Campaign, member: Membership) -> list[GoldDialogue]:
    """Someone who also annotates is not told the checks while they have any dialogue to do."""
    golds = campaign.golds.select_related("game").defer("data", "start_data").order_by("pk")
    mine = Assignment.objects.filter(item__pool=campaign, user=member.user)
    if mine.filter(state=Assignment.State.OPEN).exists():
        golds = golds.exclude(round=None)
    trained = trained_on_games(campaign)
    found = {
        gold.game_id: GoldDialogue(
            dialogue=gold.game.dialogue_id,
            game=gold.game_id,
            purpose="training" if gold.round else "check",
            round=gold.round,
            origin=gold.origin,
            trained_on=gold.game_id in trained,
            graphs=[],
        )
        for gold in golds
    }
    graphs = held(StoredGraph.objects.filter(assignment__item__pool=campaign, game__in=found))
    rows = graphs.values_list("game", "owner__username", "pk", "assignment__state")
    for game, name, pk, state in rows.order_by("owner__username"):
        found[game].graphs.append(GoldWork(name, pk, state == Assignment.State.DONE))
    return list(found.values())


def overview(campaign: Campaign, member: Membership) -> TrainingOverview:
    start_score = None
    untested = []
    if campaign.training.round and campaign.state != Pool.State.DRAFT:
        first = campaign.golds.filter(round=1)
        scores = scores_of((gold, gold.start) for gold in first)
        start_score = percent(min(scores.values(), default=1))
        if mark := campaign.training.pass_mark:
            untested = [name for name, score in scores.items() if percent(score) >= mark]
    trainees = campaign.trainees.select_related("user").order_by("user__username")
    annotators = [standing_of(campaign, each) for each in trainees]
    return TrainingOverview(
        campaign.feedback, start_score, untested, annotators, _dialogues(campaign, member)
    )


def show_feedback(campaign: Campaign, *, shown: bool) -> None:
    campaign.feedback = shown
    campaign.save(update_fields=["feedback"])
