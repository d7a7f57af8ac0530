"""The orders that grow a study. Both are changes of the draft that gathers the addition."""

from annotator.accounts.models import Project
from evaluation.studies.changes import Change
from evaluation.studies.growth.gathering import gather
from evaluation.studies.growth.merging import merge
from evaluation.studies.growth.plans import Plan
from evaluation.studies.models import Study
from evaluation.studies.orders import Order
from evaluation.studies.uploads import SMALL, put_aside


class Extend(Order):
    study: int
    plan: Plan

    def rows(self, project: Project) -> int:
        study = Study.objects.get(project=project, pk=self.study)
        return max(self.plan.scenarios, study.items.all()[: SMALL + 1].count())

    def run(self, change: Change) -> None:
        gather(change, self.plan)


class Merge(Order):
    def run(self, change: Change) -> str:
        news = merge(change)
        put_aside(change.study, None)
        return news
