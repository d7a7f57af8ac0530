"""The DISRPT shared task: `.tok` marks where units start, and `.rels` links ranges of tokens."""

from annotator.formats.disrpt.reading import read_documents
from annotator.formats.disrpt.writing import WRITER
from annotator.formats.format import Format, Reader
from annotator.formats.material import Material

FORMAT = Format(
    "DISRPT",
    ".rels with its .tok",
    readers=(
        Reader(r".*\.rels", Material.add_half),
        # The name of any tokenised text may end so.
        Reader(r".*\.tok", Material.add_half, mark=r'(?m)^[ \t"]*#\s*newdoc'),
        Reader(r".*\.tok", Material.add_half, loose=True),
    ),
    writers={"disrpt": WRITER},
    finish=read_documents,
)
