"""GLOZZ: a text (`.ac`), stand-off annotations of it (`.aa`) and a list of their types (`.aam`)."""

from annotator.formats.format import Format, Reader
from annotator.formats.glozz.reading import add_model, read_documents
from annotator.formats.glozz.writing import WRITER
from annotator.formats.material import Material

FORMAT = Format(
    "GLOZZ",
    ".aa with its .ac, and .aam",
    readers=(
        Reader(r"(?!configure\.ac).*\.(aa|ac)", Material.add_half),
        Reader(r".*\.aam", add_model),
    ),
    writers={"glozz": WRITER},
    finish=read_documents,
)
