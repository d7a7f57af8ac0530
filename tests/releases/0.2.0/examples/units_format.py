"""A format with one unit a row. Put it in `annotator/formats/`, and add its `FORMAT` to `FORMATS`."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from annotator.formats.files import File
from annotator.formats.format import Format, Reader
from annotator.formats.graphs import make_unit
from annotator.formats.material import Material
from annotator.formats.tables import read_table, write_csv
from annotator.formats.writing import Files, Options, Writer
from annotator.sdrt.graph import Dialogue, Graph, Unit
from annotator.sdrt.moves import read_moves

COLUMNS = ("dialogue", "speaker", "text")


def add(material: Material, file: File, data: bytes) -> None:
    found: defaultdict[str, list[Unit]] = defaultdict(list)
    for row in read_table(data, str(file.path), dict.fromkeys(COLUMNS, ()), COLUMNS):
        name, speaker, text = (row.cells[column] for column in COLUMNS)
        found[name].append(make_unit(len(found[name]), speaker, text, read_moves(text)))
    material.add_graphs(file, [Dialogue(name, Graph(tuple(units))) for name, units in found.items()])


def write(dialogues: Sequence[Dialogue], options: Options) -> Files:
    rows = [(each.id, unit.speaker, unit.text) for each in dialogues for unit in each.graph.units]
    yield f"{options.name}.units", write_csv(COLUMNS, rows)


FORMAT = Format(
    "a table of units",  # as messages name it
    ".units files",  # as the Import page lists it
    readers=[Reader(r".*\.units", add)],
    writers={"units": Writer("Units", "One unit a row.", write, lambda graph: Counter(links=len(graph.links)))},
)
