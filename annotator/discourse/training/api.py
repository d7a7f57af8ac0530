from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Role
from annotator.discourse.campaigns.selectors import find_campaign
from annotator.discourse.editing import find_graph
from annotator.discourse.training import differences, overview, rounds
from annotator.discourse.training.differences import Differences, Remark
from annotator.discourse.training.overview import Standing, TrainingOverview
from annotator.discourse.training.replies import NewReply
from annotator.site.api import body


class FeedbackChoice(Struct, forbid_unknown_fields=True):
    shown: bool


class OwnTraining(Struct):
    standing: Standing | None  # None if you have no training round here


class CampaignTraining(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(
        summary="A campaign's gold dialogues, and who has passed its training round",
        responses=TrainingOverview,
    )
    def get(self, request: Request, pk: int) -> Response:
        return Response(overview.overview(find_campaign(self.member, pk), self.member))


class OwnStanding(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(summary="Where you stand in a campaign's training round", responses=OwnTraining)
    def get(self, request: Request, pk: int) -> Response:
        campaign = find_campaign(self.member, pk)
        return Response(OwnTraining(overview.own_standing(campaign, self.member)))


class Decisions(ProjectAPI):
    @extend_schema(
        summary="Give an annotator another try at the training round, or let them through",
        request=rounds.Decision,
        responses=Standing,
    )
    def post(self, request: Request, pk: int) -> Response:
        campaign = find_campaign(self.member, pk)
        decision = body(request, rounds.Decision)
        trainee = rounds.decide(member=self.member, campaign=campaign, decision=decision)
        return Response(overview.standing_of(campaign, trainee))


class Feedback(ProjectAPI):
    @extend_schema(
        summary="Show annotators the approved graphs of their dialogues, or stop doing so",
        request=FeedbackChoice,
        responses=FeedbackChoice,
    )
    def post(self, request: Request, pk: int) -> Response:
        campaign = find_campaign(self.member, pk)
        choice = body(request, FeedbackChoice)
        overview.show_feedback(campaign, shown=choice.shown)
        return Response(choice)


class GraphDifferences(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(
        summary="How a submitted graph differs from the gold or approved one, with the comments",
        responses=Differences,
    )
    def get(self, request: Request, pk: int) -> Response:
        return Response(differences.differences_of(self.member, find_graph(self.member, pk)))


class Replies(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(summary="Reply to a graph's differences", request=NewReply, responses=Remark)
    def post(self, request: Request, pk: int) -> Response:
        stored = find_graph(self.member, pk)
        added = differences.reply(member=self.member, stored=stored, reply=body(request, NewReply))
        return Response(differences.remark_of(added))
