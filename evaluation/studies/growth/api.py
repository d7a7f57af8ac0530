"""Growing a study from a script."""

from typing import Annotated

from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.access import url
from annotator.site.api import body
from evaluation.protocol.design import MAX_EVALUATORS
from evaluation.protocol.waves import Wave
from evaluation.studies.api import StudyAPI
from evaluation.studies.growth import checking
from evaluation.studies.growth.actions import discard_addition, idle_addition
from evaluation.studies.growth.gathering import starting
from evaluation.studies.growth.orders import Extend, Merge
from evaluation.studies.growth.plans import Plan, pending_addition, set_evaluators
from evaluation.studies.selectors import find_study


class Addition(Struct):
    """A draft. Its own routes give its scenarios, and take outputs for them."""

    id: int
    url: str
    scenarios: int
    judgments: int  # that it will ask of people
    problems: list[str]  # what keeps it from being added
    warnings: list[str]


class Growth(Struct):
    evaluators: int  # for each scenario
    looked: bool  # whether results have been looked at
    waves: list[Wave]
    addition: Addition | None


class EvaluatorCount(Struct, forbid_unknown_fields=True):
    evaluators: Annotated[int, Meta(ge=1, le=MAX_EVALUATORS)]  # the new number for each scenario


class GrowthAPI(StudyAPI):
    def growth(self, pk: int, status: int = 200) -> Response:
        study = find_study(self.project, pk)
        growth = Growth(study.overlap, study.looked, list(study.design.waves), None)
        if draft := pending_addition(study):
            cost = checking.cost_of(study, draft)
            growth.addition = Addition(
                id=draft.pk,
                url=url("api-study", self.project, draft.pk),
                scenarios=cost.scenarios,
                judgments=cost.judgments,
                problems=checking.problems(study, draft),
                warnings=checking.warnings(study, draft),
            )
        return Response(growth, status=status)


class StudyGrowth(GrowthAPI):
    @extend_schema(summary="A study's waves, and the addition that waits", responses=Growth)
    def get(self, request: Request, pk: int) -> Response:
        return self.growth(pk)

    @extend_schema(
        summary="Give each scenario more evaluators", request=EvaluatorCount, responses=Growth
    )
    def patch(self, request: Request, pk: int) -> Response:
        study = find_study(self.project, pk)
        set_evaluators(study=study, evaluators=body(request, EvaluatorCount).evaluators)
        return self.growth(pk)


class StudyAddition(GrowthAPI):
    @extend_schema(
        summary="Start to add scenarios or a system", request=Plan, responses={201: Growth}
    )
    def post(self, request: Request, pk: int) -> Response:
        study = find_study(self.project, pk)
        plan = body(request, Plan)
        with starting(study, plan) as addition:
            self.carry_out(addition, Extend(pk, plan))
        return self.growth(pk, 201)

    @extend_schema(summary="Discard the addition that waits", responses={200: Growth})
    def delete(self, request: Request, pk: int) -> Response:
        addition = idle_addition(find_study(self.project, pk))
        discard_addition(addition=addition, by=self.member.user)
        return self.growth(pk)


class StudyWaves(GrowthAPI):
    @extend_schema(
        summary="Publish the addition that waits, as the next wave",
        request=None,
        responses={201: Growth},
    )
    def post(self, request: Request, pk: int) -> Response:
        self.carry_out(idle_addition(find_study(self.project, pk)), Merge())
        return self.growth(pk, 201)
