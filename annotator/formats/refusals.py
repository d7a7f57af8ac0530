"""One bad document does not block a corpus: it is set aside, with its cause."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from msgspec import Struct

from annotator.errors import InputError
from annotator.formats.files import File
from annotator.text import mend
from annotator.wording import counted

Kind = Literal["dialogue", "game", "target"]


class Refusal(Struct, frozen=True):
    file: str
    document: str  # such as "dialogue pilot#2"
    cause: str
    place: str = ""  # within the document, or the line of the file

    def __str__(self) -> str:
        return f"{self.file}, {self.where}: {self.cause}"

    @property
    def where(self) -> str:
        return ", ".join(filter(None, (self.document, self.place)))


class _Source(NamedTuple):
    kind: Kind
    path: str
    must_give: bool  # it was named by the user, and could have held many documents


@dataclass(kw_only=True)
class Sieve:
    """Readers decode a file outside `document`, so that damage to it stops everything."""

    strict: bool = False  # all or nothing
    refused: list[Refusal] = field(default_factory=list)
    _sound: set[_Source] = field(default_factory=set, compare=False, repr=False)
    _sources: list[_Source] = field(default_factory=list, compare=False, repr=False)

    @contextmanager
    def document(
        self, file: File, kind: Kind, name: str, *, whole_file: bool = False
    ) -> Iterator[None]:
        """A fault within this block refuses one document, and reading goes on after the block."""
        source = _Source(kind, str(file.path), file.chosen and not whole_file)
        try:
            yield
        except InputError as error:
            document = mend(f"{kind} {name}")
            place = "" if error.place == document else error.place
            self.refused.append(Refusal(error.file, document, error.cause, place))
            self._sources.append(source)
        else:
            self._sound.add(source)

    def check_refusals(self) -> None:
        """After the last file. A lone document's file may fail, if others of its kind did not."""
        sound_kinds = {source.kind for source in self._sound}
        faults = Counter(self._sources)
        for refusal, source in zip(self.refused, self._sources, strict=True):
            barren = source not in self._sound and (source.must_give or faults[source] > 1)
            if self.strict or barren or source.kind not in sound_kinds:
                others = len(self.refused) - 1
                more = f" There are faults in {counted(others, 'other document')} too."
                cause = refusal.cause + (more if others else "")
                raise InputError(refusal.file, cause, refusal.where)


def refusal_lines(refused: Sequence[Refusal]) -> list[str]:
    """What a command prints."""
    if not refused:
        return []
    heading = f"Refused {counted(len(refused), 'document')}, and took the rest:"
    return [heading, *(f"  {refusal}" for refusal in refused)]
