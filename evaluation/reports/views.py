from functools import partial

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import page, url
from annotator.accounts.models import Membership, Role
from annotator.jobs.models import Job
from annotator.jobs.views import job_list
from evaluation.reports.files.catalogue import FILES
from evaluation.reports.files.charts import charts
from evaluation.reports.files.prose import methods
from evaluation.reports.report_page import sections
from evaluation.reports.reporting import download_file, find_report, source_for
from evaluation.reports.shown_tables import downloads
from evaluation.reports.tasks import last_job, queue_report
from evaluation.studies.records import study_file
from evaluation.studies.selectors import find_study


@page(Role.REVIEWER, "GET", "HEAD", "POST")
def report(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    study = find_study(member.project, pk)
    if request.method == "POST":
        queue_report(study=study, member=member)
        return redirect(url("study-report", member.project, pk))
    found = find_report(study)
    job = last_job(study)
    # A job that failed or was cancelled is shown, not started again by every visit.
    if found.report is None and (job is None or job.state == Job.State.DONE):
        job = queue_report(study=study, member=member)
    stale = found.report is None or found.outdated is not None
    waiting = stale and job is not None and job.state != Job.State.DONE
    names = member.manages and request.GET.get("names") == "1"
    address = partial(url, "study-export", member.project, pk)
    context: dict[str, object] = {
        "study": study,
        "report": found.report,
        "outdated": found.outdated,
        "jobs": job_list([job] if job and waiting else []),
        "can_compute": stale and not (job and job.is_active),
        "downloads": downloads(FILES, lambda file: address(file) + ("?names=1" if names else "")),
        "names": names,
    }
    if found.report:
        context |= {
            "sections": list(sections(found.report, address)),
            "charts": msgspec.to_builtins(charts(found.report)),
            "methods": methods(study_file(study), found.report),
        }
    return render(request, "reports/report.html", context)


@page(Role.REVIEWER)
def export(request: HttpRequest, member: Membership, pk: int, file: str) -> HttpResponse:
    study = find_study(member.project, pk)
    return download_file(source_for(member, study, names=request.GET.get("names") == "1"), file)
