"""Setting up and running studies from a script."""

from functools import partial
from typing import Any, Literal

from django.db.models import QuerySet
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Struct
from msgspec.structs import asdict
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, url
from annotator.assignments.models import Pool
from annotator.assignments.pools import set_state
from annotator.errors import ConflictError, UserError
from annotator.jobs.apart import wait_apart
from annotator.progress import Progress
from annotator.site.api import PAGING, Page, body, is_set, paginate
from annotator.site.schema import FILE, multipart
from evaluation.protocol.design import StudyFile
from evaluation.studies import opening
from evaluation.studies.changes import OPENED
from evaluation.studies.chats.exchanges import ChatUse, chat_use
from evaluation.studies.downloads import contents_of
from evaluation.studies.drafts import making
from evaluation.studies.models import Study
from evaluation.studies.ordering import carry_out, is_large, require_idle
from evaluation.studies.orders import Load, Open, Order, SendOutputs
from evaluation.studies.previews import Preview
from evaluation.studies.records import study_file
from evaluation.studies.selectors import studies_with_progress
from evaluation.studies.uploads import Upload


class StudyRow(Struct):
    id: int
    name: str
    state: str
    demo: bool
    systems: list[str]
    scenarios: int
    evaluators: int  # for each scenario
    judgments: int
    url: str


class StudyDetail(StudyRow):
    problems: list[str]  # what keeps a draft from opening
    chats: list[ChatUse]
    corpora: list[str]  # empty for the demo


class StudyPage(Page[StudyRow]):
    pass


class StateChange(Struct, forbid_unknown_fields=True):
    state: Literal["open", "paused", "closed"]


class StudyAPI(ProjectAPI):
    def studies(self) -> QuerySet[Study]:
        return studies_with_progress(self.project).order_by("pk")

    def carry_out(self, study: Study, order: Order) -> Any:
        require_idle(study)
        if is_large(study, order):
            return carry_out(study, order, self.member.user, wait_apart)
        return carry_out(study, order, self.member.user)

    def study(self, pk: int) -> Study:
        return get_object_or_404(self.studies(), pk=pk)

    def row(self, study: Study) -> StudyRow:
        counts = vars(study)
        return StudyRow(
            id=study.pk,
            name=study.name,
            state=study.state,
            demo=study.demo_id is not None,
            systems=[system.name for system in study.design.systems],
            scenarios=counts["size"],
            evaluators=study.overlap,
            judgments=counts["finished"],
            url=url("api-study", self.project, study.pk),
        )

    def detail_of(self, pk: int, status: int = 200) -> Response:
        study = self.study(pk)
        problems = opening.problems(study) if study.state == Pool.State.DRAFT else []
        row = asdict(self.row(study))
        corpora = study.corpus_names()
        detail = StudyDetail(**row, problems=problems, chats=chat_use(study), corpora=corpora)
        return Response(detail, status=status)


class Studies(StudyAPI):
    @extend_schema(
        summary="List studies", operation_id="studies_list", parameters=PAGING, responses=StudyPage
    )
    def get(self, request: Request) -> Response:
        return paginate(request, self.studies(), self.row)

    @extend_schema(
        summary="Make a draft from a study file", request=StudyFile, responses={201: StudyDetail}
    )
    def post(self, request: Request) -> Response:
        data = request.stream.read() if request.stream else b""
        with making(self.project, "Request") as study:
            self.carry_out(study, Load(Upload("Request", data)))
        return self.detail_of(study.pk, 201)


class OneStudy(StudyAPI):
    @extend_schema(summary="A study's state and progress", responses=StudyDetail)
    def get(self, request: Request, pk: int) -> Response:
        return self.detail_of(pk)

    @extend_schema(
        summary="Open, pause or close a study", request=StateChange, responses=StudyDetail
    )
    def patch(self, request: Request, pk: int) -> Response:
        study = self.study(pk)
        state = Pool.State(body(request, StateChange).state)
        if (study.state, state) == (Pool.State.DRAFT, Pool.State.OPEN):
            self.carry_out(study, Open())
        else:
            set_state(pool=study, state=state)
        return self.detail_of(pk)


class File(StudyAPI):
    @extend_schema(summary="The whole study as one file", responses=StudyFile)
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        study = self.study(pk)
        if (wanted := contents_of(study, "study")).is_small:
            return Response(study_file(study))
        return FileResponse(wanted.open(), content_type="application/json")


class Scenarios(StudyAPI):
    @extend_schema(
        summary="Each scenario's context and world", responses={(200, "application/jsonl"): bytes}
    )
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        if (wanted := contents_of(self.study(pk), "scenarios")).is_small:
            return HttpResponse(wanted.compute(), content_type="application/jsonl")
        return FileResponse(wanted.open(), content_type="application/jsonl")


def _preview(order: SendOutputs, study: Study, progress: Progress) -> Preview:
    return order.preview(study)


class Outputs(StudyAPI):
    parser_classes = [MultiPartParser]

    @extend_schema(
        summary="Upload a system's outputs to a draft",
        parameters=[
            OpenApiParameter("preview", bool, description="Check the file, and store nothing."),
            OpenApiParameter(
                "sample", bool, description="First draw the scenarios again, from the file's rows."
            ),
        ],
        request=multipart("file", file=FILE, system={"type": "string"}),
        responses=Preview,
    )
    def post(self, request: Request, pk: int) -> Response:
        study = self.study(pk)
        files = request.FILES.getlist("file")
        if not files:
            raise UserError("Send the outputs as the form field `file`.")
        upload = Upload.of(files[0], request.POST.get("system", ""))
        order = SendOutputs(upload, sample=is_set(request.GET, "sample"))
        if not is_set(request.GET, "preview"):
            return Response(self.carry_out(study, order))
        if order.sample and study.state != Pool.State.DRAFT:
            raise ConflictError(OPENED)
        if is_large(study, order):
            return Response(wait_apart(partial(_preview, order, study)))
        return Response(order.preview(study))
