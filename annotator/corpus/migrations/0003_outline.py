from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("corpus", "0002_searchable_chat")]

    operations = [
        migrations.AddField(
            model_name="gameversion",
            name="outline",
            field=models.TextField(default="", help_text="One letter for each event."),
            preserve_default=False,
        ),
    ]
