from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import ProjectAPI, url
from annotator.accounts.models import Project, Role
from annotator.corpus.models import Target
from annotator.library.targets.building import NewTarget, delete_target, save_target
from annotator.library.targets.listing import TargetSearch, search_targets, shown_targets
from annotator.site.api import PAGING, Page, body, paginate
from annotator.site.forms import cleaned
from annotator.site.schema import form_parameters
from annotator.world.blocks import Block, to_blocks


class TargetRow(Struct):
    id: int
    name: str  # as its corpus has it
    corpus: str
    split: str
    blocks: list[Block]
    built_here: bool
    url: str  # its page


class TargetPage(Page[TargetRow]):
    pass


def _row(project: Project, target: Target) -> TargetRow:
    return TargetRow(
        id=target.pk,
        name=target.own_name,
        corpus=target.corpus.name,
        split=target.split,
        blocks=to_blocks(target.world),
        built_here=target.built_here,
        url=url("target", project, target.pk),
    )


class _TargetAPI(ProjectAPI):
    role = Role.REVIEWER
    write_role = Role.MANAGER


class Targets(_TargetAPI):
    @extend_schema(
        operation_id="targets_list",
        summary="Search the targets",
        parameters=[*PAGING, *form_parameters(TargetSearch)],
        responses=TargetPage,
    )
    def get(self, request: Request) -> Response:
        found = search_targets(self.project, **cleaned(TargetSearch(request.query_params)))
        return paginate(request, found, lambda target: _row(self.project, target))

    @extend_schema(summary="Save a new target", request=NewTarget, responses={201: TargetRow})
    def post(self, request: Request) -> Response:
        target = save_target(project=self.project, new=body(request, NewTarget))
        return Response(_row(self.project, target), status=201)


class OneTarget(_TargetAPI):
    @extend_schema(summary="A target", responses=TargetRow)
    def get(self, request: Request, pk: int) -> Response:
        return Response(_row(self.project, get_object_or_404(shown_targets(self.project), pk=pk)))

    @extend_schema(summary="Delete an unused target that was built here", responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        delete_target(project=self.project, pk=pk)
        return Response(status=204)
