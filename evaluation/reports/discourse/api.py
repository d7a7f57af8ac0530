from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Role
from annotator.discourse.campaigns.selectors import find_campaign
from annotator.site.api import PAGING, Page, paginate
from annotator.site.forms import cleaned
from annotator.site.schema import form_parameters
from evaluation.reports.discourse.forms import CasesForm, GraphSetForm, LinkForm, ScopeForm
from evaluation.reports.discourse.links import FoundLink, search_links
from evaluation.reports.discourse.paper_tables import PaperTables, paper_tables
from evaluation.reports.discourse.report import CampaignReport, Disagreement, campaign_report
from evaluation.reports.discourse.tables import Labels
from evaluation.reports.discourse.views import visible_cases


class CasePage(Page[Disagreement]):
    pass


class LinkPage(Page[FoundLink]):
    pass


class _ReportAPI(ProjectAPI):
    role = Role.REVIEWER


class Report(_ReportAPI):
    @extend_schema(summary="A campaign's report", parameters=form_parameters(ScopeForm), responses=CampaignReport)
    def get(self, request: Request, pk: int) -> Response:
        return Response(campaign_report(find_campaign(self.member, pk), **cleaned(ScopeForm(request.query_params))))


class Cases(_ReportAPI):
    @extend_schema(
        summary="The cases in a cell of the confusion matrix",
        parameters=[*PAGING, *form_parameters(CasesForm)],
        responses=CasePage,
    )
    def get(self, request: Request, pk: int) -> Response:
        campaign, choices = find_campaign(self.member, pk), cleaned(CasesForm(request.query_params))
        return paginate(request, visible_cases(self.member, campaign, choices))


class GraphTables(_ReportAPI):
    @extend_schema(
        summary="The MSDC paper's Tables 1 to 3 for a set of graphs",
        parameters=form_parameters(GraphSetForm),
        responses=PaperTables,
    )
    def get(self, request: Request) -> Response:
        return Response(paper_tables(GraphSetForm(self.member, request.query_params).graphs(), Labels(self.project)))


class Links(_ReportAPI):
    @extend_schema(summary="Search links", parameters=[*PAGING, *form_parameters(LinkForm)], responses=LinkPage)
    def get(self, request: Request) -> Response:
        form = LinkForm(self.member, request.query_params)
        return paginate(request, list(search_links(form.graphs(), form.query(), form.labels)))
