"""Collections that keep their values in a temporary file, so any corpus takes the same memory."""

import os
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any, TypeVar, overload

import msgspec

from annotator.errors import UserError

T = TypeVar("T")
Place = tuple[int, int]  # an offset and a length

_IN_MEMORY = 2**20  # bytes, below which the disk is not touched


class Spool:
    """It is deleted with the last reference to it."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def put(self, data: bytes) -> Place:
        try:
            place = self._file.seek(0, os.SEEK_END), self._file.write(data)
            self._file.flush()
        except OSError as error:
            cause = f"Cannot write a temporary file in {gettempdir()} ({error.strerror})."
            raise UserError(cause) from None
        return place

    def get(self, place: Place) -> bytes:
        self._file.seek(place[0])
        return self._file.read(place[1])


class SpooledDict(MutableMapping[str, T]):
    """`shape` is the values' type, for msgspec. Each look-up makes a new copy."""

    def __init__(self, shape: Any) -> None:
        self._spool = Spool()
        self._decoder = msgspec.msgpack.Decoder(shape)
        self._places: dict[str, Place] = {}

    def __getitem__(self, key: str) -> T:
        value: T = self._decoder.decode(self._spool.get(self._places[key]))
        return value

    def __setitem__(self, key: str, value: T) -> None:
        self._places[key] = self._spool.put(msgspec.msgpack.encode(value))

    def __delitem__(self, key: str) -> None:
        del self._places[key]

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


class SpooledList(Sequence[T]):
    """Many lists can share one spool, and so one open file."""

    def __init__(self, shape: Any, spool: Spool | None = None) -> None:
        self._spool = spool or Spool()
        self._decoder = msgspec.msgpack.Decoder(shape)
        self._places: list[Place] = []

    def append(self, value: T) -> None:
        self._places.append(self._spool.put(msgspec.msgpack.encode(value)))

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        return self._decoder.decode(self._spool.get(self._places[index]))

    def __len__(self) -> int:
        return len(self._places)


class SpooledFiles(Mapping[str, bytes]):
    """Files by name, from pieces that may come in turns."""

    def __init__(self, pieces: Iterable[tuple[str, bytes]]) -> None:
        self._spool = Spool()
        places: defaultdict[str, list[Place]] = defaultdict(list)
        for name, piece in pieces:
            places[name].append(self._spool.put(piece))
        self._places = dict(places)

    def pieces(self, name: str) -> Iterator[bytes]:
        return map(self._spool.get, self._places[name])

    def size(self, name: str) -> int:
        return sum(length for _, length in self._places[name])

    def __getitem__(self, name: str) -> bytes:
        return b"".join(self.pieces(name))

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
