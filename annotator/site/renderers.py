from typing import Any

import msgspec
from rest_framework import renderers

from annotator.notes import notes_so_far


class JSONRenderer(renderers.BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: Any, *_args: Any, **_kwargs: Any) -> bytes:
        if (notes := notes_so_far()) and isinstance(data, dict | msgspec.Struct):
            data = msgspec.to_builtins(data)
            data["notes"] = [*notes, *data.get("notes", ())]
        return b"" if data is None else msgspec.json.encode(data)
