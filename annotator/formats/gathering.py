"""Recognising corpus files, and reading them all before anything is stored."""

from collections.abc import Callable, Iterable

from annotator.errors import InputError
from annotator.formats.decoding import glance
from annotator.formats.files import File
from annotator.formats.format import Reader
from annotator.formats.material import Material
from annotator.formats.pairs import Halves
from annotator.formats.registry import READABLE

EXPECTED = f"{', '.join(each.name for each in READABLE[:-1])} or {READABLE[-1].name}"
# The first that fits wins. Loose readers come last, and of those the ones that ask nothing of the text.
_READERS = sorted(
    (reader for each in READABLE for reader in each.readers), key=lambda r: (r.loose, r.loose and not r.mark)
)


def _recognise(file: File, *, alone: bool) -> tuple[Reader, bytes] | None:
    """`alone` means that nothing else has been recognised so far."""
    tried = (reader for reader in _READERS if file.chosen or not reader.loose or (alone and reader.mark))
    if not (readers := [reader for reader in tried if reader.fits_name(file.path.name)]):
        return None
    try:
        data = file.read()
    except InputError:
        if file.chosen or not readers[0].loose:
            raise
        return None  # such as a huge .txt of word vectors
    text = glance(data) if readers[0].mark or readers[0].unless else ""
    return next(((reader, data) for reader in readers if reader.fits_text(text)), None)


def gather(
    files: Iterable[File], progress: Callable[[int], None] = lambda _count: None, *, into: Material | None = None
) -> Material:
    """Read every file of a known format. Others are skipped, unless the user chose them one by one.

    In a folder or an archive, files that only a loose reader takes are read if there is nothing else.
    """
    material, alone = into or Material(), True
    doubtful: list[tuple[Reader, File]] = []
    for count, file in enumerate(files, 1):
        found = _recognise(file, alone=alone)
        if found and (file.chosen or not found[0].loose):
            found[0].add(material, file, found[1])
            alone = False
        elif file.chosen:
            raise InputError(str(file.path), f"this is not {EXPECTED}.")
        else:
            material.skipped += 1
            doubtful += [(found[0], material.halves.hold(file, found[1]))] if found else []
        progress(count)
    for reader, file in doubtful if alone else ():
        reader.add(material, file, file.read())
        material.skipped -= 1
    for finish in filter(None, (each.finish for each in READABLE)):
        finish(material)
    material.halves = Halves()
    return material
