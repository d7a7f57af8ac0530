"""Making graphs of a `.rels` file, a `.tok` or `.conllu` file, or the two together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise, starmap

from annotator.errors import InputError
from annotator.formats.disrpt.rels import (
    Relation,
    has_sentences,
    last_token,
    read_relation,
    read_rels,
)
from annotator.formats.disrpt.tok import Segments, read_tok
from annotator.formats.files import File
from annotator.formats.graphs import make_unit, note_joined_signs
from annotator.formats.material import Material
from annotator.formats.tables.rows import Row
from annotator.notes import note
from annotator.sdrt.graph import Dialogue, Graph, Group, Link, unit_id
from annotator.sdrt.moves import evident_moves
from annotator.sdrt.segmentation import UNKNOWN_SPEAKER
from annotator.wording import counted

_TOKEN_FILES = (".tok", ".conllu")  # a corpus has both, with the same tokens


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
        links.append(Link(source, target, relation.type, "imported", row=relation.row))
    texts = enumerate(segments.values())
    units = tuple(make_unit(n, UNKNOWN_SPEAKER, text, evident_moves(text)) for n, text in texts)
    groups = tuple(Group(name, members) for members, name in names.items())
    return Graph(units, tuple(links), groups)


def _is_masked(segments: Segments) -> bool:
    tokens = " ".join(segments.values()).split()
    return 2 * sum(not token.strip("_") for token in tokens) > len(tokens)


def _note_readings(documents: Sequence[Segments], file: str) -> None:
    if masked := sum(map(_is_masked, documents)):
        cause = f"the text of {counted(masked, 'document')} is masked by underscores"
        cure = "Restore it with the shared task’s own script, and give it again."
        note(f"{file}: {cause}, which no person or parser can read. {cure}", "masks")
    note_joined_signs((text for segments in documents for text in segments.values()), file)
    who = f"moves were given to the Builder, and speech to {UNKNOWN_SPEAKER}"
    note(f"DISRPT files name no speakers, so {who}.", "speakers")


def _refuse_cut_off(segments: Segments, rows: Iterable[Row], tok: File) -> None:
    """`segments` end the file, where a cut between two lines shows only as missing tokens."""
    size = max((last for _, last in segments), default=0)
    for row in rows:
        if (wanted := last_token(row)) > size:
            cause = f"it needs token {wanted}, but {tok.path.name} ends at {size}: it is cut off."
            raise row.error(cause)


def _add(material: Material, file: File, rels: File | None, tok: File | None) -> None:
    """`file` is the one of the two that the graphs are filed under."""
    path = str((rels or file).path)
    tok_name = tok.path.name if tok else f"{file.path.stem}.tok"
    rows = read_rels(rels.read(), path) if rels else {}
    documents = read_tok(tok.read(), str(tok.path)) if tok else {}

    def absent(name: str) -> InputError:
        first = next(iter(rows[name].values()))
        return InputError(path, f"{tok_name} has no document {name}.", first.place)

    if tok and rows and (last := next(reversed(rows))) not in documents:
        raise absent(last)  # it is cut off, or belongs to another file
    if tok:
        final = next(reversed(documents))
        _refuse_cut_off(documents[final], rows.get(final, {}).values(), tok)
    sound = []
    unlinked = f"stretches of text with no link, which only {tok_name} holds"
    left_out: Counter[str] = Counter()
    for name in dict.fromkeys([*documents, *rows]):
        with material.document(file, "dialogue", name):
            if tok and name not in documents:
                raise absent(name)
            own = rows.get(name, {})
            relations = list(starmap(read_relation, own.items()))
            segments = documents[name] if tok else _linked_segments(relations, path)
            material.add_graph(file, Dialogue(name, _graph(segments, relations, path)))
            sound.append(segments)
            left_out[unlinked] += _gaps(segments)
            left_out["the sentences around linked units"] += sum(map(has_sentences, own.values()))
    if tok and tok.path.suffix.lower() == ".conllu":
        left_out[f"the syntax and the comments in {tok_name}’s documents"] = len(sound)
    material.leave_out(file, left_out)
    _note_readings(sound, str(file.path))


def read_documents(material: Material) -> None:
    halves = material.halves
    for rels in halves.all(".rels"):
        given = (halves.given(rels, ending) for ending in _TOKEN_FILES)
        beside = (halves.partners(rels, ending) for ending in _TOKEN_FILES)
        _add(material, rels, rels, next(chain(*given, *beside), None))
    treebanks = [each for each in halves.all(".conllu") if not halves.given(each, ".tok")]
    for tok in halves.all(".tok") + treebanks:
        if not halves.given(tok, ".rels"):
            _add(material, tok, next(halves.partners(tok, ".rels"), None), tok)
