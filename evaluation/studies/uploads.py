"""A file of outputs, between its upload and its preview. A draft has at most one waiting."""

from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from msgspec import Struct, msgpack

from annotator.accounts.models import Project
from annotator.errors import InputError
from annotator.formats.decoding import decode_text, parse_json
from annotator.formats.files import unpacked
from annotator.limits import MAX_FILE_BYTES
from annotator.storage.models import StoredFile
from evaluation.protocol.design import Sampling
from evaluation.protocol.outputs import Matched, match_rows
from evaluation.studies.drawing import listable_turns
from evaluation.studies.models import Study

SMALL = 2000  # rows, which a request can read or write without anybody noticing

_ROW_BYTES = 100
_PACKING = 10  # how many times smaller a workbook or an archive is than its text


class Upload(Struct):
    name: str
    data: bytes
    system: str = ""

    @classmethod
    def of(cls, file: "UploadedFile[Any]", system: str = "") -> "Upload":
        name = file.name or "upload"
        if (file.size or 0) > MAX_FILE_BYTES:
            raise InputError(name, f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
        return cls(name, file.read(), system)

    @property
    def rows(self) -> int:
        """A guess, from its size."""
        is_packed = self.data.startswith((b"PK", b"\x1f\x8b"))
        return len(self.data) * (_PACKING if is_packed else 1) // _ROW_BYTES

    def take_json(self) -> tuple[object, str]:
        """What it holds, and the name of the file that held that. The upload is empty afterwards.

        The bytes go as soon as they are text, so that they take no room beside the values.
        """
        self.data, name = unpacked(self.data, self.name)
        return parse_json(self._take_text(name), name, object), name

    def _take_text(self, name: str) -> str:
        data, self.data = self.data, b""
        return decode_text(data, name)

    def match(self, project: Project, sampling: Sampling) -> Matched:
        return match_rows(self.data, self.name, listable_turns(project, sampling), self.system)


def _place(study: Study) -> str:
    return f"uploads/study-{study.pk}"


def put_aside(study: Study, upload: Upload | None) -> None:
    default_storage.delete(_place(study))
    if upload:
        default_storage.save(_place(study), ContentFile(msgpack.encode(upload)))


def waiting_file(study: Study) -> StoredFile | None:
    return StoredFile.objects.filter(name=_place(study)).first()


def rows_waiting(study: Study, file: StoredFile) -> int:
    """A large file is not read for this."""
    upload = waiting_upload(study) if file.size <= SMALL * _ROW_BYTES else None
    return upload.rows if upload else file.size // _ROW_BYTES


def waiting_upload(study: Study) -> Upload | None:
    if not default_storage.exists(_place(study)):
        return None
    with default_storage.open(_place(study)) as file:
        return msgpack.decode(file.read(), type=Upload)
