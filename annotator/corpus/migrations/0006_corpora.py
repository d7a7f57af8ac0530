import django.db.models.deletion
from django.db import migrations, models

CASCADE = django.db.models.deletion.CASCADE
RESTRICT = django.db.models.deletion.RESTRICT
SOURCES = [(1, "discourse graph"), (2, "transcript"), (3, "log"), (4, "corpus file")]


class Migration(migrations.Migration):
    dependencies = [("corpus", "0005_hidden_imports")]

    operations = [
        migrations.CreateModel(
            name="Corpus",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(help_text="By which files find it. It never changes.", max_length=100)),
                ("name", models.CharField(max_length=100)),
                ("arena_data", models.JSONField(null=True)),
                ("architect", models.CharField(max_length=40)),
                ("builder", models.CharField(max_length=40)),
                ("language", models.CharField(blank=True, max_length=35)),
                ("credit", models.TextField(blank=True)),
                ("brought_by", models.ForeignKey(null=True, on_delete=RESTRICT, related_name="+", to="corpus.import")),
                ("demo", models.ForeignKey(null=True, on_delete=CASCADE, related_name="+", to="corpus.demo")),
                ("project", models.ForeignKey(null=True, on_delete=CASCADE, related_name="corpora", to="accounts.project")),
            ],
            options={
                "verbose_name_plural": "corpora",
                "constraints": [
                    models.UniqueConstraint(fields=("project", "key"), name="one_corpus_a_key"),
                    models.UniqueConstraint(fields=("project", "name"), name="one_corpus_a_name"),
                ],
            },
        ),
        migrations.AddField(
            model_name="target",
            name="corpus",
            field=models.ForeignKey(null=True, on_delete=RESTRICT, related_name="targets", to="corpus.corpus"),
        ),
        migrations.AddField(
            model_name="target",
            name="own_name",
            field=models.CharField(default="", help_text="Its name in its corpus's files.", max_length=200),
            preserve_default=False,
        ),
        migrations.AlterField(model_name="target", name="name", field=models.CharField(max_length=200)),
        migrations.AddField(
            model_name="game",
            name="corpus",
            field=models.ForeignKey(null=True, on_delete=RESTRICT, related_name="games", to="corpus.corpus"),
        ),
        migrations.AddField(
            model_name="game",
            name="own_split",
            field=models.CharField(blank=True, default="", help_text="Or else its target's.", max_length=10),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="game",
            name="start",
            field=models.JSONField(help_text="The blocks that stand when it begins.", null=True),
        ),
        migrations.AddField(
            model_name="game",
            name="labels",
            field=models.JSONField(default=dict, help_text="What its corpus says of the whole game."),
        ),
        migrations.AlterField(
            model_name="game",
            name="dialogue_id",
            field=models.CharField(help_text="Its id in its corpus's files.", max_length=200),
        ),
        migrations.AddIndex(
            model_name="game",
            index=models.Index(fields=["brought_by", "name"], name="games_of_an_import"),
        ),
        migrations.AlterField(
            model_name="gameversion", name="source", field=models.PositiveSmallIntegerField(choices=SOURCES)
        ),
        migrations.AlterField(
            model_name="waitingversion", name="source", field=models.PositiveSmallIntegerField(choices=SOURCES)
        ),
    ]
