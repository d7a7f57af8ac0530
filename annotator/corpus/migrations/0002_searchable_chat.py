import json

from django.db import migrations

from annotator.searching import searchable


def respell(apps, schema_editor):
    versions = apps.get_model("corpus", "GameVersion").objects.using(schema_editor.connection.alias)
    for pk in list(versions.values_list("pk", flat=True)):
        version = versions.only("chat", "data").get(pk=pk)
        texts = (event["text"] for event in json.loads(version.data) if "text" in event)
        if (chat := "\n".join(map(searchable, texts))) != version.chat:
            versions.filter(pk=pk).update(chat=chat)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0001_initial")]
    operations = [migrations.RunPython(respell, migrations.RunPython.noop)]
