"""Where things are on disk, for the settings."""

import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path


def asset_folder(name: str) -> Path:
    """`templates` or `static`: beside this file in a wheel, and at the top of a checkout."""
    here = Path(__file__).resolve().parent
    return here / name if (here / name).is_dir() else here.parents[1] / name


def package_folder(package: str, inside: str) -> Path:
    """The package is located, not imported, which would be slow."""
    spec = find_spec(package)
    assert spec is not None
    assert spec.origin is not None
    return Path(spec.origin).parent / inside


def static_fingerprint() -> str:
    """Changes when any static file does.

    It is part of the static URL. Browsers can then cache for ever, and modules still import each
    other by plain relative names.
    """
    versions = map(version, ("plotly", "django", "drf-spectacular-sidecar"))
    digest = hashlib.sha256(" ".join(versions).encode())
    folder = asset_folder("static")
    for path in sorted(folder.rglob("*.*")):
        digest.update(path.relative_to(folder).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()[:12]


def secret_key(home: Path) -> str:
    """The installation's key, made on first use.

    Where the home cannot be written the key lasts for this process, so commands that work on files
    alone still run. The others stop when they prepare the database.
    """
    path = home / "secret_key"
    key = secrets.token_urlsafe(48)
    with suppress(OSError):
        if not path.exists():
            home.mkdir(parents=True, exist_ok=True, mode=0o700)
            handle, temporary = tempfile.mkstemp(dir=home)
            os.write(handle, key.encode())
            os.close(handle)
            Path(temporary).replace(path)
        return path.read_text(encoding="ascii")
    return key
