from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Role
from annotator.discourse.campaigns.selectors import find_campaign
from annotator.site.api import PAGING, Page, paginate
from annotator.site.schema import form_parameters
from evaluation.reports.discourse.campaign_files import campaign_file, keyed_report
from evaluation.reports.discourse.cases import Disagreement, find_cases
from evaluation.reports.discourse.computing import report_of
from evaluation.reports.discourse.forms import CasesForm, GraphSetForm, LinkForm, ScopeForm
from evaluation.reports.discourse.found_labels import FoundLabel
from evaluation.reports.discourse.keyed import CampaignReport, PaperTables, keyed_graph_set
from evaluation.reports.discourse.label_cases import LabelCase, find_label_cases
from evaluation.reports.discourse.label_forms import LabelCasesForm, LabelForm
from evaluation.reports.discourse.label_search import found_labels, label_search_of
from evaluation.reports.discourse.link_search import found_links, search_of
from evaluation.reports.discourse.links import FoundLink
from evaluation.reports.discourse.reporting import tables_of
from evaluation.reports.files.catalogue import CAMPAIGN_FILES

_NAMES = OpenApiParameter("names", int, description="1 gives names, except in the bundle.")
_FILES = ", ".join(CAMPAIGN_FILES)


class CasePage(Page[Disagreement]):
    pass


class LinkPage(Page[FoundLink]):
    pass


class LabelCasePage(Page[LabelCase]):
    pass


class LabelPage(Page[FoundLabel]):
    pass


class _ReportAPI(ProjectAPI):
    role = Role.REVIEWER


class Report(_ReportAPI):
    @extend_schema(
        summary="A campaign's report",
        parameters=form_parameters(ScopeForm),
        responses=CampaignReport,
    )
    def get(self, request: Request, pk: int) -> HttpResponse:
        campaign = find_campaign(self.member, pk)
        scope = ScopeForm(request.query_params).scope()
        return HttpResponse(keyed_report(campaign, scope), content_type="application/json")


class CampaignExport(_ReportAPI):
    @extend_schema(
        summary="Download a campaign's results",
        description=f"`file` is one of {_FILES}, or a table's key with `.csv` or `.svg`.",
        parameters=[*form_parameters(ScopeForm), _NAMES],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, pk: int, file: str) -> HttpResponseBase:
        campaign = find_campaign(self.member, pk)
        scope = ScopeForm(request.query_params).scope()
        names = request.query_params.get("names") == "1"
        wanted, name, extension = campaign_file(self.member, campaign, scope, file, names=names)
        return wanted.download(name, extension)


class Cases(_ReportAPI):
    @extend_schema(
        summary="The cases in a cell of the confusion matrix",
        parameters=[*PAGING, *form_parameters(CasesForm)],
        responses=CasePage,
    )
    def get(self, request: Request, pk: int) -> Response:
        campaign = find_campaign(self.member, pk)
        form = CasesForm(request.query_params)
        report = report_of(campaign, form.scope()).value()
        return paginate(request, find_cases(self.member, report, **form.cell()))


class GraphSetTables(_ReportAPI):
    @extend_schema(
        summary="The MSDC paper's Tables 1 to 3 for a set of graphs",
        parameters=form_parameters(GraphSetForm),
        responses=PaperTables,
    )
    def get(self, request: Request) -> Response:
        choice = GraphSetForm(self.member, request.query_params).choice()
        return Response(keyed_graph_set(tables_of(self.project, choice).value()))


class Links(_ReportAPI):
    @extend_schema(
        summary="Search links", parameters=[*PAGING, *form_parameters(LinkForm)], responses=LinkPage
    )
    def get(self, request: Request) -> Response:
        form = LinkForm(self.member, request.query_params)
        hits = search_of(self.project, form.choice(), form.query()).value()
        return paginate(request, found_links(self.member, hits, form.query()))


class LabelCases(_ReportAPI):
    @extend_schema(
        summary="The cases in a cell of the confusion matrix of labels",
        parameters=[*PAGING, *form_parameters(LabelCasesForm)],
        responses=LabelCasePage,
    )
    def get(self, request: Request, pk: int) -> Response:
        campaign = find_campaign(self.member, pk)
        form = LabelCasesForm(request.query_params)
        report = report_of(campaign, form.scope()).value()
        return paginate(request, find_label_cases(self.member, report, **form.cell()))


class Labels(_ReportAPI):
    @extend_schema(
        summary="Search labels and spans",
        parameters=[*PAGING, *form_parameters(LabelForm)],
        responses=LabelPage,
    )
    def get(self, request: Request) -> Response:
        form = LabelForm(self.member, request.query_params)
        hits = label_search_of(self.project, form.choice(), form.query()).value()
        return paginate(request, found_labels(self.member, hits, form.query()))
