from datetime import datetime
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Struct
from msgspec.structs import replace
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Role
from annotator.formats.decoding import decode_json
from annotator.jobs.api import JobStatus, job_status
from annotator.site.api import PAGING, Page, body, paginate
from evaluation.reports.files.catalogue import POSSIBLE_FILES
from evaluation.reports.files.sheets import JsonRows
from evaluation.reports.models import Decision
from evaluation.reports.reporting import (
    LARGE,
    check_paper,
    download_name,
    download_part,
    export_for,
    report_of,
)
from evaluation.reports.review import (
    AnalysisWrite,
    DecisionWrite,
    decide,
    decisions_of,
    latest_analysis,
    save_analysis,
)
from evaluation.reports.stamps import judgment_count
from evaluation.stats.analysis import Analysis
from evaluation.stats.study_report import Report
from evaluation.studies.growth.looking import note_look
from evaluation.studies.selectors import find_study

_NAMES = OpenApiParameter(
    "names", int, description="1 adds evaluators' names to the judgments. For managers only."
)


class StudyStatistics(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        summary="Every figure of a study's report",
        description="A large study that has changed answers 202 with a job. "
        "Ask again when the job is done.",
        responses={200: Report, 202: JobStatus},
    )
    def get(self, request: Request, pk: int) -> Response:
        study = find_study(self.project, pk)
        note_look(study)
        wanted = report_of(study)
        if report := wanted.value() if judgment_count(study) <= LARGE else wanted.current():
            return Response(report)
        return Response(job_status(wanted.queue(self.member.user)), status=202)


class StudyExport(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        summary="Download a study's results",
        description=f"`file` is one of {', '.join(POSSIBLE_FILES)}, or a table's key with `.csv` "
        "or `.svg`. Only a study with spans, or with model judges, has the files of those.",
        parameters=[_NAMES],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, pk: int, file: str) -> HttpResponseBase:
        names = request.query_params.get("names") == "1"
        study = find_study(self.project, pk)
        wanted = export_for(self.member, study, file, names=names)
        return download_part(study, file) or wanted.download(*download_name(study, file))


class JudgmentPage(Page[dict[str, Any]]):
    pass


class StudyJudgments(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        summary="The answers that enter a study's statistics, one a row",
        description="The rows of the export judgments.json, which gives them all at one moment.",
        parameters=[*PAGING, _NAMES],
        responses=JudgmentPage,
    )
    def get(self, request: Request, pk: int) -> Response:
        names = request.query_params.get("names") == "1"
        study = find_study(self.project, pk)
        with export_for(self.member, study, "judgments.json", names=names).open() as file:
            return paginate(request, JsonRows(file))


class DecisionRow(Struct):
    item: int
    criterion: str
    labels: list[str]
    revision: int
    reviewer: str
    created: datetime


class DecisionPage(Page[DecisionRow]):
    pass


def _decision_row(row: Decision) -> DecisionRow:
    reviewer = row.author.label
    return DecisionRow(row.shown_id, row.criterion, row.labels, row.revision, reviewer, row.created)


class StudyDecisions(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        summary="Every revision of reviewers' decisions", parameters=PAGING, responses=DecisionPage
    )
    def get(self, request: Request, pk: int) -> Response:
        decisions = decisions_of(find_study(self.project, pk))
        return paginate(request, decisions.select_related("author"), _decision_row)

    @extend_schema(
        summary="Settle an item that has no majority", request=DecisionWrite, responses=DecisionRow
    )
    def post(self, request: Request, pk: int) -> Response:
        study = find_study(self.project, pk)
        write = body(request, DecisionWrite)
        return Response(_decision_row(decide(study=study, reviewer=self.member.user, write=write)))


class AnalysisState(Struct):
    revision: int
    analysis: Analysis


def _analysis_write(request: Request, stored: Analysis) -> AnalysisWrite:
    """A script for release 0.1.0 knows nothing of ε or the paper, and must not reset them."""
    data = request.body
    write = body(request, AnalysisWrite)
    named = decode_json(data, "Request", dict[str, Any])["analysis"]
    kept = {name: getattr(stored, name) for name in ("epsilon", "paper") if name not in named}
    return replace(write, analysis=replace(write.analysis, **kept))


class StudyAnalysis(ProjectAPI):
    @extend_schema(
        summary="A study's recoding, outcomes, ε and tables for the paper", responses=AnalysisState
    )
    def get(self, request: Request, pk: int) -> Response:
        return Response(AnalysisState(*latest_analysis(find_study(self.project, pk))))

    @extend_schema(
        summary="Replace a study's recoding, outcomes, ε and tables for the paper",
        description="`paper` lists the keys of the tables in paper.tex. Empty means the usual few. "
        "If `paper` or `epsilon` is left out, it stays as it is.",
        request=AnalysisWrite,
        responses=AnalysisState,
    )
    def put(self, request: Request, pk: int) -> Response:
        study = find_study(self.project, pk)
        stored = latest_analysis(study)[1]
        write = _analysis_write(request, stored)
        check_paper(study, [key for key in write.analysis.paper if key not in stored.paper])
        save_analysis(study=study, author=self.member.user, write=write)
        return Response(AnalysisState(*latest_analysis(study)))
