from django.contrib import admin

from annotator.accounts.admin_site import ProjectAdmin
from annotator.jobs.models import Job


@admin.register(Job)
class JobAdmin(ProjectAdmin):
    list_display = ["title", "state", "project", "created", "finished"]
    list_filter = ["state"]
