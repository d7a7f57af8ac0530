"""Writing graphs in any format, and saying what the format leaves out."""

import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile

from annotator.errors import InputError, UserError
from annotator.formats import dialogue_json, disrpt, svg
from annotator.formats.glozz import writing as glozz
from annotator.formats.spool import SpooledFiles
from annotator.formats.writing import Losses, Options, Writer, file_stems, units_of
from annotator.sdrt.graph import Dialogue, Graph

DEFAULT_FORMAT = "json"
_PIECE = 2**20
WRITERS: dict[str, Writer] = {
    "json": dialogue_json.WORDS,
    "json-codes": dialogue_json.CODES,
    "glozz": glozz.WRITER,
    "disrpt": disrpt.WRITER,
    "svg": svg.WRITER,
}


def _add_entry(archive: zipfile.ZipFile, name: str, pieces: Iterable[bytes], size: int = 0) -> None:
    entry = zipfile.ZipInfo(name)  # dated 1980, so equal exports are equal files
    entry.external_attr, entry.compress_type, entry.file_size = 0o644 << 16, zipfile.ZIP_DEFLATED, size
    with archive.open(entry, "w") as file:
        file.writelines(pieces)


@dataclass(frozen=True)
class Export:
    files: SpooledFiles
    left_out: list[str]

    def packed(self) -> tuple[Iterator[bytes], str]:
        """The pieces and the extension of one file that holds all of this."""
        if len(self.files) == 1:
            [name] = self.files
            return self.files.pieces(name), name.rpartition(".")[2]
        return self._zipped(), "zip"

    def _zipped(self) -> Iterator[bytes]:
        with SpooledTemporaryFile(_PIECE) as buffer:
            with zipfile.ZipFile(buffer, "w") as archive:
                for name in self.files:
                    _add_entry(archive, name, self.files.pieces(name), self.files.size(name))
                if self.left_out:
                    _add_entry(archive, "LEFT-OUT.txt", [f"{self.summary}\n".encode()])
            buffer.seek(0)
            while piece := buffer.read(_PIECE):
                yield piece

    @property
    def summary(self) -> str:
        return "\n".join(f"Left out: {line}." for line in self.left_out)

    def layout(self, out: Path) -> dict[Path, Iterator[bytes]]:
        """Where the files go. `out` is a zip, a folder, or one of the files, whose partners go beside it."""
        endings = [PurePosixPath(name).suffix for name in self.files]
        if out.suffix.lower() == ".zip":
            return {out: self._zipped()}
        if not out.is_dir() and len(self.files) == 1:
            return {out: self.files.pieces(*self.files)}
        if out.is_dir() or out.suffix not in endings:
            return {out / name: self.files.pieces(name) for name in self.files}
        if len(set(endings)) < len(endings):
            raise InputError(str(out), f"this export has {len(endings):,} files. Name a folder or a .zip file.")
        return {out.with_suffix(PurePosixPath(name).suffix): self.files.pieces(name) for name in self.files}


@dataclass(frozen=True)
class Selection:
    """Graphs to write. Each part is written on its own, so that no file holds one dialogue twice."""

    parts: Mapping[str, Sequence[Dialogue]]
    options: Options
    losses: Losses = field(default_factory=Counter)  # what selecting has left out already

    @property
    def count(self) -> int:
        return sum(map(len, self.parts.values()))

    def left_out(self, to: str) -> list[str]:
        losses = self.losses.copy()
        for dialogues in self.parts.values():
            for dialogue in dialogues:
                losses += WRITERS[to].losses(dialogue.graph)
        return [f"{what} ({count:,})" for what, count in losses.items() if count]

    def export(self, to: str) -> Export:
        files = SpooledFiles(
            (f"{stem}/{name}" if len(self.parts) > 1 else name, piece)
            for stem, dialogues in zip(file_stems(self.parts), self.parts.values(), strict=True)
            for name, piece in WRITERS[to].write(dialogues, replace(self.options, name=stem))
        )
        return Export(files, self.left_out(to))


def select_one(dialogue: Dialogue, options: Options, first: int | None = None, last: int | None = None) -> Selection:
    """One graph, or its units from `first` to `last`, counted from 0."""
    graph, end = dialogue.graph, len(dialogue.graph.units) - 1
    if first is None and last is None:
        return Selection({dialogue.id: [dialogue]}, options)
    first, last = first or 0, end if last is None else last
    if not 0 <= first <= last <= end:
        raise UserError(f"Units {first} to {last} are not a part of {dialogue.id}, whose units are 0 to {end}.")
    inside = {name for name, indices in units_of(graph).items() if first <= indices[0] and indices[-1] <= last}
    links = tuple(link for link in graph.links if link.source in inside and link.target in inside)
    part = Graph(graph.units[first : last + 1], links, tuple(group for group in graph.groups if group.id in inside))
    crossing = sum((link.source in inside) != (link.target in inside) for link in graph.links)
    losses = Counter({"links with one end outside the excerpt": crossing})
    return Selection({dialogue.id: [Dialogue(dialogue.id, part)]}, replace(options, first_unit=first), losses)
