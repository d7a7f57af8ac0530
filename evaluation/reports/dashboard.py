"""How an open study is going."""

from collections import Counter
from dataclasses import dataclass
from statistics import median

from django.db.models import Q
from django.utils import timezone

from annotator.assignments.models import Assignment
from evaluation.protocol.quality import Conduct, conduct_of
from evaluation.protocol.record import JudgmentRecord, ScenarioRecord
from evaluation.reports.files.wording import written
from evaluation.reports.review import latest_analysis
from evaluation.stats.agreement import Figure
from evaluation.stats.study_agreement import pooled_alphas
from evaluation.studies.eligibility import stranded_scenarios
from evaluation.studies.models import Participant, Scenario, Study
from evaluation.studies.records import load_record


@dataclass(frozen=True)
class Dashboard:
    wanted: int
    judged: int
    claimed: int
    complete: int  # scenarios with all their judgments
    scenarios: int
    minutes: float
    median_seconds: float | None
    alphas: list[tuple[str, Figure, str]]  # the last is the value as the report prints it
    people: list[tuple[Participant, Conduct, bool]]  # the last says whether they were unblinded
    remarks: list[tuple[Participant, ScenarioRecord, JudgmentRecord]]
    stranded: list[Scenario]
    replaced: list[tuple[Participant, int]]  # let back in, with the judgments that stay set aside


def dashboard(study: Study) -> Dashboard:
    record = load_record(study)
    conduct = conduct_of(record)
    joined = study.participants.select_related("user").order_by("number")
    participants = {str(each): each for each in joined}
    scenarios = {scenario.id: scenario for scenario in record.scenarios}
    counted = [judgment for judgment in record.judgments if judgment.counted]
    unblinded = {judgment.evaluator for judgment in record.judgments if judgment.unblinded}
    remarks = [judgment for judgment in record.judgments if judgment.skipped or judgment.comment]
    remarks.sort(key=lambda judgment: judgment.time, reverse=True)
    per_scenario = Counter(judgment.scenario for judgment in counted)
    live = Q(item__pool=study, state=Assignment.State.OPEN, expires__gt=timezone.now())
    return Dashboard(
        wanted=len(scenarios) * study.overlap,
        judged=len(counted),
        claimed=Assignment.objects.filter(live).count(),
        complete=sum(count >= study.overlap for count in per_scenario.values()),
        scenarios=len(scenarios),
        minutes=sum(judgment.seconds for judgment in record.judgments) / 60,
        median_seconds=median(judgment.seconds for judgment in counted) if counted else None,
        alphas=[
            (label, figure, "" if figure.value is None else written(figure.value, "coefficient"))
            for label, figure in pooled_alphas(record, latest_analysis(study)[1])
        ],
        people=[(participants[name], own, name in unblinded) for name, own in conduct.items()],
        remarks=[(participants[j.evaluator], scenarios[j.scenario], j) for j in remarks],
        stranded=stranded_scenarios(study),
        replaced=[(participants[name], count) for name, count in record.replaced().items()],
    )
