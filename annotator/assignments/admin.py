from django.contrib import admin

from annotator.accounts.admin_site import ProjectAdmin
from annotator.assignments.models import Assignment


@admin.register(Assignment)
class AssignmentAdmin(ProjectAdmin):
    project_path = "item__pool__project"
    hidden = {"item__pool__state": "draft"}
    list_display = ["item", "user", "state", "created"]
    list_select_related = ["item__pool", "user"]
    list_filter = ["state"]
