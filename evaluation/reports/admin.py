from collections.abc import Callable

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.utils.html import format_html, format_html_join

from annotator.accounts.access import current_user, url
from annotator.accounts.admin_site import ProjectAdmin
from annotator.accounts.audit import record
from annotator.accounts.deeds import quoted
from annotator.site.downloads import download
from evaluation.reports.files.bundle import zipped
from evaluation.reports.files.catalogue import FILES
from evaluation.reports.models import Decision
from evaluation.reports.reporting import download_name, export_of, note_download
from evaluation.studies.models import Judgment, Study

_OFFERED = ("judgments.csv", "judgments.json", "statistics.csv", "statistics.json", "bundle.zip")


def _download(studies: QuerySet[Study], file: str) -> HttpResponseBase:
    for study in studies:
        note_download(study, file)
    if len(studies) == 1:
        return export_of(studies[0], file).download(*download_name(studies[0], file))
    files = {f"study-{study.pk}-{file}": export_of(study, file).value() for study in studies}
    return download(zipped(files), "studies", "zip")


def _action(file: str) -> Callable[[ProjectAdmin, HttpRequest, QuerySet[Study]], HttpResponseBase]:
    def run(
        _admin: ProjectAdmin, request: HttpRequest, studies: QuerySet[Study]
    ) -> HttpResponseBase:
        response = _download(studies, file)
        for study in studies:
            action = f"Downloaded {quoted(file)} from the study {quoted(study)}, through Records"
            record(action, actor=current_user(request), project=study.project)
        return response

    run.__name__ = file.replace(".", "_")
    description = f"Download {FILES[file].about.lower()} as {file.rpartition('.')[2].upper()}"
    return admin.action(run, permissions=["view"], description=description)


@admin.register(Study)
class StudyAdmin(ProjectAdmin):
    list_display = ["name", "project", "state", "report", "downloads"]
    list_select_related = ["project"]
    list_filter = ["state"]
    fields = ("name", "project", "state", "overlap", "seed", "created", "report", "downloads")
    readonly_fields = fields
    actions = [_action(file) for file in _OFFERED]

    def report(self, study: Study) -> str:
        address = url("study-report", study.project, study.pk)
        return format_html('<a href="{}">Open the report</a>', address)

    def downloads(self, study: Study) -> str:
        links = [(url("study-export", study.project, study.pk, file), file) for file in _OFFERED]
        return format_html_join(", ", '<a href="{}">{}</a>', links)


@admin.register(Judgment)
class JudgmentAdmin(ProjectAdmin):
    project_path = "sheet__participant__study__project"
    list_display = ["sheet", "study", "revision", "skipped", "seconds", "unblinded", "created"]
    list_select_related = ["sheet__participant__study"]
    list_filter = ["unblinded"]

    def study(self, judgment: Judgment) -> str:
        return judgment.sheet.participant.study.name


@admin.register(Decision)
class DecisionAdmin(ProjectAdmin):
    project_path = "shown__scenario__study__project"
    list_display = ["shown", "criterion", "labels", "revision", "author", "created"]
    list_select_related = ["shown", "author"]
