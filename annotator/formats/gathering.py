"""Recognising corpus files, and reading them all before anything is stored."""

from collections.abc import Callable, Iterable

from annotator.errors import InputError
from annotator.formats.decoding import glance
from annotator.formats.files import File
from annotator.formats.format import Reader
from annotator.formats.material import Material
from annotator.formats.registry import READABLE

EXPECTED = f"{', '.join(each.name for each in READABLE[:-1])} or {READABLE[-1].name}"
# The first that fits wins. Loose readers come last, and of those the ones that have no mark.
_READERS = [reader for each in READABLE for reader in each.readers]
_READERS.sort(key=lambda reader: (reader.loose, reader.loose and not reader.mark))


def _recognise(file: File, *, alone: bool) -> tuple[Reader, bytes] | None:
    """`alone` means that nothing else has been recognised so far."""
    named = (reader for reader in _READERS if reader.fits_path(file.path))
    readers = [each for each in named if file.chosen or not each.loose or (alone and each.mark)]
    if not readers:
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
    files: Iterable[File],
    progress: Callable[[int], None] = lambda _count: None,
    *,
    into: Material | None = None,
) -> Material:
    """Read every file of a known format. Others are skipped, unless the user chose them one by one.

    In a folder or an archive, what only a loose reader takes is read if there is nothing else.
    A document with a fault goes to the material's `refused`, unless the material is `strict`.
    """
    material = into or Material()
    alone = True
    doubtful: list[tuple[Reader, File]] = []
    for count, file in enumerate(files, 1):
        reader, data = _recognise(file, alone=alone) or (None, b"")
        if reader and (file.chosen or not reader.loose):
            reader.add(material, file, data)
            alone = False
        elif file.chosen:
            raise InputError(str(file.path), f"this is not {EXPECTED}.")
        else:
            material.skipped += 1
            if reader:
                doubtful.append((reader, material.halves.hold(file, data)))
        progress(count)
    for reader, file in doubtful if alone else ():
        reader.add(material, file, file.read())
        material.skipped -= 1
    for finish in filter(None, (each.finish for each in READABLE)):
        finish(material)
    material.finish()
    return material
