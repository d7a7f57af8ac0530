"""A long list of which only the page that is shown is made."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from annotator.accounts.models import Membership
from annotator.discourse.models import StoredGraph
from annotator.discourse.permissions import visible_graphs
from annotator.discourse.reading import chunks

K = TypeVar("K")
T = TypeVar("T")


class Paged(Sequence[T], Generic[K, T]):
    """It knows how many entries each key has. `expand` gives a list of them for each key."""

    def __init__(
        self, counts: Sequence[tuple[K, int]], expand: Callable[[list[K]], Iterable[list[T]]]
    ) -> None:
        self._counts = counts
        self._expand = expand
        self._length = sum(count for _, count in counts)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        yield from self[:]

    def __getitem__(self, wanted: Any) -> Any:
        """Only slices, as a paginator takes them."""
        start, stop, _ = wanted.indices(self._length)
        keys = []
        parts = []
        offset = 0
        for key, count in self._counts:
            if start < offset + count and offset < stop:
                keys.append(key)
                parts.append(slice(max(start - offset, 0), min(stop - offset, count)))
            offset += count
        expanded = zip(self._expand(keys), parts, strict=True)
        return [entry for entries, part in expanded for entry in entries[part]]


def found_in_graphs(
    member: Membership, counts: Sequence[tuple[int, int]], find: Callable[[StoredGraph], list[T]]
) -> Sequence[T]:
    """From the graphs as they stand, and as far as the person may still see them."""
    graphs = visible_graphs(member).select_related("game", "owner")

    def expand(ids: list[int]) -> Iterator[list[T]]:
        for some in chunks(ids):
            found = graphs.in_bulk(some)
            yield from (find(found[pk]) if pk in found else [] for pk in some)

    return Paged(counts, expand)
