"""What a file format declares about itself. `registry.py` lists them all."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from annotator.formats.files import File
from annotator.formats.material import Material
from annotator.formats.writing import Writer


@dataclass(frozen=True)
class Reader:
    """It takes a file if `names` matches the whole name and the text holds `mark` but not `unless`.

    Case does not matter. A name that only this format uses needs no mark, so that a damaged file
    is reported, not skipped. A `loose` reader also fits other files, so it is tried last, and not
    on all that a corpus's folder holds.
    """

    names: str
    add: Callable[[Material, File, bytes], None]
    mark: str = ""
    unless: str = ""
    loose: bool = False
    path: str = ""  # something that the file's path must hold, where its name says too little

    def fits_name(self, name: str) -> bool:
        return bool(re.fullmatch(self.names, name, re.IGNORECASE | re.ASCII))

    def fits_path(self, path: PurePosixPath) -> bool:
        return self.fits_name(path.name) and bool(re.search(self.path, str(path), re.IGNORECASE))

    def fits_text(self, text: str) -> bool:
        if self.unless and re.search(self.unless, text, re.IGNORECASE):
            return False
        return bool(re.search(self.mark, text, re.IGNORECASE))


@dataclass(frozen=True)
class Format:
    name: str  # as it stands in a sentence, such as "a transcript"
    files: str  # for the Import page
    readers: Sequence[Reader] = ()
    writers: Mapping[str, Writer] = field(default_factory=dict)  # by the name that `--to` takes
    finish: Callable[[Material], None] | None = None  # runs after the last file has been read

    def may_read(self, file: File) -> bool:
        return any(reader.fits_path(file.path) for reader in self.readers)
