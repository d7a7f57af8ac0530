"""Making graphs of a `.rels` file, a `.tok` file, or the two together."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from annotator.errors import InputError
from annotator.formats.disrpt.rels import Relation, read_rels
from annotator.formats.disrpt.tok import Segments, read_tok
from annotator.formats.files import File
from annotator.formats.graphs import make_unit
from annotator.formats.material import Material
from annotator.sdrt.graph import Dialogue, Graph, Group, Link, unit_id
from annotator.sdrt.moves import read_moves
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER


def _linked_segments(relations: Sequence[Relation], file: str) -> Segments:
    """The units that can be known without the `.tok` file: those that have a link."""
    segments = dict(sorted(item for relation in relations for end in relation.ends for item in end.items()))
    for before, after in pairwise(segments):
        if after[0] <= before[1]:
            raise InputError(file, f"two units share token {after[0]}. Give the .tok file too.", relations[0].place)
    return segments


def _gaps(segments: Segments) -> int:
    return sum(after[0] - before[1] > 1 for before, after in pairwise([(0, 0), *segments]))


def _graph(segments: Segments, relations: Sequence[Relation], file: str) -> Graph:
    """An end of a relation that covers several units becomes a group."""
    starts, stops = [first for first, _ in segments], [last for _, last in segments]
    edges = set(starts), set(stops)
    groups: dict[tuple[str, ...], str] = {}

    def node(end: Segments, place: str) -> str:
        members: list[str] = []
        for first, last in end:
            if first not in edges[0] or last not in edges[1]:
                raise InputError(file, f"tokens {first}-{last} are not whole units of the .tok file.", place)
            members += map(unit_id, range(bisect_right(starts, first) - 1, bisect_right(stops, last)))
        return members[0] if len(members) == 1 else groups.setdefault(tuple(members), f"g{len(groups)}")

    links = [Link(node(r.ends[0], r.place), node(r.ends[1], r.place), r.type, "imported") for r in relations]
    units = tuple(make_unit(n, UNKNOWN_SPEAKER, text, read_moves(text)) for n, text in enumerate(segments.values()))
    return Graph(units, tuple(dict.fromkeys(links)), tuple(Group(name, members) for members, name in groups.items()))


def _add(material: Material, file: File, rels: File | None, tok: File | None) -> None:
    """`file` is the one of the two that the graphs are filed under."""
    path, stem, left_out = str((rels or file).path), file.path.stem, {}
    relations = read_rels(rels.read(), path) if rels else {}
    if tok:
        documents = read_tok(tok.read(), str(tok.path))
    else:
        documents = {name: _linked_segments(found, path) for name, found in relations.items()}
        left_out[f"stretches of text with no link, which only {stem}.tok holds"] = sum(map(_gaps, documents.values()))
    if stray := next((name for name in relations if name not in documents), None):
        raise InputError(path, f"{stem}.tok has no document {stray}.", relations[stray][0].place)
    graphs = [Dialogue(name, _graph(spans, relations.get(name, []), path)) for name, spans in documents.items()]
    material.add_graphs(file, graphs, left_out)


def read_documents(material: Material) -> None:
    halves = material.halves
    for rels in halves.all(".rels"):
        _add(material, rels, rels, next(halves.partners(rels, ".tok"), None))
    for tok in halves.all(".tok"):
        if not halves.given(tok, ".rels"):
            _add(material, tok, next(halves.partners(tok, ".rels"), None), tok)
