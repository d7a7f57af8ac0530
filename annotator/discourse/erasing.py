"""Reviews spell out who drew each disputed link or label, so an erased person's name must go."""

import re
from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver

from annotator.accounts.identity import erased
from annotator.accounts.models import User
from annotator.discourse.models import Handover, Revision, StoredGraph

_NAMES = re.compile(r'"(?:drawn_by|cut_by)":\[[^\]]*\]')  # a unit's text has its quotes escaped


def _rename_in_json(rows: QuerySet[Any], old: str, new: str) -> None:
    for pk, data in list(rows.filter(data__contains=f'"{old}"').values_list("pk", "data")):
        renamed = _NAMES.sub(lambda names: names[0].replace(f'"{old}"', f'"{new}"'), data)
        rows.filter(pk=pk).update(data=renamed)


@receiver(erased)
def _rename(user: User, old_name: str, **_: Any) -> None:
    graphs = StoredGraph.objects.filter(game__in=user.graphs.values("game"))
    list(graphs.select_for_update().values_list("pk"))  # or an edit in flight would be written over
    revisions = Revision.objects.filter(graph__in=graphs)
    for rows in (graphs, revisions, Handover.objects.filter(graph__in=graphs)):
        _rename_in_json(rows, old_name, user.username)
    word = re.compile(rf"(?<![\w.@+-]){re.escape(old_name)}(?![\w@+-]|\.\w)")
    of_reviews = revisions.filter(graph__source=StoredGraph.Source.REVIEW)
    for revision in of_reviews.filter(summary__contains=old_name):
        summary = word.sub(user.username, revision.summary)
        revisions.filter(pk=revision.pk).update(summary=summary[:300])
