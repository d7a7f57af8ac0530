"""A sheet as its evaluator is sent it. The practice round and the preview share its parts."""

from collections.abc import Sequence

import msgspec
from django.db.models import QuerySet
from django.http import Http404
from msgspec import Struct

from annotator.accounts.access import url
from annotator.assignments.models import Assignment
from annotator.site.prepared import Blank, Prepared
from annotator.world.game import Event, Message
from annotator.world.scene import Scene
from annotator.world.shown_acts import ShownAct, show_acts
from evaluation.protocol.acts import read_act
from evaluation.protocol.design import Design
from evaluation.studies.dealing import shown_texts
from evaluation.studies.judging import Draft, why_frozen
from evaluation.studies.models import Scenario, Sheet

_OF_BACKDROP = ("arena_data", "architect", "builder", "language")


class Earlier(Struct):
    """How much came before the scene's first event."""

    messages: int
    moves: int
    url: str | None  # of the scene that holds it all


class SheetView(Struct):
    number: int
    scene: Scene
    candidates: list[str]
    work: Draft  # the draft, or else the latest judgment
    judged: bool
    skipped: str
    locked: str  # why it can no longer be changed, if it cannot
    draft_url: str
    submit_url: str
    earlier_url: str | None
    later_url: str | None
    url: str
    drafted: bool  # whether `work` is a draft, which does not count
    acts: list[ShownAct] | None = None  # in a Builder study, one for each candidate
    earlier: Earlier | None = None  # if there is more than the scene, and the study lets you see it


@Prepared
def _scenario(item: Blank) -> QuerySet[Scenario]:
    of_game = ("start", "target__blocks", *(f"corpus__{name}" for name in _OF_BACKDROP))
    needed = ("item__moment", "version__data", *(f"item__game__{name}" for name in of_game))
    rows = Scenario.objects.filter(pk=item)
    return rows.select_related("item__game__target", "item__game__corpus", "version").only(*needed)


@Prepared
def _answered_after(participant: Blank, number: Blank) -> QuerySet[Sheet, tuple[int]]:
    later = Sheet.objects.filter(participant=participant, number__gt=number, revision__gt=0)
    return later.values_list("pk")[:1]


def acts_of(texts: Sequence[str], scene: Scene, design: Design) -> list[ShownAct] | None:
    if design.role != "builder":
        return None
    return show_acts(map(read_act, texts), scene, net=design.net_effects)


def earlier_than(scene: Scene, so_far: Sequence[Event], url: str | None = None) -> Earlier | None:
    """`so_far` is the game up to the scene's end. None if the scene holds all of it."""
    before = so_far[: len(so_far) - len(scene.events)]
    messages = sum(isinstance(event, Message) for event in before)
    return Earlier(messages, len(before) - messages, url) if before else None


def sheet_view(sheet: Sheet) -> SheetView:
    study = sheet.participant.study
    number = sheet.number
    [scenario] = _scenario(sheet.assignment.item_id)
    texts = dict(shown_texts(scenario.pk))
    latest = sheet.judgments.get(revision=sheet.revision) if sheet.revision else None
    work = Draft(revision=sheet.revision)
    if sheet.draft:
        work = msgspec.convert(sheet.draft, Draft)
    elif latest:
        work.answers = latest.answers
        work.comment = latest.comment
        work.seconds = latest.seconds
    work.answers = work.answers or [{} for _ in sheet.order]
    has_later = _answered_after(sheet.participant_id, number)

    def link(name: str, to: int) -> str:
        return url(name, study.project, study.pk, to)

    design = study.design
    scene = scenario.scene(design)
    candidates = [texts[pk] for pk in sheet.order]
    earlier = None
    if design.earlier_context:
        so_far = scenario.version.events[: scenario.item.moment]
        earlier = earlier_than(scene, so_far, link("api-sheet-context", number))
    return SheetView(
        number,
        scene,
        candidates,
        work,
        judged=sheet.assignment.state == Assignment.State.DONE,
        skipped=latest.skipped if latest else "",
        locked=why_frozen(sheet),
        draft_url=link("api-draft", number),
        submit_url=link("api-judgments", number),
        earlier_url=link("api-sheet", number - 1) if number > 1 else None,
        later_url=link("api-sheet", number + 1) if has_later else None,
        url=link("api-sheet", number),
        drafted=bool(sheet.draft),
        acts=acts_of(candidates, scene, design),
        earlier=earlier,
    )


def whole_scene(sheet: Sheet) -> Scene:
    """From the start of the game, if the study lets evaluators see that."""
    design = sheet.participant.study.design
    if not design.earlier_context:
        raise Http404
    [scenario] = _scenario(sheet.assignment.item_id)
    return scenario.scene(design, whole=True)
