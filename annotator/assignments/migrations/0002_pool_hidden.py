from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("assignments", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="pool",
            name="hidden",
            field=models.BooleanField(
                db_default=False, default=False, help_text="It is still being made, or being deleted."
            ),
        ),
    ]
