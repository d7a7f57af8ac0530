from django.contrib import admin
from django.contrib.auth import admin as _auth_admin  # noqa: F401  # registers Group
from django.contrib.auth.models import Group

from annotator.accounts.admin_site import ProjectAdmin
from annotator.accounts.models import Membership

admin.site.unregister(Group)


@admin.register(Membership)
class MembershipAdmin(ProjectAdmin):
    list_display = ["user", "role", "project", "joined"]
    list_filter = ["role"]
