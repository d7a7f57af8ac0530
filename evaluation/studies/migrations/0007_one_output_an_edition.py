from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0006_first_editions")]

    operations = [
        migrations.RemoveConstraint(model_name="candidate", name="one_output_a_system"),
        migrations.AddConstraint(
            model_name="candidate",
            constraint=models.UniqueConstraint(
                fields=("edition", "game", "utterance"), name="one_output_an_edition"
            ),
        ),
    ]
