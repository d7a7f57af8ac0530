"""Setting up and running studies from a script."""

from typing import Literal

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Struct
from msgspec.structs import asdict
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, url
from annotator.assignments.models import Pool
from annotator.assignments.pools import set_state, with_progress
from annotator.errors import UserError
from annotator.site.api import PAGING, Page, body, paginate
from annotator.site.schema import FILE, multipart
from evaluation.protocol.design import StudyFile
from evaluation.studies import drafts, opening
from evaluation.studies.chats.exchanges import ChatUse, chat_use
from evaluation.studies.models import Study
from evaluation.studies.previews import Preview, preview_of
from evaluation.studies.records import study_file
from evaluation.studies.scenarios import export_scenarios
from evaluation.studies.study_files import load_study
from evaluation.studies.tasks import queue_generators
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


class StudyPage(Page[StudyRow]):
    pass


class StateChange(Struct, forbid_unknown_fields=True):
    state: Literal["open", "paused", "closed"]


class StudyAPI(ProjectAPI):
    def studies(self) -> QuerySet[Study]:
        studies = Study.objects.filter(project=self.project)
        return with_progress(studies, self.member.user).order_by("pk")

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
        detail = StudyDetail(**asdict(self.row(study)), problems=problems, chats=chat_use(study))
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
        study = load_study(project=self.project, data=data, name="Request", by=self.member.user)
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
            opening.open_study(study=study)
        else:
            set_state(pool=study, state=state)
        return self.detail_of(pk)


class File(StudyAPI):
    @extend_schema(summary="The whole study as one file", responses=StudyFile)
    def get(self, request: Request, pk: int) -> Response:
        return Response(study_file(self.study(pk)))


class Scenarios(StudyAPI):
    @extend_schema(
        summary="Each scenario's context and world", responses={(200, "application/jsonl"): bytes}
    )
    def get(self, request: Request, pk: int) -> HttpResponse:
        return HttpResponse(export_scenarios(self.study(pk)), content_type="application/jsonl")


def _is_set(request: Request, flag: str) -> bool:
    return request.query_params.get(flag, "false").lower() not in ("false", "0")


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
        matched = upload.match(self.project, study.design.sampling.split)
        previewing = _is_set(request, "preview")
        with transaction.atomic():
            if _is_set(request, "sample") and matched.turns:
                sampling = study.design.sampling.from_file(upload.name)
                drafts.resample(
                    study=study, sampling=sampling, seed=study.seed, among=matched.turns
                )
                queue_generators(study, self.member.user)
            if not previewing:
                drafts.add_outputs(study=study, matched=matched)
            found = preview_of(study, matched)
            transaction.set_rollback(previewing)
        return Response(found)
