import json

from django.db import migrations


def letter(event):
    if event["kind"] != "message":
        return "m"
    if event["speaker"] == "Architect":
        return "A" if event["text"].strip() else "a"
    return "Q" if "?" in event["text"] else "R"


def fill(apps, schema_editor):
    versions = apps.get_model("corpus", "GameVersion").objects
    for pk in list(versions.values_list("pk", flat=True)):
        row = versions.filter(pk=pk)
        events = json.loads(row.values_list("data", flat=True).get())
        row.update(outline="".join(map(letter, events)))


class Migration(migrations.Migration):
    dependencies = [("corpus", "0003_outline")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
