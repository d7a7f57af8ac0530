from django.db import migrations, models
from django.db.models.deletion import RESTRICT


class Migration(migrations.Migration):
    dependencies = [("corpus", "0007_fill_corpora")]

    operations = [
        migrations.AlterField(
            model_name="target",
            name="corpus",
            field=models.ForeignKey(on_delete=RESTRICT, related_name="targets", to="corpus.corpus"),
        ),
        migrations.AlterField(
            model_name="game",
            name="corpus",
            field=models.ForeignKey(on_delete=RESTRICT, related_name="games", to="corpus.corpus"),
        ),
    ]
