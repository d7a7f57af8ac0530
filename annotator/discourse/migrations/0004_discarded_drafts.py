from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("discourse", "0003_pass_over_worse_graphs"),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="discarded",
            field=models.BooleanField(
                default=False, help_text="It is a draft that is being deleted, so it must not open."
            ),
        ),
    ]
