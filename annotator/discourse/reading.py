"""Reading many graphs a few at a time, with no cursor left open in between."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from django.db.models import QuerySet

from annotator.discourse.models import Handover, StoredGraph
from annotator.errors import UserError
from annotator.progress import Progress

T = TypeVar("T")
_AT_ONCE = 100


def chunks(values: Sequence[T]) -> Iterator[Sequence[T]]:
    return (values[start : start + _AT_ONCE] for start in range(0, len(values), _AT_ONCE))


def texts_of(model: type[StoredGraph | Handover], ids: Sequence[int]) -> Iterator[str]:
    """The JSON of these rows' graphs, in this order."""
    for some in chunks(ids):
        texts = dict(model.objects.filter(pk__in=some).values_list("pk", "data"))
        if texts.keys() != set(some):
            raise UserError("Some graphs were removed while they were being read.")
        yield from (texts[pk] for pk in some)


def graphs_in_order(
    graphs: QuerySet[StoredGraph], stage: str, progress: Progress
) -> Iterator[StoredGraph]:
    """With their games and owners. The database sorts ids alone, not the graphs' texts."""
    ids = list(graphs.values_list("pk", flat=True))
    for number, some in enumerate(chunks(ids)):
        progress(stage, number * _AT_ONCE, len(ids))
        found = StoredGraph.objects.select_related("game", "owner").in_bulk(some)
        yield from (found[pk] for pk in some if pk in found)
