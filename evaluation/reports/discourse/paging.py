"""A long list of which only the page that is shown is made."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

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
