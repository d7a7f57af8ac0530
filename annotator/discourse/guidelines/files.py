"""A campaign's guidelines as files that can be read anywhere."""

from annotator.discourse.guidelines.pictures import folder_of
from annotator.discourse.models import Campaign, Guidelines
from annotator.site.markdown import PICTURE, pictures_in
from annotator.storage.pictures import read_picture


def _document(guidelines: Guidelines, pictures: str) -> bytes:
    text = guidelines.text
    for name in set(pictures_in(text)):
        text = text.replace(PICTURE + name, pictures + name)
    examples = [each.text for each in guidelines.examples]
    parts = [text, "# Examples" if examples else "", "\n\n---\n\n".join(examples)]
    ending = f"*Version {guidelines.version}, {guidelines.created:%Y-%m-%d}*\n"
    return "\n\n".join([*filter(None, parts), ending]).encode()


def guideline_files(campaign: Campaign) -> dict[str, bytes]:
    """By path: the latest version, each earlier one, and their pictures. It may be empty."""
    versions = list(campaign.guidelines.order_by("version"))
    if not versions:
        return {}
    files = {"guidelines.md": _document(versions[-1], "pictures/")}
    for each in versions[:-1]:
        files[f"versions/{each.version}.md"] = _document(each, "../pictures/")
    for name in sorted({name for each in versions for name in pictures_in(each.text)}):
        if data := read_picture(folder_of(campaign.project_id), name):
            files[f"pictures/{name}"] = data
    return files
