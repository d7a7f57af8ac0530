from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0008_study_change_began")]

    operations = [
        migrations.AddField(
            model_name="study",
            name="setting_data",
            field=models.JSONField(editable=False, help_text="Null for the MDC's.", null=True),
        ),
    ]
