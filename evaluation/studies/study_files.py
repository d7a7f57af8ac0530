"""Making a draft from a study file, or from another study."""

from django.db import transaction
from msgspec.structs import replace

from annotator.accounts.models import Project, User
from annotator.errors import InputError, UserError
from annotator.predictors import MODELS
from evaluation.protocol.practice import check_practice
from evaluation.protocol.study_file import read_study_file
from evaluation.studies.drafts import create_study
from evaluation.studies.models import Candidate, Study
from evaluation.studies.records import study_file
from evaluation.studies.tasks import queue_generators


def copy_study(*, study: Study) -> Study:
    """A draft with the same scenarios, outputs and settings, and no judgments."""
    file = replace(study_file(study), name=f"{study.name[:190]} (copy)")
    with transaction.atomic():
        copy = create_study(project=study.project, file=file)
        copy.everyone = study.everyone
        copy.listed = study.listed
        copy.save()
        copy.candidates.all().delete()  # the file has their texts, but not how they were made
        kept = [system.name for system in file.design.systems if system.source != "corpus"]
        columns = ("system", "game_id", "utterance", "text", "provenance")
        rows = study.candidates.filter(system__in=kept).values(*columns)
        Candidate.objects.bulk_create(Candidate(study=copy, **row) for row in rows)
        copy.people.set(study.people.filter(crowd_id=""))
    return copy


@transaction.atomic
def load_study(*, project: Project, data: bytes, name: str, by: User | None) -> Study:
    """A draft from a study file."""
    file = read_study_file(data, name, MODELS.entries)
    try:
        check_practice(file.design.practice, file.design.rubric)
        study = create_study(project=project, file=file)
    except UserError as error:
        raise InputError(name, str(error)) from None
    queue_generators(study, by)
    return study
