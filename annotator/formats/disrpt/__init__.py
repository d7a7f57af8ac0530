"""The DISRPT shared task: `.tok` marks where units start, and `.rels` links ranges of tokens."""

from annotator.formats.disrpt.reading import read_documents
from annotator.formats.disrpt.writing import WRITERS
from annotator.formats.format import Format, Reader
from annotator.formats.material import Material

FORMAT = Format(
    "DISRPT",
    ".rels with its .tok or .conllu",
    readers=(
        Reader(r".*\.rels", Material.add_half),
        # The name of any tokenised text or treebank may end so.
        Reader(r".*\.(tok|conllu)", Material.add_half, mark=r'(?m)^[ \t"]*#\s*newdoc'),
        Reader(r".*\.(tok|conllu)", Material.add_half, loose=True),
    ),
    writers=WRITERS,
    finish=read_documents,
)
