from django.contrib import admin

from annotator.accounts.admin_site import ProjectAdmin
from annotator.corpus.models import Game, Target


@admin.register(Game)
class GameAdmin(ProjectAdmin):
    list_display = ["name", "dialogue_id", "target", "project"]
    list_select_related = ["target", "project"]
    search_fields = ["name", "dialogue_id"]


@admin.register(Target)
class TargetAdmin(ProjectAdmin):
    list_display = ["name", "split", "project"]
    list_filter = ["split"]
