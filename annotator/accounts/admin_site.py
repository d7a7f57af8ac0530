"""Django's admin, as a read-only window on the projects that someone manages.

Every change goes through the pages or the API, whose functions keep the rules that the admin's
forms would not.
"""

from typing import Any, ClassVar

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from annotator.accounts.models import Project, Role


def managed_projects(request: HttpRequest) -> QuerySet[Project]:
    return Project.objects.filter(members__user=request.user.pk, members__role=Role.MANAGER)


class ManagerSite(admin.AdminSite):
    site_header = site_title = "Blocktalk records"
    index_title = "What your projects hold"

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_authenticated and managed_projects(request).exists()


class ProjectAdmin(admin.ModelAdmin[Any]):
    project_path: ClassVar[str] = "project"
    hidden: ClassVar[dict[str, str]] = {}  # picks the rows that nobody may see yet

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        managed = {f"{self.project_path}__in": managed_projects(request)}
        return super().get_queryset(request).filter(**managed).exclude(**self.hidden)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
