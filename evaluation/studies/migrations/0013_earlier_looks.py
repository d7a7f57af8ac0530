from django.db import migrations


def assume_looks(apps, schema_editor):
    """Earlier releases kept no record of who saw a report, so any results may have been seen."""
    judged = apps.get_model("studies", "Judgment").objects.values("sheet__participant__study")
    apps.get_model("studies", "Study").objects.filter(pk__in=judged).update(looked=True)


class Migration(migrations.Migration):
    dependencies = [("studies", "0012_growing")]

    operations = [migrations.RunPython(assume_looks, migrations.RunPython.noop)]
