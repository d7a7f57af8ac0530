"""Written files, as one download or laid out on a disk."""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile

from annotator.errors import InputError
from annotator.formats.refusals import Refusal, refusal_lines
from annotator.formats.spool import SpooledFiles

_PIECE = 2**20


def add_entry(archive: zipfile.ZipFile, name: str, pieces: Iterable[bytes], size: int = 0) -> None:
    entry = zipfile.ZipInfo(name)  # dated 1980, so equal exports are equal files
    entry.external_attr = 0o644 << 16
    entry.compress_type = zipfile.ZIP_DEFLATED
    entry.file_size = size
    with archive.open(entry, "w") as file:
        file.writelines(pieces)


def zip_of(entries: Iterable[tuple[str, Iterable[bytes], int]]) -> Iterator[bytes]:
    """The pieces of a zip. Each entry has the arguments of `add_entry`."""
    with SpooledTemporaryFile(_PIECE) as buffer:
        with zipfile.ZipFile(buffer, "w") as archive:
            for entry in entries:
                add_entry(archive, *entry)
        buffer.seek(0)
        while piece := buffer.read(_PIECE):
            yield piece


@dataclass(frozen=True)
class Export:
    files: SpooledFiles
    left_out: list[str]
    refused: Sequence[Refusal] = ()  # documents of the files that were converted

    def packed(self) -> tuple[Iterator[bytes], str]:
        """The pieces and the extension of one file that holds all of this."""
        if len(self.files) == 1:
            [name] = self.files
            return self.files.pieces(name), name.rpartition(".")[2]
        return self._zipped(), "zip"

    def _zipped(self) -> Iterator[bytes]:
        entries = [(name, self.files.pieces(name), self.files.size(name)) for name in self.files]
        summary = [("LEFT-OUT.txt", [f"{self.summary}\n".encode()], 0)] if self.summary else []
        return zip_of([*entries, *summary])

    @property
    def summary(self) -> str:
        left_out = [f"Left out: {line}." for line in self.left_out]
        return "\n".join(left_out + refusal_lines(self.refused))

    def layout(self, out: Path) -> dict[Path, Iterator[bytes]]:
        """Where the files go. `out` is a zip, a folder, or one file that the others go beside."""
        endings = [PurePosixPath(name).suffix for name in self.files]
        if out.suffix.lower() == ".zip":
            return {out: self._zipped()}
        if not out.is_dir() and len(self.files) == 1:
            return {out: self.files.pieces(*self.files)}
        if out.is_dir() or out.suffix not in endings:
            return {out / name: self.files.pieces(name) for name in self.files}
        if len(set(endings)) < len(endings):
            cause = f"this export has {len(endings):,} files. Name a folder or a .zip file."
            raise InputError(str(out), cause)
        named = zip(self.files, endings, strict=True)
        return {out.with_suffix(ending): self.files.pieces(name) for name, ending in named}
