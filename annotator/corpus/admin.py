from django.contrib import admin

from annotator.accounts.admin_site import ProjectAdmin
from annotator.corpus.models import Corpus, Game, Target


@admin.register(Corpus)
class CorpusAdmin(ProjectAdmin):
    list_display = ["name", "key", "project"]


@admin.register(Game)
class GameAdmin(ProjectAdmin):
    list_display = ["name", "dialogue_id", "corpus", "target", "project"]
    list_select_related = ["corpus", "target", "project"]
    search_fields = ["name", "dialogue_id"]


@admin.register(Target)
class TargetAdmin(ProjectAdmin):
    list_display = ["name", "split", "project"]
    list_filter = ["split"]
