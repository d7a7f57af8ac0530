"""Every game and target joins the MDC or the demo. A later migration sorts out other corpora."""

from django.db import migrations
from django.db.models import F

COLOURS = ("red", "orange", "yellow", "green", "blue", "purple")
CREDIT = "Minecraft Dialogue Corpus: Narayan-Chen, Jayannavar and Hockenmaier 2019."
USUAL = {
    "arena_data": {
        "low": [-5, 1, -5],
        "high": [5, 9, 5],
        "colours": [{"name": name, "stock": 20} for name in COLOURS],
        "movable": True,
        "north": None,
    },
    "architect": "Architect",
    "builder": "Builder",
    "language": "en",
}


def fill(apps, schema_editor):
    corpora = apps.get_model("corpus", "Corpus").objects
    targets = apps.get_model("corpus", "Target").objects
    targets.update(own_name=F("name"))
    for rows in (targets, apps.get_model("corpus", "Game").objects):
        owners = set(rows.exclude(project=None).values_list("project", "demo"))
        for project, demo in sorted(owners, key=lambda owner: (owner[0], owner[1] or 0)):
            names = {"key": ":demo", "name": "Demo"} if demo else {"key": "mdc", "name": "MDC", "credit": CREDIT}
            corpus, _ = corpora.get_or_create(project_id=project, demo_id=demo, **names, defaults=USUAL)
            rows.filter(project=project, demo=demo).update(corpus=corpus)
        for run in set(rows.filter(project=None).values_list("brought_by", flat=True)):
            hidden, _ = corpora.get_or_create(brought_by_id=run, key="mdc", name="MDC", credit=CREDIT, defaults=USUAL)
            rows.filter(project=None, brought_by=run).update(corpus=hidden)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0006_corpora")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
