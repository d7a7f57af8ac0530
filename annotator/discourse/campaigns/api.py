from collections.abc import Callable
from datetime import datetime

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, url
from annotator.accounts.models import Role
from annotator.discourse.campaigns import reviewing
from annotator.discourse.campaigns.cautions import campaign_cautions
from annotator.discourse.campaigns.plans import CampaignPlan
from annotator.discourse.campaigns.progress import DialogueStatus, statuses
from annotator.discourse.campaigns.reviewing import Move
from annotator.discourse.campaigns.selectors import find_campaign
from annotator.discourse.campaigns.setup import create_campaign
from annotator.discourse.editing import find_graph
from annotator.discourse.models import Campaign, Handover
from annotator.discourse.training.own_work import OwnWork, own_work
from annotator.discourse.training.plans import Training
from annotator.rubrics.scheme import Scheme
from annotator.site.api import PAGING, Page, body, paginate


class CampaignRow(Struct):
    id: int
    name: str
    state: str
    start: str
    parser: str
    blank_share: float
    overlap: int
    rounds: int
    seed: int
    job_url: str | None  # the job that opens it
    scheme: Scheme
    tagger: str
    follows: int | None  # the campaign whose approved graphs it starts from
    training: Training
    feedback: bool


class CampaignPage(Page[CampaignRow]):
    pass


class CampaignDetail(Struct):
    campaign: CampaignRow
    dialogues: list[DialogueStatus]
    warnings: list[str]  # that a model which prepared it was not trained on its corpus


class OwnWorkPage(Page[OwnWork]):
    pass


class ReviewRequest(Struct):
    take_over: bool = False  # from another reviewer, keeping what they have done


class StartedReview(Struct):
    graph: int
    revision: int


class HandoverRow(Struct):
    kind: str
    author: str
    revision: int
    comment: str
    created: datetime
    guidelines: int | None  # the version that was in force


class HandoverPage(Page[HandoverRow]):
    pass


def _handover_row(handover: Handover) -> HandoverRow:
    author = str(handover.author)
    said = handover.revision, handover.comment, handover.created, handover.guidelines
    return HandoverRow(handover.kind, author, *said)


class _CampaignAPI(ProjectAPI):
    role = Role.REVIEWER

    def row(self, campaign: Campaign) -> CampaignRow:
        names = (name for name in CampaignRow.__struct_fields__ if name != "job_url")
        job_url = url("api-job", self.project, campaign.job_id) if campaign.job_id else None
        fields = {name: getattr(campaign, name) for name in names if name != "follows"}
        return CampaignRow(**fields, job_url=job_url, follows=campaign.follows_id)


class Campaigns(_CampaignAPI):
    write_role = Role.MANAGER

    @extend_schema(
        summary="List campaigns",
        operation_id="campaigns_list",
        parameters=PAGING,
        responses=CampaignPage,
    )
    def get(self, request: Request) -> Response:
        campaigns = Campaign.objects.filter(project=self.project).order_by("-pk")
        return paginate(request, campaigns, self.row)

    @extend_schema(summary="Create a campaign", request=CampaignPlan, responses={201: CampaignRow})
    def post(self, request: Request) -> Response:
        campaign = create_campaign(member=self.member, plan=body(request, CampaignPlan))
        return Response(self.row(campaign), status=201)


class OneCampaign(_CampaignAPI):
    @extend_schema(
        summary="A campaign, and where each of its dialogues stands", responses=CampaignDetail
    )
    def get(self, request: Request, pk: int) -> Response:
        campaign = find_campaign(self.member, pk)
        dialogues = statuses(campaign.entries)
        return Response(CampaignDetail(self.row(campaign), dialogues, campaign_cautions(campaign)))


class OwnAssignments(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(
        summary="Your own graphs in a campaign", parameters=PAGING, responses=OwnWorkPage
    )
    def get(self, request: Request, pk: int) -> Response:
        mine = own_work(find_campaign(self.member, pk), self.member.user)
        return paginate(request, mine)


class StartReview(_CampaignAPI):
    @extend_schema(
        summary="Start a dialogue's next round of review",
        request=ReviewRequest,
        responses=StartedReview,
    )
    def post(self, request: Request, pk: int, dialogue: int) -> Response:
        item = get_object_or_404(find_campaign(self.member, pk).items, pk=dialogue)
        take_over = body(request, ReviewRequest).take_over
        stored = reviewing.start_review(member=self.member, item=item, take_over=take_over)
        return Response(StartedReview(stored.pk, stored.revision))


class Handovers(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(
        summary="A graph's submissions, returns and approvals",
        parameters=PAGING,
        responses=HandoverPage,
    )
    def get(self, request: Request, pk: int) -> Response:
        handovers = find_graph(self.member, pk).handovers.select_related("author").defer("data")
        return paginate(request, handovers.order_by("pk"), _handover_row)


class _HandOver(ProjectAPI):
    role = Role.REVIEWER

    def hand_over(self, action: Callable[..., Handover], request: Request, pk: int) -> Response:
        return Response(_handover_row(action(member=self.member, pk=pk, move=body(request, Move))))


class Submit(_HandOver):
    role = Role.ANNOTATOR

    @extend_schema(summary="Submit your graph", request=Move, responses=HandoverRow)
    def post(self, request: Request, pk: int) -> Response:
        return self.hand_over(reviewing.submit, request, pk)


class Return(_HandOver):
    @extend_schema(
        summary="Return a submitted or approved graph, with a comment",
        request=Move,
        responses=HandoverRow,
    )
    def post(self, request: Request, pk: int) -> Response:
        return self.hand_over(reviewing.send_back, request, pk)


class Approve(_HandOver):
    @extend_schema(summary="Approve your review", request=Move, responses=HandoverRow)
    def post(self, request: Request, pk: int) -> Response:
        return self.hand_over(reviewing.approve, request, pk)
