from annotator.accounts.models import Project
from annotator.errors import UserError
from annotator.jobs.catalogue import task
from annotator.progress import Progress
from evaluation.reports.reporting import TASK, store_report
from evaluation.studies.models import Study


@task(TASK)
def run_report(project: Project, progress: Progress, study: int) -> str:
    found = Study.objects.filter(project=project, pk=study).first()
    if found is None:
        raise UserError("The study has been removed.")
    store_report(study=found, progress=progress)
    return "The report is ready."
