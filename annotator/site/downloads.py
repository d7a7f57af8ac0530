from django.http import HttpResponse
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


def download(content: bytes, name: str, extension: str) -> HttpResponse:
    """A file to save. `name` may be any text that a user wrote."""
    file = f"{slugify(name, allow_unicode=True)[:120] or 'blocktalk'}.{extension}"
    response = HttpResponse(content, content_type=_TYPES.get(extension, "application/octet-stream"))
    response["Content-Disposition"] = content_disposition_header(True, file) or "attachment"
    return response
