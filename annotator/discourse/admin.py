from django.contrib import admin

from annotator.accounts.admin_site import ProjectAdmin
from annotator.discourse.models import Campaign, Comment, Revision, StoredGraph


@admin.register(StoredGraph)
class GraphAdmin(ProjectAdmin):
    project_path = "game__project"
    hidden = {"assignment__item__pool__state": "draft"}
    list_display = ["game", "title", "unit_count", "link_count", "revision", "updated"]
    list_filter = ["source"]
    list_select_related = ["game", "owner"]
    search_fields = ["game__name", "game__dialogue_id"]


class _GraphPartAdmin(ProjectAdmin):
    project_path = "graph__game__project"
    hidden = {"graph__assignment__item__pool__state": "draft"}
    list_select_related = ["graph__game", "graph__owner", "author"]


@admin.register(Revision)
class RevisionAdmin(_GraphPartAdmin):
    list_display = ["graph", "number", "summary", "author", "seconds", "created"]


@admin.register(Comment)
class CommentAdmin(_GraphPartAdmin):
    list_display = ["graph", "quote", "text", "author", "created"]


@admin.register(Campaign)
class CampaignAdmin(ProjectAdmin):
    list_display = ["name", "project", "state", "start", "overlap", "rounds"]
    list_select_related = ["project"]
    list_filter = ["state"]
