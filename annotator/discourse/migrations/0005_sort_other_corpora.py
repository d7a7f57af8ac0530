"""A game that is known only from a graph, and is not the MSDC's, joins the corpus of its file.

One in which neither the Architect nor the Builder speaks joins the other dialogues.
"""

import re
from collections import defaultdict

from django.db import migrations
from django.db.models import Q

PART = re.compile(r"(?<![^\W\d_])(train(ing)?|dev|val(id(ation)?)?|test|data)(?![^\W\d_])[\W\d_]*", re.I)


def corpus_name(file):
    stem, _, ending = re.sub(r" \(\w+\)$", "", file).rpartition(".")
    name = "" if ending.lower() in ("aa", "ac") else PART.sub("", stem or ending)
    return " ".join(name.split()).strip(" ._+-")[:80] or "Other dialogues"


def sort(apps, schema_editor):
    corpora = apps.get_model("corpus", "Corpus").objects
    games = apps.get_model("corpus", "Game").objects
    graphs = apps.get_model("discourse", "StoredGraph").objects.filter(source="import")
    for mdc in list(corpora.filter(key="mdc").exclude(project=None)):
        files = dict(graphs.filter(game__corpus=mdc).order_by("-pk").values_list("game", "label"))
        foreign = Q(current__architect_messages=0, current__builder_messages=0, current__messages__gt=0)
        bare = games.filter(Q(current__source=1) | foreign, corpus=mdc, target=None).order_by("pk")
        found = defaultdict(list)
        for pk, source, places, picks in bare.values_list("pk", "current__source", "current__places", "current__picks"):
            name = corpus_name(files.get(pk, "") if source == 1 else "")
            found[name.casefold()].append((pk, name, places + picks))
        found.pop("mdc", None)
        for key, rows in found.items():
            corpus = corpora.create(
                project_id=mdc.project_id,
                key=key,
                name=f"{rows[0][1]} (2)" if rows[0][1] == "Demo" else rows[0][1],
                arena_data=mdc.arena_data,
                architect="Architect",
                builder="Builder",
            )
            if not any(moves for _, _, moves in rows):
                corpus.arena_data = None
                corpus.save()
            for first in range(0, len(rows), 500):
                games.filter(pk__in=[row[0] for row in rows[first : first + 500]]).update(corpus=corpus)
        if not mdc.games.exists() and not mdc.targets.exists():
            mdc.delete()


class Migration(migrations.Migration):
    dependencies = [("corpus", "0008_require_corpora"), ("discourse", "0004_discarded_drafts")]

    operations = [migrations.RunPython(sort, migrations.RunPython.noop)]
