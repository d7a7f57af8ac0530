from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0007_one_output_an_edition")]

    operations = [
        migrations.AddField(
            model_name="study",
            name="change_began",
            field=models.DateTimeField(
                editable=False,
                help_text="Of the last change, until it has been swept up after.",
                null=True,
            ),
        ),
    ]
