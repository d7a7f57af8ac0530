from django.contrib import admin

from annotator.accounts.admin_site import ProjectAdmin
from evaluation.play.models import Match


@admin.register(Match)
class MatchAdmin(ProjectAdmin):
    project_path = "room__project"
    list_display = ["room", "number", "outcome", "began"]
    list_select_related = ["room"]
    list_filter = ["outcome"]
    exclude = ["turn"]
