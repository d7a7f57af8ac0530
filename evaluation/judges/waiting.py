"""A file of answers, between its upload and its preview. Its key opens it only in its study."""

from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from msgspec import msgpack

from annotator.accounts.models import Project
from annotator.jobs.catalogue import ObsoleteError
from annotator.jobs.results import Kind, Wanted
from annotator.progress import Progress
from annotator.storage.models import StoredFile
from evaluation.judges.records import judges_in
from evaluation.judges.uploading import AnswersPreview, is_large, preview_answers
from evaluation.studies.models import Study
from evaluation.studies.selectors import study_for_job
from evaluation.studies.uploads import Upload

GONE = "That file is no longer waiting. It has been used or discarded."

_SMALL_BYTES = 200_000


def _place(study: int, key: str) -> str:
    return f"uploads/judges/{study}/{key}"


def put_aside(study: Study, upload: Upload) -> str:
    key = uuid4().hex
    default_storage.save(_place(study.pk, key), ContentFile(msgpack.encode(upload)))
    return key


def _file(study: int, key: str) -> StoredFile:
    if found := StoredFile.objects.filter(name=_place(study, key)).first():
        return found
    raise ObsoleteError(GONE)


def waiting_upload(study: int, key: str) -> Upload:
    with default_storage.open(_file(study, key).name) as file:
        return msgpack.decode(file.read(), type=Upload)


def discard(study: int, key: str) -> None:
    default_storage.delete(_place(study, key))


def is_small(project: Project, study: int, key: str) -> bool:
    """A large file is not read for this."""
    if _file(study, key).size > _SMALL_BYTES:
        return False
    return not is_large(study_for_job(project, study), waiting_upload(study, key).rows)


def _check(project: Project, progress: Progress, study: int, key: str) -> AnswersPreview:
    return preview_answers(study_for_job(project, study), waiting_upload(study, key), progress)


def _stamp(project: Project, study: int, key: str) -> object:
    found = study_for_job(project, study)
    return found.contents_stamp(), list(judges_in(found).values_list("pk", flat=True))


CHECK = Kind("judge-check", AnswersPreview, _check, _stamp, is_small)


def check_of(study: Study, key: str) -> Wanted[AnswersPreview]:
    title = f"Check a judge's answers for “{study}”"
    return CHECK.of(study.project, title, ["study-judges", study.pk], study=study.pk, key=key)
