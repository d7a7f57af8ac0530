from annotator.accounts.models import Project
from annotator.jobs.catalogue import task
from annotator.jobs.chores import chore
from annotator.jobs.models import Queue
from annotator.library.fetching import fetch_corpus
from annotator.library.uploads import are_kept, clear_uploads, import_uploads
from annotator.progress import Progress

chore(clear_uploads)


def _cleared(project: Project, uploads: list[list[str]]) -> str:
    return "" if are_kept(uploads) else "Its files are no longer kept. To try again, upload them again."


@task("import", obstacle=_cleared)
def run_import(project: Project, progress: Progress, uploads: list[list[str]]) -> str:
    return str(import_uploads(project=project, uploads=uploads, progress=progress))


@task("fetch", Queue.SLOW)
def run_fetch(project: Project, progress: Progress) -> str:
    return str(fetch_corpus(project=project, progress=progress))
