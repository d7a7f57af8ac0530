"""For formats whose documents are two files of one name, such as GLOZZ's `.aa` and `.ac`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from glob import escape
from pathlib import PurePosixPath

from annotator.formats.files import File, read_file
from annotator.formats.spool import Spool

# STAC keeps `discourse/<annotator>/x.aa` two folders away from `unannotated/x.ac`.
_NEARBY = (".", "../*", "../../unannotated")


class Halves:
    """Holds each half until the walk is over, since its partner may come later."""

    def __init__(self) -> None:
        self._files: dict[str, dict[str, list[File]]] = defaultdict(lambda: defaultdict(list))
        self._spool = Spool()

    def hold(self, file: File, data: bytes) -> File:
        """The file, readable after the walk has moved on."""
        return replace(file, read=partial(self._spool.get, self._spool.put(data)))

    def add(self, file: File, data: bytes) -> None:
        self._files[file.path.suffix.lower()][file.path.stem].append(self.hold(file, data))

    def all(self, ending: str) -> list[File]:
        return [file for files in self._files[ending].values() for file in files]

    def given(self, file: File, ending: str) -> list[File]:
        """The files of this import that have the same name and this ending, nearest first."""
        others = self._files[ending].get(file.path.stem, [])
        folders = set(file.path.parents)
        return sorted(others, key=lambda other: -len(folders.intersection(other.path.parents)))

    def partners(self, file: File, ending: str, *, in_siblings: bool = False) -> Iterator[File]:
        """Those that were given, then those beside it on the disk, or in sibling folders."""
        yield from self.given(file, ending)
        if not file.on_disk:
            return
        for folder in _NEARBY if in_siblings else (".",):
            for path in sorted(file.on_disk.parent.glob(f"{folder}/{escape(file.path.stem)}.*")):
                if path.stem == file.path.stem and path.suffix.lower() == ending:
                    shown = PurePosixPath(path.resolve().as_posix())
                    yield File(shown, partial(read_file, path), chosen=False)
