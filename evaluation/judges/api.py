"""Model judges from a script."""

from functools import partial
from typing import Annotated, Any, Literal

import msgspec
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Meta, Struct
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.errors import UserError
from annotator.jobs.apart import wait_apart
from annotator.jobs.api import JobStatus, job_status
from annotator.site.api import PAGING, Page, body, is_set, paginate
from annotator.site.schema import FILE, multipart
from evaluation.judges import changes, tasks
from evaluation.judges.downloads import template_of
from evaluation.judges.forms import upload_of
from evaluation.judges.models import Judge
from evaluation.judges.prompts import JudgeChat
from evaluation.judges.records import judges_in
from evaluation.judges.standing import JudgeRow, judge_row, judge_rows
from evaluation.judges.uploading import AnswersPreview, is_large, preview_answers, store_answers
from evaluation.studies.models import Study
from evaluation.studies.selectors import find_study
from evaluation.studies.uploads import Upload

Count = Annotated[int, Meta(ge=1, le=10**9)]
_PREVIEW = OpenApiParameter("preview", bool, description="Check them, and store nothing.")


class JudgePage(Page[JudgeRow]):
    pass


class NewJudge(Struct, forbid_unknown_fields=True):
    name: str
    chat: JudgeChat


class JudgeTrial(NewJudge):
    scenario: Count = 1


class JudgeAction(Struct, forbid_unknown_fields=True):
    action: Literal["go_on", "ask_again"]


class ModelEvaluator(Struct, forbid_unknown_fields=True):
    evaluator: Count  # 3 for E3
    name: str


class JudgeAnswers(Struct, forbid_unknown_fields=True):
    name: str
    rows: Annotated[list[dict[str, Any]], Meta(min_length=1)]  # as in a file of answers


class JudgeAPI(ProjectAPI):
    def study(self, pk: int) -> Study:
        return find_study(self.project, pk)

    def judge(self, pk: int, judge: int) -> Judge:
        return get_object_or_404(judges_in(self.study(pk)), pk=judge)

    def row(self, judge: Judge, status: int = 200) -> Response:
        if (row := judge_row(judge.study, judge.pk)) is None:
            raise Http404
        return Response(row, status=status)

    def take(self, request: Request, study: Study, upload: Upload) -> Response:
        only_checks = is_set(request.GET, "preview")
        work = partial(preview_answers if only_checks else store_answers, study, upload)
        return Response(wait_apart(work) if is_large(study, upload.rows) else work())


class Judges(JudgeAPI):
    @extend_schema(
        summary="List a study's model judges and metrics",
        operation_id="studies_judges_list",
        parameters=PAGING,
        responses=JudgePage,
    )
    def get(self, request: Request, pk: int) -> Response:
        return paginate(request, judge_rows(self.study(pk)))

    @extend_schema(
        summary="Have a chat model judge a study", request=NewJudge, responses={201: JudgeRow}
    )
    def post(self, request: Request, pk: int) -> Response:
        study = self.study(pk)
        given = body(request, NewJudge)
        judge = changes.save_chat_judge(study=study, name=given.name, chat=given.chat, editing=None)
        tasks.queue_judge(judge, self.member.user)
        return self.row(judge, 201)


class OneJudge(JudgeAPI):
    @extend_schema(summary="How far a judge has come", responses=JudgeRow)
    def get(self, request: Request, pk: int, judge: int) -> Response:
        return self.row(self.judge(pk, judge))

    @extend_schema(
        summary="Ask a chat judge about what it lacks",
        operation_id="studies_judges_ask",
        request=JudgeAction,
        responses=JudgeRow,
    )
    def post(self, request: Request, pk: int, judge: int) -> Response:
        found = self.judge(pk, judge)
        again = body(request, JudgeAction).action == "ask_again"
        tasks.queue_judge(found, self.member.user, again=again)
        return self.row(found)

    @extend_schema(summary="Remove a judge, with its answers", responses={204: None})
    def delete(self, request: Request, pk: int, judge: int) -> Response:
        changes.remove_judge(judge=self.judge(pk, judge))
        return Response(status=204)


class Trial(JudgeAPI):
    @extend_schema(
        summary="Try a chat judge on one scenario", request=JudgeTrial, responses={202: JobStatus}
    )
    def post(self, request: Request, pk: int) -> Response:
        study = self.study(pk)
        given = body(request, JudgeTrial)
        job = tasks.queue_trial(study, given.name, given.chat, given.scenario, self.member.user)
        return Response(job_status(job), status=202)


class JudgeItems(JudgeAPI):
    @extend_schema(
        summary="Each item to judge, with its scene in words and without its system",
        responses={(200, "application/jsonl"): bytes},
    )
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        if (wanted := template_of(self.study(pk), "jsonl")).is_small:
            return HttpResponse(wanted.compute(), content_type="application/jsonl")
        return FileResponse(wanted.open(), content_type="application/jsonl")


class Answers(JudgeAPI):
    @extend_schema(
        summary="Send a model's answers or a metric's scores",
        parameters=[_PREVIEW],
        request=JudgeAnswers,
        responses=AnswersPreview,
    )
    def post(self, request: Request, pk: int) -> Response:
        study = self.study(pk)
        given = body(request, JudgeAnswers)
        upload = Upload("Request", msgspec.json.encode(given.rows), given.name)
        return self.take(request, study, upload)


class AnswersFile(JudgeAPI):
    parser_classes = [MultiPartParser]

    @extend_schema(
        summary="Upload a file of a model's answers or a metric's scores",
        parameters=[_PREVIEW],
        request=multipart("file", file=FILE, name={"type": "string"}),
        responses=AnswersPreview,
    )
    def post(self, request: Request, pk: int) -> Response:
        study = self.study(pk)
        if not (files := request.FILES.getlist("file")):
            raise UserError("Send the answers as the form field `file`.")
        return self.take(request, study, upload_of(files[0], request.POST.get("name", "")))


class Evaluator(JudgeAPI):
    @extend_schema(
        summary="Say that an evaluator was really a model",
        request=ModelEvaluator,
        responses={201: JudgeRow},
    )
    def post(self, request: Request, pk: int) -> Response:
        study = self.study(pk)
        given = body(request, ModelEvaluator)
        judge = changes.adopt_evaluator(study=study, number=given.evaluator, name=given.name)
        return self.row(judge, 201)
