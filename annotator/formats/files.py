"""Walking a file, a folder or an archive as one list of files. Nothing is unpacked to disk."""

import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from annotator.errors import InputError
from annotator.formats.releases import COPIES
from annotator.limits import MAX_FILE_BYTES, MAX_MEMBERS, MAX_UNPACKED_BYTES, MB
from annotator.text import mend

# What macOS, Windows and Excel leave, and a release's further copies of its graphs.
_CLUTTER = re.compile(rf"{COPIES}|__MACOSX|\.(?!\.$).*|~\$.*|Thumbs\.db|desktop\.ini")
_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_BAD_PACKING = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_DAMAGE = (*_BAD_PACKING, EOFError, OSError, RuntimeError)

Opener = Callable[[], IO[bytes] | None]


@dataclass(frozen=True)
class File:
    """`read` works only until the walk moves on, since a tar archive is read as a stream."""

    path: PurePosixPath  # as messages name it
    read: Callable[[], bytes]
    chosen: bool  # named by the user, not just found in a folder or an archive
    on_disk: Path | None = None  # where its neighbours are; uploads and archives have none


def _read(opener: Opener, name: str) -> bytes:
    try:
        stream = opener()
        assert stream is not None  # only regular files get here
        with stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except EOFError:
        raise InputError(name, "it cannot be read, since its archive is cut off.") from None
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(name, f"it cannot be read ({cause}).") from None
    if len(data) > MAX_FILE_BYTES:
        cause = f"it is larger than the limit of {MAX_FILE_BYTES // MB} MB for one file."
        raise InputError(name, cause)
    return data


def read_file(path: Path) -> bytes:
    return _read(lambda: path.open("rb"), str(path))


def _members(source: IO[bytes], name: str) -> Iterator[tuple[str, int, Opener]]:
    if name.lower().endswith(".zip"):
        with zipfile.ZipFile(source) as zipped:
            for info in zipped.infolist():
                if not info.is_dir():
                    path = info.filename.replace("\\", "/")
                    yield path, info.file_size, partial(zipped.open, info)
    else:
        with tarfile.open(fileobj=source, mode="r:*") as tar:
            for member in tar:
                if member.isfile():
                    yield member.name, member.size, partial(tar.extractfile, member)
                tar.members.clear()  # type: ignore[attr-defined]  # or it would keep every header
            # Only reading to the very end makes gzip check that nothing was cut off or changed.
            while tar.fileobj and tar.fileobj.read(MB):
                pass


def _is_clutter(name: str) -> bool:
    return any(map(_CLUTTER.fullmatch, PurePosixPath(name).parts))


def is_archive(name: str) -> bool:
    return name.lower().endswith(_ARCHIVES)


def _refuse_excess(members: int, size: int, archive: str) -> None:
    if members > MAX_MEMBERS:
        raise InputError(archive, f"it holds more than the limit of {MAX_MEMBERS:,} files.")
    if size > MAX_UNPACKED_BYTES:
        cause = f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**30} GB."
        raise InputError(archive, cause)


def _walk_archive(opener: Callable[[], IO[bytes]], shown: PurePosixPath) -> Iterator[File]:
    total = 0
    try:
        with opener() as source:
            for count, (name, size, member) in enumerate(_members(source, shown.name), 1):
                total += size
                _refuse_excess(count, total, str(shown))
                if not _is_clutter(name):
                    inner = shown / mend(name).lstrip("/")
                    yield File(inner, partial(_read, member, str(inner)), chosen=False)
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0].rstrip(":") or "it ends too soon"
        raise InputError(str(shown), f"the archive is damaged or cut off ({cause}).") from None


def unpacked(data: bytes, name: str) -> tuple[bytes, str]:
    """For a reader of one file: that file and its name, also if it came in an archive."""
    if not is_archive(name):
        return data, mend(name)
    found: tuple[bytes, str] | None = None
    for file in _walk_archive(lambda: io.BytesIO(data), PurePosixPath(mend(name))):
        if found:
            both = f"{PurePosixPath(found[1]).name} and {file.path.name}"
            raise InputError(name, f"it holds several files, such as {both}. Give one at a time.")
        found = file.read(), str(file.path)
    if not found:
        raise InputError(name, "the archive is empty.")
    return found


def _walk_file(path: Path, shown: PurePosixPath, *, chosen: bool) -> Iterator[File]:
    if is_archive(shown.name):
        yield from _walk_archive(lambda: path.open("rb"), shown)
    else:
        on_disk = path if path.name == shown.name else None
        yield File(shown, partial(_read, lambda: path.open("rb"), str(shown)), chosen, on_disk)


def _refuse_folder(error: OSError) -> None:
    raise InputError(error.filename, f"it cannot be read ({error.strerror}).")


def walk(path: Path, name: str | None = None) -> Iterator[File]:
    """Every file under a path, in archives too. `name` replaces the path in messages."""
    shown = PurePosixPath(mend(name or path.as_posix()))  # an old disk's names may not be UTF-8
    if not path.exists():
        raise InputError(str(shown), "there is no such file or folder.")
    if not path.is_dir():
        yield from _walk_file(path, shown, chosen=True)
        return
    for folder, subfolders, names in os.walk(path, onerror=_refuse_folder):
        subfolders[:] = sorted(subfolder for subfolder in subfolders if not _is_clutter(subfolder))
        for file in (Path(folder, each) for each in sorted(names) if not _is_clutter(each)):
            if file.is_file():
                inner = shown / mend(file.relative_to(path).as_posix())
                yield from _walk_file(file, inner, chosen=False)
