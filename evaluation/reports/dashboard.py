"""How an open study is going.

What the database can count is always up to date. What needs every answer is a stored result.
"""

from dataclasses import dataclass
from statistics import median

from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone
from msgspec import Struct

from annotator.accounts.models import Membership, Project
from annotator.assignments.models import Assignment
from annotator.assignments.slots import open_claims
from annotator.jobs.result_pages import Showing, for_page
from annotator.jobs.results import Kind
from annotator.progress import Progress
from annotator.world.turns import turn_in_words
from evaluation.protocol.quality import Conduct, conduct_of
from evaluation.reports.files.wording import written
from evaluation.reports.review import latest_analysis
from evaluation.reports.stamps import judgment_count, study_in
from evaluation.stats.agreement import Figure
from evaluation.stats.study_agreement import pooled_alphas
from evaluation.studies.eligibility import stranded_scenarios
from evaluation.studies.models import Participant, Scenario, Sheet, Study
from evaluation.studies.records import load_record

SMALL = 1500  # answers about a candidate, which a request can go through unnoticed
REMARKS = 200


class Remark(Struct):
    evaluator: str
    game: str
    turn: str
    skipped: str
    comment: str


class Figures(Struct):
    """Evaluators go by their pseudonyms."""

    minutes: float
    median_seconds: float | None
    alphas: list[tuple[str, Figure, str]]  # the last is the value as the report prints it
    conduct: dict[str, Conduct]
    unblinded: set[str]
    remarks: list[Remark]  # the latest
    replaced: dict[str, int]  # let back in, with the judgments that stay set aside


def _figures(project: Project, progress: Progress, study: int) -> Figures:
    progress("Reading the judgments")
    found = study_in(project, study)
    answered = Sheet.objects.filter(participant__study=found, revision__gt=0)
    record = load_record(found, list(set(answered.values_list("assignment__item", flat=True))))
    scenarios = {scenario.id: scenario for scenario in record.scenarios}
    seconds = [judgment.seconds for judgment in record.judgments if judgment.counted]
    remarks = [judgment for judgment in record.judgments if judgment.skipped or judgment.comment]
    role = found.design.role
    remarks.sort(key=lambda judgment: judgment.time, reverse=True)
    return Figures(
        minutes=sum(judgment.seconds for judgment in record.judgments) / 60,
        median_seconds=median(seconds) if seconds else None,
        alphas=[
            (label, figure, "" if figure.value is None else written(figure.value, "coefficient"))
            for label, figure in pooled_alphas(record, latest_analysis(found)[1])
        ],
        conduct=conduct_of(record),
        unblinded={judgment.evaluator for judgment in record.judgments if judgment.unblinded},
        remarks=[
            Remark(
                each.evaluator,
                at.game,
                turn_in_words(role, at.utterance),
                each.skipped,
                each.comment,
            )
            for each in remarks[:REMARKS]
            for at in [scenarios[each.scenario]]
        ],
        replaced=record.replaced(),
    )


def _counted(study: Study) -> QuerySet[Sheet]:
    """From the sheets, which are as many as the work done, and not from the study's items."""
    done = Q(assignment__state=Assignment.State.DONE, assignment__slot__isnull=False)
    return Sheet.objects.filter(done, participant__study=study)


def _stamp(project: Project, study: int) -> object:
    found = study_in(project, study)
    excluded = found.participants.filter(excluded=True).order_by("number")
    return (
        judgment_count(found),
        found.analyses.count(),
        _counted(found).aggregate(Count("pk"), Sum("pk")),
        list(excluded.values_list("number", flat=True)),
        project.games.stamp(),  # remarks name their games
    )


def _is_small(project: Project, study: int) -> bool:
    found = study_in(project, study)
    return judgment_count(found) * len(found.design.systems) <= SMALL


FIGURES = Kind("study-dashboard", Figures, _figures, _stamp, _is_small)


@dataclass(frozen=True)
class Dashboard:
    wanted: int
    judged: int
    claimed: int
    complete: int  # scenarios with all their judgments
    scenarios: int
    result: Showing[Figures]
    # The last says whether they were unblinded. Conduct is None until it has been computed.
    people: list[tuple[Participant, Conduct | None, bool]]
    remarks: list[tuple[Participant, Remark]]
    stranded: int
    first_stranded: list[Scenario]
    replaced: list[tuple[Participant, int]]

    @property
    def figures(self) -> Figures | None:
        return self.result.value


def dashboard(member: Membership, study: Study) -> Dashboard:
    title = f"Compute the progress of {study}"
    result = for_page(member, FIGURES.of(study.project, title, ["study", study.pk], study=study.pk))
    figures = result.value or Figures(0, None, [], {}, set(), [], {})
    joined = study.participants.select_related("user").order_by("number")
    participants = {str(each): each for each in joined}
    no_work = Conduct() if result.value and not result.outdated else None
    per_scenario = _counted(study).values("assignment__item").annotate(n=Count("pk"))
    totals = per_scenario.aggregate(
        judged=Sum("n", default=0), complete=Count("n", filter=Q(n__gte=study.overlap))
    )
    size = study.count_offered()
    stranded, first_stranded = stranded_scenarios(study)
    return Dashboard(
        wanted=size * study.overlap,
        judged=int(totals["judged"]),
        claimed=open_claims(study.pk).filter(expires__gt=timezone.now()).count(),
        complete=totals["complete"],
        scenarios=size,
        result=result,
        people=[
            (person, figures.conduct.get(name, no_work), name in figures.unblinded)
            for name, person in participants.items()
            if not person.is_model
        ],
        remarks=[(participants[remark.evaluator], remark) for remark in figures.remarks],
        stranded=stranded,
        first_stranded=first_stranded,
        replaced=[(participants[name], count) for name, count in figures.replaced.items()],
    )
