"""Formats whose documents are two files: GLOZZ's `.aa` and `.ac`, and DISRPT's `.rels` and `.tok`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from glob import escape
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from annotator.errors import InputError
from annotator.formats.disrpt import build_graph, linked_segments, read_rels, read_tok
from annotator.formats.files import File, read_file
from annotator.formats.glozz.reading import Annotations
from annotator.formats.spool import Spool
from annotator.sdrt.graph import Dialogue

Found = tuple[PurePosixPath, list[Dialogue], Counter[str]]  # a file, its graphs, and what was left out of them


@dataclass(frozen=True)
class _Half:
    file: File
    read: Callable[[], bytes]

    @property
    def data(self) -> bytes:
        return self.read()


class Pairs:
    """Holds each half until the walk is over, since its partner may come later, or from another folder."""

    def __init__(self) -> None:
        self._halves: dict[str, dict[str, list[_Half]]] = defaultdict(lambda: defaultdict(list))
        self._spool = Spool()

    def add(self, file: File, data: bytes) -> None:
        half = _Half(file, partial(self._spool.get, self._spool.put(data)))
        self._halves[file.path.suffix.lower()][file.path.stem].append(half)

    def _all(self, ending: str) -> list[_Half]:
        return [half for halves in self._halves[ending].values() for half in halves]

    def _partners(self, file: File, ending: str, *patterns: str) -> Iterator[_Half]:
        """Files of the same name: those of this import, nearest first, and then those beside it on the disk."""
        stem = file.path.stem
        halves = self._halves[ending][stem]
        yield from sorted(halves, key=lambda half: -len(set(half.file.path.parents) & set(file.path.parents)))
        for pattern in patterns if file.on_disk else ():
            assert file.on_disk is not None
            for path in sorted(file.on_disk.parent.glob(pattern.format(escape(stem + ending)))):
                yield _beside(path)

    def _glozz(self, half: _Half) -> Found:
        path = half.file.path
        annotations, tried = Annotations(half.data, str(path)), None
        for partner in self._partners(half.file, ".ac", "{}", "../*/{}"):
            if (text := annotations.own_text(partner.data, str(partner.file.path))) is not None:
                return path, [Dialogue(unquote(path.stem)[:180], annotations.graph(text))], annotations.left_out
            tried = tried or partner.file.path
        if tried:
            raise InputError(
                str(path), f"its corpusHashcode does not fit {tried}, so that is not the text it annotates."
            )
        raise InputError(str(path), f"its text, {path.stem}.ac, is missing. Give the two together.")

    def _disrpt(self, rels: _Half | None, tok: _Half | None, path: PurePosixPath) -> Found:
        rows = read_rels(rels.data, str(rels.file.path)) if rels else {}
        left_out: Counter[str] = Counter()
        if tok:
            documents = read_tok(tok.data, str(tok.file.path))
        else:
            documents = {name: linked_segments(rows[name], str(path)) for name in rows}
            gaps = ((0, *(bound for span in spans for bound in span)) for spans in documents.values())
            count = sum(
                after - before > 1 for ends in gaps for before, after in zip(ends[::2], ends[1::2], strict=False)
            )
            left_out[f"stretches of text with no link, which only {path.stem}.tok holds"] = count
        if stray := next((name for name in rows if name not in documents), None):
            raise InputError(str(path), f"{path.stem}.tok has no document {stray}.", f"line {rows[stray][0].line}")
        graphs = [
            Dialogue(name, build_graph(spans, rows.get(name, []), str(path))) for name, spans in documents.items()
        ]
        return path, graphs, left_out

    def resolve(self) -> Iterator[Found]:
        yield from map(self._glozz, self._all(".aa"))
        for rels in self._all(".rels"):
            yield self._disrpt(rels, next(self._partners(rels.file, ".tok", "{}"), None), rels.file.path)
        for tok in self._all(".tok"):
            if not self._halves[".rels"][tok.file.path.stem]:
                yield self._disrpt(next(self._partners(tok.file, ".rels", "{}"), None), tok, tok.file.path)
        for text in self._all(".ac"):
            path = text.file.path
            if text.file.chosen and not self._halves[".aa"][path.stem]:
                if not (annotations := next(self._partners(text.file, ".aa", "{}", "../*/{}"), None)):
                    raise InputError(str(path), f"its annotations, {path.stem}.aa, are missing. Give the two together.")
                yield self._glozz(annotations)


def _beside(path: Path) -> _Half:
    read = partial(read_file, path)
    return _Half(File(PurePosixPath(path.resolve().as_posix()), read, chosen=False), read)
