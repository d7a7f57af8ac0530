"""Writing graphs in any format, and saying what the format leaves out."""

import io
import zipfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from annotator.errors import InputError, UserError
from annotator.formats import dialogue_json, disrpt, svg
from annotator.formats.glozz import writing as glozz
from annotator.formats.writing import Files, Losses, Options, Writer, file_stems, units_of
from annotator.sdrt.graph import Dialogue, Graph

DEFAULT_FORMAT = "json"
WRITERS: dict[str, Writer] = {
    "json": dialogue_json.WORDS,
    "json-codes": dialogue_json.CODES,
    "glozz": glozz.WRITER,
    "disrpt": disrpt.WRITER,
    "svg": svg.WRITER,
}


@dataclass(frozen=True)
class Export:
    files: Files
    left_out: list[str]

    def packed(self) -> tuple[bytes, str]:
        """The content and the extension of one file that holds all of this."""
        if len(self.files) == 1:
            [(name, content)] = self.files.items()
            return content, name.rpartition(".")[2]
        return self._zipped(), "zip"

    def _zipped(self) -> bytes:
        note = {"LEFT-OUT.txt": f"{self.summary}\n".encode()} if self.left_out else {}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in (self.files | note).items():
                entry = zipfile.ZipInfo(name)  # dated 1980, so equal exports are equal files
                entry.external_attr = 0o644 << 16
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    @property
    def summary(self) -> str:
        return "\n".join(f"Left out: {line}." for line in self.left_out)

    def layout(self, out: Path) -> dict[Path, bytes]:
        """Where the files go. `out` is a zip, a folder, or one of the files, whose partners go beside it."""
        endings = [PurePosixPath(name).suffix for name in self.files]
        if out.suffix.lower() == ".zip":
            return {out: self._zipped()}
        if not out.is_dir() and len(self.files) == 1:
            return dict.fromkeys([out], *self.files.values())
        if out.is_dir() or out.suffix not in endings:
            return {out / name: content for name, content in self.files.items()}
        if len(set(endings)) < len(endings):
            raise InputError(str(out), f"this export has {len(endings):,} files. Name a folder or a .zip file.")
        return {out.with_suffix(ending): content for ending, content in zip(endings, self.files.values(), strict=True)}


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
        files = {}
        for stem, dialogues in zip(file_stems(self.parts), self.parts.values(), strict=True):
            written = WRITERS[to].write(dialogues, replace(self.options, name=stem))
            for name, content in written.items():
                files[f"{stem}/{name}" if len(self.parts) > 1 else name] = content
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
