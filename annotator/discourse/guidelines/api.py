from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Struct
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI
from annotator.accounts.models import Role
from annotator.discourse.editing import find_graph
from annotator.discourse.guidelines import examples, pictures, reading, versions
from annotator.discourse.guidelines.examples import NewExample, Settled
from annotator.discourse.guidelines.reading import ShownGuidelines
from annotator.errors import UserError
from annotator.site.api import PAGING, Page, body, paginate
from annotator.site.schema import FILE, multipart


class GuidelinesVersion(Struct, forbid_unknown_fields=True):
    version: int


class SettledPage(Page[Settled]):
    pass


class UploadedPicture(Struct):
    source: str  # for `![what it shows](source)`


class CampaignGuidelines(ProjectAPI):
    role = Role.ANNOTATOR
    write_role = Role.MANAGER

    @extend_schema(
        summary="A campaign's guidelines",
        parameters=[OpenApiParameter("version", int, description="By default, the latest.")],
        responses=ShownGuidelines,
    )
    def get(self, request: Request, pk: int) -> Response:
        campaign = reading.find_guided(self.member, pk)
        found = reading.find_version(campaign, request.GET.get("version"))
        return Response(reading.shown_to(self.member, campaign, found))

    @extend_schema(
        summary="Change a campaign's guidelines",
        request=versions.Rewrite,
        responses=GuidelinesVersion,
    )
    def post(self, request: Request, pk: int) -> Response:
        campaign = reading.find_guided(self.member, pk)
        edit = body(request, versions.Rewrite)
        saved = versions.rewrite(member=self.member, campaign=campaign, edit=edit)
        return Response(GuidelinesVersion(saved.version))


class GuidelinesRead(ProjectAPI):
    role = Role.ANNOTATOR

    @extend_schema(
        summary="Say that you have read a version of the guidelines",
        request=GuidelinesVersion,
        responses=GuidelinesVersion,
    )
    def post(self, request: Request, pk: int) -> Response:
        campaign = reading.find_guided(self.member, pk)
        read = body(request, GuidelinesVersion)
        if found := reading.find_version(campaign, str(read.version)):
            versions.mark_read(self.member, found)
        return Response(read)


class Pictures(ProjectAPI):
    parser_classes = [MultiPartParser]

    @extend_schema(
        summary="Upload a picture for guidelines",
        request=multipart("file", file=FILE),
        responses=UploadedPicture,
    )
    def post(self, request: Request) -> Response:
        if not (files := request.FILES.getlist("file")):
            raise UserError("Send the picture as the form field `file`.")
        return Response(UploadedPicture(pictures.upload(self.project, files[0])))


class Examples(ProjectAPI):
    role = Role.REVIEWER

    @extend_schema(summary="A review's settled disputes", parameters=PAGING, responses=SettledPage)
    def get(self, request: Request, pk: int) -> Response:
        stored = find_graph(self.member, pk)
        return paginate(request, examples.settled_disputes(self.member, stored))

    @extend_schema(
        summary="Add a settled dispute to the guidelines, as an example",
        request=NewExample,
        responses=GuidelinesVersion,
    )
    def post(self, request: Request, pk: int) -> Response:
        stored = find_graph(self.member, pk)
        example = body(request, NewExample)
        saved = examples.add_example(member=self.member, stored=stored, example=example)
        return Response(GuidelinesVersion(saved.version))
