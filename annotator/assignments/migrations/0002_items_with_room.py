from django.db import migrations, models


def mark_full(apps, schema_editor):
    items = apps.get_model("assignments", "Item").objects.using(schema_editor.connection.alias)
    items.filter(taken__gte=models.F("pool__overlap")).update(full=True)


class Migration(migrations.Migration):
    dependencies = [("assignments", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="item",
            name="full",
            field=models.BooleanField(
                default=False, help_text="Whether all are, so that an index can leave the item out."
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(condition=models.Q(full=False), fields=["pool", "position"], name="items_with_room"),
        ),
        migrations.AddIndex(model_name="item", index=models.Index(fields=["game", "moment"], name="items_by_moment")),
        migrations.RunPython(mark_full, migrations.RunPython.noop),
    ]
