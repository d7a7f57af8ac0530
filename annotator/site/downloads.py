from collections.abc import Iterable
from typing import IO

from django.http import FileResponse, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "jsonl": "application/jsonl",
    "md": "text/markdown; charset=utf-8",
    "svg": "image/svg+xml",
    "tex": "application/x-tex",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "txt": "text/plain; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "zip": "application/zip",
}


def _headers(name: str, extension: str) -> dict[str, str]:
    file = f"{slugify(name, allow_unicode=True)[:120] or 'blocktalk'}.{extension}"
    return {
        "Content-Type": _TYPES.get(extension, "application/octet-stream"),
        "Content-Disposition": content_disposition_header(True, file) or "attachment",
    }


def download(content: bytes, name: str, extension: str) -> HttpResponse:
    """A file to save. `name` may be any text that a user wrote."""
    return HttpResponse(content, headers=_headers(name, extension))


def download_pieces(pieces: Iterable[bytes], name: str, extension: str) -> StreamingHttpResponse:
    """The same, for a file that may be too large to hold."""
    return StreamingHttpResponse(pieces, headers=_headers(name, extension))


def download_file(file: IO[bytes], name: str, extension: str) -> FileResponse:
    """The same, for an open file, which is closed afterwards. A slow client holds no thread."""
    headers = _headers(name, extension)
    response = FileResponse(file, content_type=headers["Content-Type"])
    response["Content-Disposition"] = headers["Content-Disposition"]
    return response
