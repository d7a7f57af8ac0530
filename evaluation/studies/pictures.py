"""The pictures in a study's instructions and consent text.

They are kept by project, so a copy of a study needs no copies of them.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from annotator.accounts.access import url
from annotator.errors import UserError
from annotator.site.markdown import PICTURE, image_sources, pictures_in, render_markdown
from annotator.storage.models import StoredFile
from annotator.storage.pictures import NAME, forget_pictures, keep_picture, read_picture
from evaluation.protocol.design import Design
from evaluation.studies.models import Study

MAX_PICTURES = 20  # in one text
_ROOT = "pictures/studies/"


def folder_of(study: Study) -> str:
    return f"{_ROOT}{study.project_id}/"


def shown_pictures(design: Design) -> list[str]:
    return sorted({*pictures_in(design.consent), *pictures_in(design.instructions)})


def as_html(study: Study, text: str) -> str:
    def address(name: str) -> str | None:
        return url("study-picture", study.project, study.pk, name) if NAME.fullmatch(name) else None

    return render_markdown(text, address)


def picture_fault(study: Study, text: str) -> str:
    """Why one of the text's pictures would not be shown. Empty if all would."""
    sources = set(image_sources(text))
    if len(sources) > MAX_PICTURES:
        return f"A text can have at most {MAX_PICTURES} pictures."
    for source in sorted(sources):
        if not source.startswith(PICTURE):
            return f"Only uploaded pictures are shown, and “{source:.80}” is not one. Upload it."
        path = folder_of(study) + source.removeprefix(PICTURE)
        if not StoredFile.objects.filter(name=path).exists():
            return f"This project has no “{source:.80}”. Upload the picture again."
    return ""


def pictures_of(study: Study) -> dict[str, bytes]:
    """For its study file."""
    read = {name: read_picture(folder_of(study), name) for name in shown_pictures(study.design)}
    return {name: data for name, data in read.items() if data}


def with_pictures(study: Study, design: Design, pictures: Mapping[str, bytes]) -> Design:
    """Keep a study file's pictures. The design that is returned calls them by their new names."""
    texts = {"consent": design.consent, "instructions": design.instructions}
    if len(shown := shown_pictures(design)) > MAX_PICTURES * len(texts):
        raise UserError(f"A text can have at most {MAX_PICTURES} pictures.")
    for name in sorted(pictures.keys() & set(shown), key=len, reverse=True):
        kept = keep_picture(folder_of(study), pictures[name], name)
        texts = {key: text.replace(PICTURE + name, PICTURE + kept) for key, text in texts.items()}
    for key, text in texts.items():
        if pictures_in(text) and (fault := picture_fault(study, text)):
            raise UserError(f"A picture in “{key}” cannot be shown. {fault}")
    return replace(design, consent=texts["consent"], instructions=texts["instructions"])


def forget_unused_pictures() -> None:
    def in_use() -> set[str]:
        studies = Study._base_manager.defer("listed")
        return {folder_of(each) + name for each in studies for name in shown_pictures(each.design)}

    forget_pictures(_ROOT, in_use)
