"""The latest imported graph used to count. Now it does so only if an import would choose it."""

import msgspec
from django.db import migrations
from django.db.models import Count

from annotator.sdrt.gaps import measure_fit
from annotator.sdrt.graph import Graph
from annotator.world.game import Event

PASSED_OVER = -1


def pass_over(apps, schema_editor):
    graphs = apps.get_model("discourse", "StoredGraph").objects.filter(source="import")
    games = apps.get_model("corpus", "Game").objects
    several = graphs.values("game").annotate(number=Count("pk")).filter(number__gt=1)
    for game in list(several.values_list("game", flat=True)):
        data = games.values_list("current__data", flat=True).get(pk=game)
        events = msgspec.json.decode(data, type=list[Event])
        counting = None
        for pk, data in graphs.filter(game=game).order_by("pk").values_list("pk", "data"):
            fit = measure_fit(msgspec.json.decode(data, type=Graph), events)
            if counting and fit.shortfall(counting):
                graphs.filter(pk=pk).update(precedence=PASSED_OVER)
            else:
                counting = fit


class Migration(migrations.Migration):
    dependencies = [("discourse", "0002_hidden_imports")]
    operations = [migrations.RunPython(pass_over, migrations.RunPython.noop)]
