import django.db.models.deletion
from django.db import migrations, models

CASCADE = django.db.models.deletion.CASCADE


class Migration(migrations.Migration):
    dependencies = [("assignments", "0002_pool_hidden"), ("studies", "0004_exchange")]

    operations = [
        migrations.AddField(
            model_name="study",
            name="change",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                editable=False,
                help_text="The token of the change under way.",
                max_length=32,
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="published",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                editable=False,
                help_text="The key of the last change.",
                max_length=100,
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="listed",
            field=models.JSONField(
                default=dict,
                editable=False,
                help_text="For a draft drawn from a file: its rows' utterances, by game.",
            ),
        ),
        migrations.CreateModel(
            name="Edition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "system",
                    models.CharField(
                        blank=True, help_text="Empty for the scenarios.", max_length=100
                    ),
                ),
                ("live", models.BooleanField(default=False)),
                (
                    "change",
                    models.CharField(
                        blank=True, help_text="The token of the change that made it.", max_length=32
                    ),
                ),
                ("size", models.PositiveIntegerField(default=0, help_text="How many scenarios.")),
                (
                    "tally",
                    models.JSONField(default=dict, help_text="Counts that are slow to repeat."),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=0, help_text="Counts a generator's additions."
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=CASCADE, related_name="editions", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="scenario",
            name="edition",
            field=models.ForeignKey(
                null=True, on_delete=CASCADE, related_name="+", to="studies.edition"
            ),
        ),
        migrations.AddField(
            model_name="candidate",
            name="edition",
            field=models.ForeignKey(
                db_index=False, null=True, on_delete=CASCADE, related_name="+", to="studies.edition"
            ),
        ),
        migrations.AlterField(
            model_name="candidate",
            name="shown",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="candidates",
                to="studies.shown",
            ),
        ),
    ]
