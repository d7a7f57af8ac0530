"""Outlines tell the Builder's messages from other people's, and mark where each run begins."""

import json
import re

from django.db import migrations

USUAL = {"Architect": "architect", "Builder": "builder"}
UNSAID = ("", "missionhasstarted.", "thegamehasbegun.")


def letter(event):
    if event["kind"] != "message":
        return "m"
    role, text = event.get("role") or USUAL.get(event["speaker"]), event["text"]
    if role == "architect":
        return "A" if text.strip() else "a"
    if role != "builder":
        return "q" if "?" in text else "r"
    if "".join(text.lower().split()) in UNSAID:
        return "u"
    return "Q" if "?" in text else "R"


def fill(apps, schema_editor):
    versions = apps.get_model("corpus", "GameVersion").objects
    for pk in list(versions.values_list("pk", flat=True)):
        row = versions.filter(pk=pk)
        events = json.loads(row.values_list("data", flat=True).get())
        row.update(outline=re.sub("(?<!m)m", "M", "".join(map(letter, events))))


class Migration(migrations.Migration):
    dependencies = [("corpus", "0008_require_corpora")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
