"""A target knows whether it was built in the editor."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0009_builder_outlines"),
    ]

    operations = [
        migrations.AddField(
            model_name="target",
            name="built_here",
            field=models.BooleanField(default=False, help_text="In the editor, and not imported."),
        ),
    ]
