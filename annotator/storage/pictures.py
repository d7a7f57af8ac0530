"""Pictures for Markdown texts. Each is named after its content, so a name never changes meaning."""

import io
import re
from collections.abc import Callable, Collection
from datetime import timedelta
from hashlib import sha256

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone
from PIL import Image, ImageOps

from annotator.errors import InputError
from annotator.limits import MB
from annotator.storage.models import StoredFile

MAX_BYTES = 10 * MB
MAX_PIXELS = 25_000_000
LONGEST_SIDE = 1600
NAME = re.compile(r"[0-9a-f]{24}\.(png|jpg)")
TYPES = {"png": "image/png", "jpg": "image/jpeg"}
_READ = ("PNG", "JPEG", "GIF", "WEBP")
_UNSAVED = timedelta(days=7)  # so long a text may take to be saved with its picture


def _name(data: bytes, extension: str) -> str:
    return f"{sha256(data).hexdigest()[:24]}.{extension}"


def _decoded(data: bytes, file: str) -> Image.Image:
    if len(data) > MAX_BYTES:
        raise InputError(file, f"a picture can have at most {MAX_BYTES // MB} MB.")
    too_large = InputError(file, f"a picture can have at most {MAX_PIXELS:,} pixels.")
    try:
        image = Image.open(io.BytesIO(data), formats=_READ)
        if image.width * image.height > MAX_PIXELS:
            raise too_large
        image.load()
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise InputError(file, "this is not a whole PNG, JPEG, GIF or WebP picture.") from None
    return image


def _redrawn(image: Image.Image) -> tuple[str, bytes]:
    """Only the pixels are kept: a photograph can say where it was taken, and by whom."""
    is_photo = image.format in ("JPEG", "MPO")
    upright = ImageOps.exif_transpose(image)
    if upright.mode == "I;16":  # converting would cut all but the darkest greys off as white
        upright = upright.point(lambda value: value / 256)
    plain = upright.convert("RGBA" if upright.has_transparency_data else "RGB")
    plain.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    plain.info = {}
    out = io.BytesIO()
    plain.save(out, "JPEG" if is_photo else "PNG", quality=88)
    return _name(out.getvalue(), "jpg" if is_photo else "png"), out.getvalue()


def keep_picture(folder: str, data: bytes, file: str) -> str:
    """Returns its name. One that was kept before, and comes back under its name, stays as it is."""
    image = _decoded(data, file)
    name = file
    if file != _name(data, "png" if image.format == "PNG" else "jpg"):
        name, data = _redrawn(image)
    if not StoredFile.objects.filter(name=folder + name).update(created=timezone.now()):
        default_storage.save(folder + name, ContentFile(data))
    return name


def read_picture(folder: str, name: str) -> bytes | None:
    if not NAME.fullmatch(name):
        return None
    try:
        with default_storage.open(folder + name) as file:
            return bytes(file.read())
    except FileNotFoundError:
        return None


def forget_pictures(folder: str, in_use: Callable[[], Collection[str]]) -> None:
    """Delete the old ones under a folder that no text shows. `in_use` gives their whole paths."""
    old = StoredFile.objects.filter(name__startswith=folder, created__lt=timezone.now() - _UNSAVED)
    if paths := set(old.values_list("name", flat=True)):
        for path in paths - set(in_use()):
            default_storage.delete(path)
