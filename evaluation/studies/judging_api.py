"""All that an evaluator can ask for. Sheets go by the evaluator's own numbers, and candidates by their place,
so no id says anything about a scenario or a system."""

from typing import Annotated

import msgspec
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, url
from annotator.accounts.models import Membership, Role
from annotator.assignments.models import Assignment, Pool
from annotator.assignments.pools import pools_for
from annotator.site.api import body
from annotator.world.scene import Scene
from evaluation.protocol.design import Crowd
from evaluation.studies.judging import LOCKED, Draft, Submission, save_draft, submit
from evaluation.studies.models import Participant, Scenario, Sheet, Study
from evaluation.studies.participants import participant_of
from evaluation.studies.serving import Ending, is_locked, next_sheet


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


class Position(Struct, forbid_unknown_fields=True):
    on_screen: Annotated[int, Meta(ge=0, le=10**9)] | None = None


class Next(Struct):
    """Either a sheet or an ending."""

    sheet: SheetView | None
    ending: Ending | None
    judged: int
    completion: Crowd | None = None
    last_url: str | None = None  # for going back from an ending


class Saved(Struct):
    revision: int


def studies_to_judge(member: Membership) -> QuerySet[Study]:
    return pools_for(member, Study.objects.exclude(state=Pool.State.DRAFT).select_related("project"))


def sheet_view(sheet: Sheet) -> SheetView:
    study, number = sheet.participant.study, sheet.number
    scenario = Scenario.objects.select_related("item__game__target", "version").get(pk=sheet.assignment.item_id)
    texts = dict(scenario.shown.values_list("pk", "text"))
    latest = sheet.judgments.filter(revision=sheet.revision).first()
    work = Draft(revision=sheet.revision)
    if sheet.draft:
        work = msgspec.convert(sheet.draft, Draft)
    elif latest:
        work = Draft(revision=sheet.revision, answers=latest.answers, comment=latest.comment, seconds=latest.seconds)
    work.answers = work.answers or [{} for _ in sheet.order]

    def link(name: str, to: int) -> str:
        return url(name, study.project, study.pk, to)

    return SheetView(
        number,
        scenario.scene(study.design.context),
        [texts[pk] for pk in sheet.order],
        work,
        judged=sheet.assignment.state == Assignment.State.DONE,
        skipped=latest.skipped if latest else "",
        locked=LOCKED if is_locked(sheet) else "",
        draft_url=link("api-draft", number),
        submit_url=link("api-judgments", number),
        earlier_url=link("api-sheet", number - 1) if number > 1 else None,
        later_url=link("api-sheet", number + 1)
        if sheet.participant.sheets.filter(number__gt=number, revision__gt=0).exists()
        else None,
    )


class JudgingAPI(ProjectAPI):
    role = Role.EVALUATOR

    def participant(self, pk: int) -> Participant:
        return participant_of(get_object_or_404(studies_to_judge(self.member), pk=pk), self.member.user)

    def sheet(self, pk: int, number: int) -> Sheet:
        return get_object_or_404(self.participant(pk).sheets, number=number)


class NextSheet(JudgingAPI):
    @extend_schema(
        summary="Claim a scenario to judge, or the one after that on screen", request=Position, responses=Next
    )
    def post(self, request: Request, pk: int) -> Response:
        participant = self.participant(pk)
        on_screen = body(request, Position).on_screen if request.stream else None
        found = next_sheet(participant=participant, on_screen=on_screen)
        judged = participant.sheets.filter(assignment__state=Assignment.State.DONE).count()
        if isinstance(found, Sheet):
            return Response(Next(sheet_view(found), None, judged))
        complete = judged > 0 and on_screen is None and found != "paused" and self.member.user.is_guest
        last = participant.sheets.count()
        last_url = url("api-sheet", self.project, pk, last) if last else None
        return Response(Next(None, found, judged, participant.study.design.crowd if complete else None, last_url))


class OneSheet(JudgingAPI):
    @extend_schema(summary="A scenario that you were sent, with your answers", responses=SheetView)
    def get(self, request: Request, pk: int, number: int) -> Response:
        return Response(sheet_view(self.sheet(pk, number)))


class SheetDraft(JudgingAPI):
    @extend_schema(summary="Keep unfinished answers", request=Draft, responses={204: None})
    def put(self, request: Request, pk: int, number: int) -> Response:
        save_draft(participant=self.sheet(pk, number).participant, number=number, draft=body(request, Draft))
        return Response(status=204)


class SheetJudgments(JudgingAPI):
    @extend_schema(summary="Judge or skip a scenario", request=Submission, responses=Saved)
    def post(self, request: Request, pk: int, number: int) -> Response:
        participant, submission = self.sheet(pk, number).participant, body(request, Submission)
        revision = submit(participant=participant, number=number, submission=submission, unblinded=self.member.reviews)
        return Response(Saved(revision))


class PracticeDone(JudgingAPI):
    @extend_schema(summary="Record that you have done the practice round", request=None, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        Participant.objects.filter(pk=self.participant(pk).pk).update(introduced=True)
        return Response(status=204)
