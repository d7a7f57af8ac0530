"""Ends the invitations and tokens that outlived a removal or a demotion, as the audit log tells of them."""

from django.db import migrations

REMOVED = "Removed from the project"
DEMOTED = [f"Set the role to {role}" for role in ("evaluator", "annotator", "reviewer")]


def end_stale_access(apps, schema_editor):
    entries = apps.get_model("accounts", "AuditEntry").objects
    invitations = apps.get_model("accounts", "Invitation").objects
    members = apps.get_model("accounts", "Membership").objects
    tokens = apps.get_model("accounts", "ApiToken").objects

    for link in invitations.exclude(created_by=None):
        manages = members.filter(project=link.project_id, user=link.created_by_id, role="manager")
        since = entries.filter(project=link.project_id, subject=link.created_by_id, created__gte=link.created)
        if not manages.exists() or since.filter(action__in=[REMOVED, *DEMOTED]).exists():
            link.delete()

    tokens.exclude(user__crowd_id="").delete()
    for token in tokens.all():
        removals = entries.filter(subject=token.user_id, action=REMOVED, created__gte=token.created)
        left = set(removals.values_list("project", flat=True))
        if members.filter(user=token.user_id).exclude(project__in=left).exists():
            token.shut_out_of.set(left)
        else:
            token.delete()

    # PostgreSQL lets no later migration in this transaction alter a table whose checks are waiting.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_password_links")]
    operations = [migrations.RunPython(end_stale_access, migrations.RunPython.noop)]
