"""How an open study is going."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median

from django.db.models import Q
from django.utils import timezone

from annotator.assignments.models import Assignment
from annotator.assignments.pools import people_of
from evaluation.protocol.quality import Conduct, conduct_of
from evaluation.protocol.record import JudgmentRecord, ScenarioRecord
from evaluation.reports.files.wording import written
from evaluation.reports.review import latest_analysis
from evaluation.stats.agreement import Figure
from evaluation.stats.study_agreement import pooled_alphas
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


def stranded_scenarios(study: Study) -> list[Scenario]:
    """Those that still need a judgment which none of the study's present evaluators may give."""
    people = set(people_of(study).values_list("pk", flat=True))
    if study.design.crowd or not people:
        return []  # newcomers are expected, and they can take anything
    people |= set(study.participants.filter(sheets__isnull=False).values_list("user", flat=True))
    people -= set(study.participants.filter(excluded=True).values_list("user", flat=True))

    furthest: defaultdict[tuple[int, int], int] = defaultdict(int)
    had: set[tuple[int, int]] = set()
    held: Counter[int] = Counter()
    rows = Assignment.objects.filter(user__in=people, item__game__in=study.items.values("game"))
    for user, item, pool, game, moment, state in rows.values_list(
        "user", "item", "item__pool", "item__game", "item__moment", "state"
    ):
        furthest[user, game] = max(furthest[user, game], moment)
        if state != Assignment.State.EXPIRED:  # an expired claim can go back to its owner
            had.add((user, item))
        held[user] += pool == study.pk and state in (Assignment.State.OPEN, Assignment.State.DONE)
    limit = study.design.limit
    free = [user for user in people if limit is None or held[user] < limit]
    unfilled = (
        study.scenarios.filter(item__taken__lt=study.overlap).select_related("item__game").order_by("item__position")
    )
    return [
        scenario
        for scenario in unfilled
        if all(
            (user, scenario.pk) in had or furthest[user, scenario.item.game_id] > scenario.item.moment for user in free
        )
    ]


def dashboard(study: Study) -> Dashboard:
    record = load_record(study)
    conduct = conduct_of(record)
    participants = {str(each): each for each in study.participants.select_related("user").order_by("number")}
    scenarios = {scenario.id: scenario for scenario in record.scenarios}
    counted = [judgment for judgment in record.judgments if judgment.counted]
    unblinded = {judgment.evaluator for judgment in record.judgments if judgment.unblinded}
    remarks = sorted((j for j in record.judgments if j.skipped or j.comment), key=lambda j: j.time, reverse=True)
    live = Q(item__pool=study, state=Assignment.State.OPEN, expires__gt=timezone.now())
    return Dashboard(
        wanted=len(scenarios) * study.overlap,
        judged=len(counted),
        claimed=Assignment.objects.filter(live).count(),
        complete=sum(count >= study.overlap for count in Counter(j.scenario for j in counted).values()),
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
    )
