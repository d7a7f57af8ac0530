"""Pictures to upload."""

import io

from PIL import Image


def picture(form="PNG", size=(40, 30), mode="RGB", colour="teal", **options):
    out = io.BytesIO()
    Image.new(mode, size, colour).save(out, form, **options)
    return out.getvalue()
