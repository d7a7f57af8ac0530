"""All that an evaluator can ask for. Sheets go by the evaluator's own numbers, and candidates by
their place, so no id says anything about a scenario or a system."""

from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, url
from annotator.accounts.models import Membership, Role
from annotator.assignments.models import Assignment, Pool
from annotator.assignments.pools import open_to
from annotator.site.api import body
from annotator.site.prepared import Blank, Prepared
from annotator.world.scene import Scene
from evaluation.protocol.crowd import Completion, Outcome
from evaluation.studies.crowd_sessions import followed_by
from evaluation.studies.endings import completion_for, note_outcome, outcome_of
from evaluation.studies.judging import (
    Draft,
    Position,
    Submission,
    discard_draft,
    save_draft,
    sheet_of,
    submit,
    uncounted_drafts,
)
from evaluation.studies.judging_sheets import SheetView, sheet_view, whole_scene
from evaluation.studies.models import Participant, Sheet, Study
from evaluation.studies.participants import participant_of
from evaluation.studies.questionnaires import is_asked_after
from evaluation.studies.screening import finish_practice
from evaluation.studies.serving import (
    Ending,
    count_sheets,
    last_number,
    leave,
    next_sheet,
)


class Unfinished(Struct):
    """A draft, which does not count: a change after submitting, or answers that came too late."""

    url: str
    draft_url: str
    locked: str  # for first answers: why they can no longer be submitted


class Next(Struct):
    """Either a sheet or an ending."""

    sheet: SheetView | None
    ending: Ending | None
    judged: int
    completion: Completion | None = None
    last_url: str | None = None  # for going back from an ending
    guest: bool = False  # at an ending: whether they came by the crowd link
    outcome: Outcome | None = None  # what the ending amounts to for a guest
    unfinished: list[Unfinished] = []  # at an ending
    questionnaire_url: str | None = None  # a page of last questions, which the code follows


class Saved(Struct, omit_defaults=True):
    revision: int
    next: Next | None = None  # if the submission asked


@Prepared
def _study(pk: Blank, project: Blank, user: Blank, *, guest: bool) -> QuerySet[Study]:
    studies = Study.objects.filter(open_to(user, guest=guest), pk=pk, project=project)
    return studies.exclude(state=Pool.State.DRAFT)


def study_to_judge(member: Membership, pk: int) -> Study:
    study = _study.first(pk, member.project_id, member.user_id, guest=member.user.is_guest)
    if study is None or (member.user.is_guest and pk not in followed_by(member.user)):
        raise Http404
    study.project = member.project
    return study


def unfinished_view(participant: Participant) -> list[Unfinished]:
    study = participant.study
    return [
        Unfinished(
            url("api-sheet", study.project, study.pk, number),
            url("api-draft", study.project, study.pk, number),
            locked,
        )
        for number, locked in uncounted_drafts(participant).items()
    ]


def ending_view(participant: Participant, ending: Ending, *, final: bool = True) -> Next:
    """An ending is not final, and earns no code, while a scenario is still on screen."""
    study = participant.study
    last = last_number(participant)
    judged = count_sheets(participant, Assignment.State.DONE)
    view = Next(None, ending, judged, guest=participant.user.is_guest)
    if last and ending != "left":  # a scenario on screen would claim its place again
        view.last_url = url("api-sheet", study.project, study.pk, last)
    view.unfinished = unfinished_view(participant)
    if final and view.guest and (crowd := study.design.crowd):
        view.outcome = outcome_of(participant, ending, judged)
        view.completion = completion_for(crowd, ending, view.outcome, judged)
        note_outcome(participant, view.outcome)
    if final and is_asked_after(participant, ending, judged):
        view.questionnaire_url = url("study-questions-after", study.project, study.pk)
        view.completion = None
    return view


class JudgingAPI(ProjectAPI):
    role = Role.EVALUATOR

    def participant(self, pk: int) -> Participant:
        return participant_of(study_to_judge(self.member, pk), self.member.user)

    def next_view(
        self, participant: Participant, found: Sheet | Ending, position: Position
    ) -> Next:
        if isinstance(found, Sheet):
            return Next(sheet_view(found), None, count_sheets(participant, Assignment.State.DONE))
        return ending_view(participant, found, final=position.on_screen is None)


class NextSheet(JudgingAPI):
    @extend_schema(
        summary="Claim a scenario to judge, or the one after that on screen",
        request=Position,
        responses=Next,
    )
    def post(self, request: Request, pk: int) -> Response:
        participant = self.participant(pk)
        position = body(request, Position) if request.stream else Position()
        found = next_sheet(participant=participant, on_screen=position.on_screen)
        return Response(self.next_view(participant, found, position))


class Leave(JudgingAPI):
    @extend_schema(summary="Stop for now, and free your claims", request=None, responses=Next)
    def post(self, request: Request, pk: int) -> Response:
        participant = self.participant(pk)
        return Response(ending_view(participant, leave(participant=participant)))


class OneSheet(JudgingAPI):
    @extend_schema(summary="A scenario that you were sent, with your answers", responses=SheetView)
    def get(self, request: Request, pk: int, number: int) -> Response:
        return Response(sheet_view(sheet_of(self.participant(pk), number)))


class SheetContext(JudgingAPI):
    @extend_schema(summary="A scenario's scene from the start of its game", responses=Scene)
    def get(self, request: Request, pk: int, number: int) -> Response:
        return Response(whole_scene(sheet_of(self.participant(pk), number)))


class SheetDraft(JudgingAPI):
    @extend_schema(summary="Keep unfinished answers", request=Draft, responses={204: None})
    def put(self, request: Request, pk: int, number: int) -> Response:
        save_draft(participant=self.participant(pk), number=number, draft=body(request, Draft))
        return Response(status=204)

    @extend_schema(summary="Give up unfinished answers", responses={204: None})
    def delete(self, request: Request, pk: int, number: int) -> Response:
        discard_draft(participant=self.participant(pk), number=number)
        return Response(status=204)


class SheetJudgments(JudgingAPI):
    @extend_schema(summary="Judge or skip a scenario", request=Submission, responses=Saved)
    def post(self, request: Request, pk: int, number: int) -> Response:
        participant = self.participant(pk)
        submission = body(request, Submission)
        revision, found = submit(
            participant=participant,
            number=number,
            submission=submission,
            unblinded=self.member.reviews,
        )
        saved = Saved(revision)
        if found and submission.next:
            saved.next = self.next_view(participant, found, submission.next)
        return Response(saved)


class PracticeDone(JudgingAPI):
    @extend_schema(
        summary="Record that you have done the practice round", request=None, responses={204: None}
    )
    def post(self, request: Request, pk: int) -> Response:
        finish_practice(participant=self.participant(pk))
        return Response(status=204)
