"""What stands for the state of a study, for the results that are stored until it changes."""

from django.db.models import Count, QuerySet, Sum
from msgspec.structs import replace

from annotator.accounts.models import Project
from annotator.assignments.models import Assignment
from annotator.corpus.models import Game
from annotator.jobs.catalogue import ObsoleteError
from evaluation.judges.records import judges_stamp
from evaluation.reports.review import decisions_of, latest_analysis
from evaluation.studies.models import Judgment, Study


def study_in(project: Project, pk: int) -> Study:
    if found := Study.objects.filter(project=project, pk=pk).first():
        return found
    raise ObsoleteError("The study has been removed.")


def judgment_count(study: Study) -> int:
    """With every revision."""
    return Judgment.objects.filter(sheet__participant__study=study).count()


def is_within(study: Study, *, scenarios: int, judgments: int) -> bool:
    has_more = study.scenarios.all()[scenarios:].exists()
    return not has_more and judgment_count(study) <= judgments


def games_of(study: Study) -> QuerySet[Game]:
    return Game.objects.filter(pk__in=study.items.values("game"))


def material_stamp(study: Study) -> object:
    """A draft's scenarios and outputs can change. Any study's games or corpus can be renamed."""
    games = games_of(study).order_by("pk").values_list("name", "target", "corpus__name")
    return study.state == Study.State.DRAFT, study.contents_stamp(), list(games)


def answers_stamp(study: Study) -> object:
    """All but reviewers' decisions. Work is only added, so counts will do."""
    done = Assignment.objects.filter(item__pool=study, state=Assignment.State.DONE)
    excluded = study.participants.filter(excluded=True).order_by("number")
    analysis = replace(latest_analysis(study)[1], paper=())
    return (
        (study.name, study.overlap, study.seed, study.design_data, material_stamp(study)),
        (judgment_count(study), study.participants.count(), analysis),
        done.exclude(slot=None).aggregate(Count("pk"), Sum("pk")),
        list(excluded.values_list("number", "reason")),
    )


def stamp(study: Study) -> object:
    """Different whenever the report would be."""
    return answers_stamp(study), decisions_of(study).count(), judges_stamp(study)


def files_stamp(study: Study) -> object:
    return stamp(study), latest_analysis(study)[1].paper
