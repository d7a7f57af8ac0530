"""Making graphs of a `.rels` file, a `.tok` file, or the two together."""

from collections.abc import Sequence
from itertools import pairwise

from annotator.errors import InputError
from annotator.formats.disrpt.rels import Relation, read_relation, read_rels
from annotator.formats.disrpt.tok import Segments, read_tok
from annotator.formats.files import File
from annotator.formats.graphs import make_unit
from annotator.formats.material import Material
from annotator.sdrt.graph import Dialogue, Graph, Group, Link, unit_id
from annotator.sdrt.moves import read_moves
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER


def _linked_segments(relations: Sequence[Relation], file: str) -> Segments:
    """The units that can be known without the `.tok` file: those that have a link."""
    ends = (end for relation in relations for end in relation.ends)
    segments = dict(sorted(segment for end in ends for segment in end.items()))
    for before, after in pairwise(segments):
        if after[0] <= before[1]:
            cause = f"two units share token {after[0]}. Give the .tok file too."
            raise InputError(file, cause, relations[0].place)
    return segments


def _gaps(segments: Segments) -> int:
    return sum(after[0] - before[1] > 1 for before, after in pairwise([(0, 0), *segments]))


def _graph(segments: Segments, relations: Sequence[Relation], file: str) -> Graph:
    """An end of a relation that covers several units becomes a group."""
    starts = {first: index for index, (first, _) in enumerate(segments)}
    stops = {last: index for index, (_, last) in enumerate(segments)}
    names: dict[tuple[str, ...], str] = {}  # of groups, by their members

    def node(end: Segments, place: str) -> str:
        members: list[str] = []
        for first, last in end:
            if first not in starts or last not in stops:
                cause = f"tokens {first}-{last} are not whole units of the .tok file."
                raise InputError(file, cause, place)
            members += map(unit_id, range(starts[first], stops[last] + 1))
        if len(members) == 1:
            return members[0]
        return names.setdefault(tuple(members), f"g{len(names)}")

    links = []
    for relation in relations:
        source, target = (node(end, relation.place) for end in relation.ends)
        links.append(Link(source, target, relation.type, "imported"))
    texts = enumerate(segments.values())
    units = tuple(make_unit(n, UNKNOWN_SPEAKER, text, read_moves(text)) for n, text in texts)
    groups = tuple(Group(name, members) for members, name in names.items())
    return Graph(units, tuple(dict.fromkeys(links)), groups)


def _add(material: Material, file: File, rels: File | None, tok: File | None) -> None:
    """`file` is the one of the two that the graphs are filed under."""
    path = str((rels or file).path)
    stem = file.path.stem
    rows = read_rels(rels.read(), path) if rels else {}
    documents = read_tok(tok.read(), str(tok.path)) if tok else {}

    def absent(name: str) -> InputError:
        return InputError(path, f"{stem}.tok has no document {name}.", rows[name][0].place)

    if tok and rows and (last := next(reversed(rows))) not in documents:
        raise absent(last)  # it is cut off, or belongs to another file
    gaps = 0
    for name in dict.fromkeys([*documents, *rows]):
        with material.document(file, "dialogue", name):
            if tok and name not in documents:
                raise absent(name)
            relations = list(map(read_relation, rows.get(name, [])))
            segments = documents[name] if tok else _linked_segments(relations, path)
            material.add_graph(file, Dialogue(name, _graph(segments, relations, path)))
            gaps += _gaps(segments)
    material.leave_out(file, {f"stretches of text with no link, which only {stem}.tok holds": gaps})


def read_documents(material: Material) -> None:
    halves = material.halves
    for rels in halves.all(".rels"):
        _add(material, rels, rels, next(halves.partners(rels, ".tok"), None))
    for tok in halves.all(".tok"):
        if not halves.given(tok, ".rels"):
            _add(material, tok, next(halves.partners(tok, ".rels"), None), tok)
