"""The pictures in guidelines. They are kept by project, so a second pass needs no copies."""

from django.core.files.uploadedfile import UploadedFile

from annotator.accounts.access import url
from annotator.accounts.models import Project
from annotator.discourse.models import Guidelines
from annotator.site.markdown import PICTURE, image_sources, pictures_in, render_markdown
from annotator.storage.models import StoredFile
from annotator.storage.pictures import MAX_BYTES, NAME, forget_pictures, keep_picture

MOST_PICTURES = 100
_ROOT = "pictures/guidelines/"


def folder_of(project: int) -> str:
    return f"{_ROOT}{project}/"


def upload(project: Project, file: "UploadedFile[bytes]") -> str:
    """Returns what a text calls it."""
    data = file.read(MAX_BYTES + 1)
    return PICTURE + keep_picture(folder_of(project.pk), data, file.name or "The file")


def as_html(project: Project, text: str) -> str:
    def address(name: str) -> str | None:
        return url("guidelines-picture", project, name) if NAME.fullmatch(name) else None

    return render_markdown(text, address)


def picture_fault(project: Project, text: str) -> str:
    """Why one of the text's pictures would not be shown. Empty if all would."""
    sources = sorted(set(image_sources(text)))
    if len(sources) > MOST_PICTURES:
        return f"Guidelines can have at most {MOST_PICTURES} pictures."
    for source in sources:
        if not source.startswith(PICTURE):
            return f"Only uploaded pictures are shown, and “{source:.80}” is not one. Upload it."
        path = folder_of(project.pk) + source.removeprefix(PICTURE)
        if not StoredFile.objects.filter(name=path).exists():
            return f"This project has no “{source:.80}”. Upload the picture again."
    return ""


def forget_unused_pictures() -> None:
    def in_use() -> set[str]:
        texts = Guidelines.objects.filter(text__contains=PICTURE)
        rows = texts.values_list("campaign__project", "text").distinct()
        return {folder_of(project) + name for project, text in rows for name in pictures_in(text)}

    forget_pictures(_ROOT, in_use)
